// The part of the shim that is the same for every model, with the part of Verilator's runtime that
// every model needs. ffi.rs declares the exported functions.

#include <cstdio>

// Verilator opens the files of `$readmemh` and `$fopen` itself, with or without `std::`.
static FILE* rankwire_fopen(const char* name, const char* mode);
namespace std {
using ::rankwire_fopen;
}
#define fopen rankwire_fopen
#include "verilated.cpp"
#undef fopen
#include "verilated_dpi.cpp"
#include "verilated_threads.cpp"

#include <cerrno>
#include <stdexcept>

namespace {

enum Status : uint32_t { RUNNING, FINISHED, FAILED };

constexpr uint64_t HALF_CYCLE = 5;
constexpr size_t OUTPUT_LIMIT = 1 << 20;

// An input that makes `cycles` cycles while `clk` makes `per`.
struct Clock {
    uint8_t* port;
    uint64_t cycles, per, phase;
};

struct Instance {
    VerilatedContext context;
    std::vector<std::shared_ptr<void>> states;
    std::unique_ptr<rankwire::Design> design;
    std::string output;
    std::vector<Clock> clocks;
    // What to read in place of each name.
    std::map<std::string, std::string> files;
    Status status = RUNNING;
    bool started = false;
    bool recording = false;
    // The first and last cycle to record, and the scopes. No scope stands for all.
    uint64_t first_wave = 0, last_wave = UINT64_MAX;
    std::vector<std::string> wave_scopes;
    // The `errno` of the first failure to write waves.
    int wave_error = 0;

    void eval() {
        started = true;
        design->eval();
    }

    // The VCD writer throws when the disk is full, and the FST writer only leaves `errno`. Neither
    // survives being closed after that.
    template <class Action>
    void write_waves(Action action) {
        errno = 0;
        try {
            action();
            if (errno != ENOSPC && errno != EDQUOT && errno != EFBIG) return;
        } catch (const std::exception&) {
        }
        wave_error = errno ? errno : EIO;
        recording = false;
        design->abandon_waves();
    }

    void dump_waves() {
        const uint64_t cycle = context.time() / (2 * HALF_CYCLE);
        if (cycle >= first_wave && cycle <= last_wave) write_waves([&] { design->dump_waves(context.time()); });
    }

    void pass_half_cycle() {
        if (VL_UNLIKELY(recording)) dump_waves();
        context.timeInc(HALF_CYCLE);
    }

    // Half a cycle of `clk`, with the edges of the other clocks that fall in it.
    void run_half_cycle() {
        if (VL_LIKELY(clocks.empty())) return pass_half_cycle();
        for (uint64_t step = 0; step < HALF_CYCLE; step++) {
            if (recording) dump_waves();
            context.timeInc(1);
            for (Clock& clock : clocks) clock.phase += clock.cycles;
            while (toggle_due_clocks())
                if (status == RUNNING) eval();
        }
    }

    // Gives one edge to each clock that has any due, and says whether one had.
    bool toggle_due_clocks() {
        bool toggled = false;
        for (Clock& clock : clocks) {
            const uint64_t period = clock.per * HALF_CYCLE;
            if (clock.phase < period) continue;
            clock.phase -= period;
            *clock.port ^= 1;
            toggled = true;
        }
        return toggled;
    }

    void close_waves() {
        if (started) pass_half_cycle();
        if (recording) write_waves([&] { design->close_waves(); });
        recording = false;
    }

    void print(const std::string& text) {
        if (output.size() > OUTPUT_LIMIT) output.erase(0, output.size() - OUTPUT_LIMIT / 2);
        output += text;
    }
};

thread_local Instance* current;

void enter(Instance* instance) {
    current = instance;
    Verilated::threadContextp(&instance->context);
}

// Runs `action` on a model that has not halted, and lets no exception reach Rust.
template <class Action>
Status guarded(Instance* instance, Action action) {
    if (instance->status != RUNNING) return instance->status;
    enter(instance);
    try {
        action();
    } catch (const std::exception& error) {
        instance->print(std::string{error.what()} + "\n");
        instance->status = FAILED;
    } catch (...) {
        instance->status = FAILED;
    }
    return instance->status;
}

std::string located(const char* file, int line, const char* message) {
    if (!file || !*file) return message;
    return std::string{file} + ":" + std::to_string(line) + ": " + message;
}

}  // namespace

static FILE* rankwire_fopen(const char* name, const char* mode) {
    const auto found = current->files.find(name);
    return std::fopen(found != current->files.end() && *mode == 'r' ? found->second.c_str() : name, mode);
}

int rankwire_vprintf(const char* format, va_list arguments) {
    char* text = nullptr;
    const int length = vasprintf(&text, format, arguments);
    if (length < 0) return length;
    if (current) current->print(text);
    free(text);
    return length;
}

int rankwire_printf(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = rankwire_vprintf(format, arguments);
    va_end(arguments);
    return length;
}

void vl_finish(const char*, int, const char*) {
    current->context.gotFinish(true);
    if (current->status == RUNNING) current->status = FINISHED;
}

void vl_stop(const char* file, int line, const char*) {
    current->print(located(file, line, "stopped\n"));
    current->status = FAILED;
}

// Callers assume that this never returns: a loop that does not settle would spin for ever.
void vl_fatal(const char* file, int line, const char*, const char* message) {
    throw std::runtime_error{located(file, line, message)};
}

