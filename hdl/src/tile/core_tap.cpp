// Follows the instructions that a core retires: its registers, its calls, its probes and its time.
// It comes after host_ram.cpp, whose handles it shares.
#include <array>
#include <cstring>
#include <map>
#include <unordered_map>
#include <vector>

namespace {

constexpr uint32_t RA = 1, SP = 2;
constexpr uint32_t JAL = 0x6F, JALR = 0x67, RET = 0x00008067, MRET = 0x30200073, WFI = 0x10500073;
constexpr uint32_t CSRW_MTVEC = 0x30501073, RS1 = 31 << 15;

// These two are laid out as sim/src/cosim/core.rs expects them.
struct Probe {
    uint32_t address, after, lists, code;
    struct { uint32_t base, loads, offset; } operands[5];
};
struct Hit {
    uint64_t cycles;
    uint32_t code, operands[5], places[16];
};

// A call that has not returned.
struct Frame {
    uint32_t pc, sp;
    enum { CALL, TAIL_CALL, TRAP } kind;
};

struct CoreTap {
    std::array<uint32_t, 32> x{};
    // An instruction of the innermost function.
    uint32_t at = 0;
    uint32_t handler = ~0u;
    std::vector<Frame> frames;
    // The size of the function at each address.
    std::unordered_map<uint32_t, uint32_t> functions;

    std::multimap<uint32_t, Probe> probes;
    // By word.
    std::vector<bool> probed;
    std::deque<Hit> hits;

    uint64_t last_retired = 0, asleep = 0;
    // By word, as far as the program is profiled.
    std::vector<uint64_t> spent;

    void retire(const Ram& ram, uint64_t now, uint32_t pc, uint32_t target, uint32_t value) {
        const uint32_t instruction = load(ram, pc);
        if (pc / 4 < spent.size()) {
            const uint64_t slept = instruction == WFI ? now - last_retired - 1 : 0;
            asleep += slept;
            spent[pc / 4] += now - last_retired - slept;
        }
        last_retired = now;

        if (pc == handler) push({at, x[SP], Frame::TRAP});
        const bool has_probes = pc / 4 < probed.size() && probed[pc / 4];
        if (has_probes) fire(ram, pc, false);
        follow(pc, instruction);
        if (target) x[target] = value;
        if (has_probes) fire(ram, pc, true);
    }

private:
    static uint32_t load(const Ram& ram, uint32_t address) {
        return address / 4 < ram.count ? ram.words[address / 4] : 0;
    }

    // A frame below the stack pointer was left by a `longjmp`.
    void drop_dead_frames() {
        while (!frames.empty() && frames.back().sp < x[SP]) frames.pop_back();
    }

    // One place cannot be open twice with one stack pointer, so a loop of tail calls adds nothing.
    void push(Frame frame) {
        drop_dead_frames();
        for (size_t k = frames.size(); k-- && frames[k].sp == frame.sp;)
            if (frames[k].pc == frame.pc && frames[k].kind == frame.kind) return frames.resize(k + 1);
        frames.push_back(frame);
    }

    void follow(uint32_t pc, uint32_t instruction) {
        const uint32_t opcode = instruction & 0x7F, source = x[(instruction & RS1) >> 15];
        const int32_t bits = instruction;
        at = pc;
        if (opcode == JALR) at = (source + (bits >> 20)) & ~1u;
        if (opcode == JAL) at += (bits >> 11 & ~0xFFFFF) | (bits & 0xFF000) | (bits >> 9 & 0x800) | (bits >> 20 & 0x7FE);

        if (instruction == RET) {
            drop_dead_frames();
            while (!frames.empty() && frames.back().sp == x[SP]) {
                const bool is_call = frames.back().kind == Frame::CALL;
                frames.pop_back();
                if (is_call) break;
            }
        } else if (opcode == JAL || opcode == JALR) {
            const uint32_t link = instruction >> 7 & 31;
            if (link == RA) push({pc, x[SP], Frame::CALL});
            const auto entered = link ? functions.end() : functions.find(at);
            if (entered != functions.end() && pc - at >= entered->second) push({pc, x[SP], Frame::TAIL_CALL});
        } else if (instruction == MRET) {
            for (bool is_trap = false; !is_trap && !frames.empty(); frames.pop_back()) {
                is_trap = frames.back().kind == Frame::TRAP;
                at = frames.back().pc;
            }
        } else if ((instruction & ~RS1) == CSRW_MTVEC) {
            handler = source & ~3u;
        }
    }

