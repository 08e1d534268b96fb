// Included before every C++ file of a model: Verilator's, the shim's and the user's.
#ifndef RANKWIRE_H
#define RANKWIRE_H

// Verilator's own handlers print to standard output and end the process; runtime.cpp has ours.
#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL
#define VL_PRINTF rankwire_printf
#define VL_VPRINTF rankwire_vprintf
#define VL_TIME_CONTEXT

#include <cstdarg>
#include <functional>
int rankwire_printf(const char* format, ...);
int rankwire_vprintf(const char* format, va_list arguments);

#include "svdpi.h"
#include "verilated.h"

#define RANKWIRE_EXPORT extern "C" __attribute__((visibility("default")))

// Opens the definition of a function that `Model::call` can reach. The prefix and this macro are
// what assure Rust of its signature.
#define RANKWIRE_FUNCTION(name) RANKWIRE_EXPORT uint64_t rankwire_function_##name(const rankwire::Call& call)

namespace rankwire {

// What `Model::call` was given.
struct Call {
    const uint64_t* arguments;
    size_t argument_count;
    uint8_t* bytes;
    size_t byte_count;

    // Throws if there are too few arguments.
    uint64_t argument(size_t index) const;
};

// The generated part of the shim.
struct Design {
    virtual ~Design() = default;
    // The host may have changed any input since the last evaluation.
    virtual void notice_inputs() {}
    virtual void eval() = 0;
    // A port of one bit may have risen since the last call.
    virtual bool has_news() { return true; }
    virtual void final() = 0;
    virtual void* port(size_t index) = 0;
    virtual bool open_waves(const char*, const std::vector<std::string>&) { return false; }
    virtual void dump_waves(uint64_t) {}
    virtual void close_waves() {}
    virtual void abandon_waves() {}
};
Design* make_design(VerilatedContext* context);

// Held while a model is made or destroyed. Verilator's random seeds and its tables of scopes and DPI
// exports are shared by all.
std::mutex& construction();

// What another thread must call before it evaluates a part of the running model.
std::function<void()> admission();

size_t new_state_slot();
void* state_in_slot(size_t slot, void* (*make)(), void (*destroy)(void*));

// The `T` that belongs to the running model, made at first use and destroyed with the model.
// DPI functions and RANKWIRE_FUNCTIONs keep their data here, as globals are shared by all models.
template <class T>
T& state() {
    static const size_t slot = new_state_slot();
    const auto make = []() -> void* { return new T(); };
    const auto destroy = [](void* value) { delete static_cast<T*>(value); };
    return *static_cast<T*>(state_in_slot(slot, make, destroy));
}

}  // namespace rankwire

#endif