uint64_t rankwire::Call::argument(size_t index) const {
    if (index >= argument_count) throw std::out_of_range{"too few arguments for a C++ function"};
    return arguments[index];
}

std::mutex& rankwire::construction() {
    static std::mutex mutex;
    return mutex;
}

std::function<void()> rankwire::admission() {
    return [instance = current] { enter(instance); };
}

size_t rankwire::new_state_slot() {
    static std::atomic<size_t> slots;
    return slots++;
}

void* rankwire::state_in_slot(size_t slot, void* (*make)(), void (*destroy)(void*)) {
    auto& states = current->states;
    if (VL_UNLIKELY(slot >= states.size())) states.resize(slot + 1);
    if (VL_UNLIKELY(!states[slot])) {
        void* const value = make();
        states[slot].reset(value, destroy);
    }
    return states[slot].get();
}

// A seed of zero makes every register start at zero.
RANKWIRE_EXPORT Instance* rankwire_new(int32_t seed) noexcept {
    const std::lock_guard<std::mutex> lock{rankwire::construction()};
    const auto instance = new Instance;
    enter(instance);
    // Left alone, each context starts a thread for each of the host's cores.
    instance->context.threads(1);
    instance->context.randReset(seed ? 2 : 0);
    instance->context.randSeed(seed ? seed : 1);
    instance->design.reset(rankwire::make_design(&instance->context));
    return instance;
}

RANKWIRE_EXPORT void rankwire_delete(Instance* instance) noexcept {
    guarded(instance, [&] {
        if (instance->started) instance->design->final();
    });
    const std::lock_guard<std::mutex> lock{rankwire::construction()};
    enter(instance);
    instance->close_waves();
    instance->design.reset();
    delete instance;
    current = nullptr;
}

RANKWIRE_EXPORT void* rankwire_port(Instance* instance, size_t index) noexcept {
    return instance->design->port(index);
}

RANKWIRE_EXPORT Status rankwire_eval(Instance* instance, bool pass_time) noexcept {
    return guarded(instance, [&] {
        instance->design->notice_inputs();
        instance->eval();
        if (pass_time) instance->pass_half_cycle();
    });
}

// Runs `limit` cycles, or until an edge leaves one of `stops` high. The clock's last fall is left
// for the next evaluation, which a test bench needs anyway; `settled` says that it has made one.
RANKWIRE_EXPORT Status rankwire_run(Instance* instance, uint8_t* clock, const uint8_t* const* stops,
                                    size_t stop_count, bool touched, bool settled, uint64_t limit,
                                    uint64_t* cycles) noexcept {
    return guarded(instance, [=]() mutable {
        if (touched) instance->design->notice_inputs();
        for (bool is_first = true; limit; --limit, settled = is_first = false) {
            if (!settled || *clock) {
                *clock = 0;
                instance->eval();
                if (instance->status != RUNNING) return;
            }
            instance->run_half_cycle();
            *clock = 1;
            instance->eval();
            instance->run_half_cycle();
            *clock = 0;
            ++*cycles;
            uint8_t stop = instance->status != RUNNING;
            if (instance->design->has_news() || is_first)
                for (size_t index = 0; index < stop_count; index++) stop |= *stops[index];
            if (stop) return;
        }
    });
}

RANKWIRE_EXPORT bool rankwire_record(Instance* instance, const char* path) noexcept {
    if (instance->recording) return false;
    guarded(instance, [&] {
        instance->write_waves([&] { instance->recording = instance->design->open_waves(path, instance->wave_scopes); });
    });
    return instance->recording || instance->wave_error;
}

RANKWIRE_FUNCTION(wave_cycles) {
    current->first_wave = call.argument(0);
    return current->last_wave = call.argument(1);
}

RANKWIRE_FUNCTION(wave_scope) {
    current->wave_scopes.emplace_back(call.bytes, call.bytes + call.byte_count);
    return 0;
}

// Completes the wave file if asked to, and returns the `errno` of the first failure to write it.
RANKWIRE_EXPORT int32_t rankwire_wave_error(Instance* instance, bool close) noexcept {
    enter(instance);
    if (close) instance->close_waves();
    return instance->wave_error;
}

// Works on a halted model too, so that its memories can be examined.
RANKWIRE_EXPORT bool rankwire_call(Instance* instance, uint64_t (*function)(const rankwire::Call&),
                                   const rankwire::Call* call, uint64_t* result) noexcept {
    const Status before = std::exchange(instance->status, RUNNING);
    const bool returned = guarded(instance, [&] { *result = function(*call); }) == RUNNING;
    if (before != RUNNING) instance->status = before;
    return returned;
}

RANKWIRE_EXPORT const char* rankwire_output(Instance* instance) noexcept {
    return instance->output.c_str();
}

RANKWIRE_EXPORT void rankwire_clear_output(Instance* instance) noexcept {
    instance->output.clear();
}

RANKWIRE_EXPORT void rankwire_add_clock(Instance* instance, uint8_t* port, uint32_t cycles, uint32_t per) noexcept {
    instance->clocks.push_back({port, cycles, per, 0});
}

RANKWIRE_EXPORT void rankwire_redirect(Instance* instance, const char* name, const char* path) noexcept {
    instance->files[name] = path;
}