    void fire(const Ram& ram, uint32_t pc, bool after) {
        for (auto it = probes.lower_bound(pc); it != probes.end() && it->first == pc; ++it) {
            const Probe& probe = it->second;
            if (probe.after != after) continue;
            Hit hit{last_retired, probe.code, {}, {pc}};
            for (size_t k = 0; k < 5; k++) {
                const auto& operand = probe.operands[k];
                const uint32_t base = x[operand.base % 32];
                hit.operands[k] = operand.loads ? load(ram, base + operand.offset) : base;
            }
            for (size_t k = 1; k < 16 && k <= frames.size(); k++) hit.places[k] = frames[frames.size() - k].pc;
            if (!probe.lists) {
                hits.push_back(hit);
                continue;
            }
            const uint64_t stop = std::min<uint64_t>(hit.operands[1], ram.count * 4);
            hit.operands[4] = hit.operands[2];
            for (uint64_t record = hit.operands[0]; record < stop; record += 16) {
                for (size_t k = 0; k < 4; k++) hit.operands[k] = load(ram, record + 4 * k);
                hits.push_back(hit);
            }
        }
    }
};

CoreTap& tap_of(Ram& ram) {
    if (!ram.tap) ram.tap = std::make_shared<CoreTap>();
    return *ram.tap;
}

template <class Item>
std::vector<Item> given(const rankwire::Call& call) {
    std::vector<Item> items(call.byte_count / sizeof(Item));
    std::copy_n(call.bytes, items.size() * sizeof(Item), reinterpret_cast<uint8_t*>(items.data()));
    return items;
}

// Copies as many items as the call has room for, and returns how many there are.
template <class Items>
uint64_t give(const rankwire::Call& call, const Items& items) {
    constexpr size_t size = sizeof(typename Items::value_type);
    for (size_t k = 0; k < std::min(items.size(), call.byte_count / size); k++)
        std::memcpy(call.bytes + k * size, &items[k], size);
    return items.size();
}

}  // namespace

extern "C" void rankwire_core_retire(long long handle, long long now, int pc, int target, int value) {
    if (Ram* ram = holding(handle, 0)) tap_of(*ram).retire(*ram, now, pc, target, value);
}

RANKWIRE_FUNCTION(core_functions) {
    CoreTap& tap = tap_of(named_by(call));
    for (const auto& function : given<std::array<uint32_t, 2>>(call)) tap.functions[function[0]] = function[1];
    return 0;
}

RANKWIRE_FUNCTION(core_probes) {
    Ram& ram = named_by(call);
    CoreTap& tap = tap_of(ram);
    for (const Probe& probe : given<Probe>(call)) {
        if (probe.address / 4 >= ram.count) continue;
        tap.probes.emplace(probe.address, probe);
        tap.probed.resize(std::max<size_t>(tap.probed.size(), probe.address / 4 + 1));
        tap.probed[probe.address / 4] = true;
    }
    return 0;
}

// Forgets them once it has had room for all.
RANKWIRE_FUNCTION(core_hits) {
    auto& hits = tap_of(named_by(call)).hits;
    const uint64_t count = give(call, hits);
    if (count * sizeof(Hit) <= call.byte_count) hits.clear();
    return count;
}

// Outermost first. Bit 0 marks where a trap came.
RANKWIRE_FUNCTION(core_calls) {
    const CoreTap& tap = tap_of(named_by(call));
    std::vector<uint32_t> places;
    for (const Frame& frame : tap.frames) places.push_back(frame.pc | (frame.kind == Frame::TRAP));
    places.push_back(tap.at);
    return give(call, places);
}

RANKWIRE_FUNCTION(core_profile) {
    tap_of(named_by(call)).spent.resize(call.argument(1) / 4);
    return 0;
}

// The cycles at each word; then those asleep, and the time up to which all these count.
RANKWIRE_FUNCTION(core_spent) {
    const CoreTap& tap = tap_of(named_by(call));
    std::vector<uint64_t> counts = tap.spent;
    counts.insert(counts.end(), {tap.asleep, tap.last_retired});
    return give(call, counts);
}
