// A design that is put together at run time from instances of compiled parts, and that evaluates only
// those which are not at rest. assembly.rs states what it assumes of them.

#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <vector>

namespace rankwire {

// By the numbers that Rust gives the parts.
extern Design* (*const PARTS[])(VerilatedContext* context, const char* name);

namespace {

// An edge may leave a part at rest with a tap's last sample still to come.
constexpr int CALM_EDGES = 2;

// With fewer members awake, handing some to another thread takes longer than evaluating them.
constexpr size_t MEMBERS_PER_THREAD = 16;

struct Member;

template <class Value>
struct Wire {
    const Value* from;
    Value* to;
    Member* reader;
};

// An output that another process reads, or an input that another drives. It has one bit or 32.
struct Crossing {
    void* port;
    bool is_word;
    Member* member;
    // Rust's for it, and its value at the last look.
    uint32_t number, seen;

    uint32_t get() const { return is_word ? *static_cast<uint32_t*>(port) : *static_cast<uint8_t*>(port); }

    void set(uint32_t value) const {
        if (is_word) *static_cast<uint32_t*>(port) = value;
        else *static_cast<uint8_t*>(port) = value;
    }
};

// A crossing's number and its new value, as Rust has them too.
struct Change {
    uint32_t number, value;
};

// A port that the host has, and its value at the last look.
struct Watched {
    const uint8_t* port;
    std::vector<uint8_t> seen;

    bool has_changed() {
        if (std::memcmp(port, seen.data(), seen.size()) == 0) return false;
        std::memcpy(seen.data(), port, seen.size());
        return true;
    }
};

struct Member {
    std::unique_ptr<Design> design;
    // These point at spares if it has no such port.
    uint8_t *clk, *rst;
    uint64_t* cycles;
    const uint8_t* at_rest;

    bool may_sleep, is_awake = true;
    int calm = 0;
    // From its outputs.
    std::vector<Wire<uint8_t>> bytes;
    std::vector<Wire<uint32_t>> words;
    std::vector<Crossing> exports;
    // The host's: its inputs, and its outputs of one bit.
    std::vector<Watched> inputs, flags;
    // The `tvalid` of each of its streams. A stream that is stalled is still sampled.
    std::vector<const uint8_t*> offers;

    bool is_calm() const {
        uint8_t offered = 0;
        for (const uint8_t* offer : offers) offered |= *offer;
        return may_sleep && *at_rest && !offered;
    }
};

// These are numbered as in assembly.rs.
enum Role { CLK, RST, CYCLES, AT_REST, TIME, OFFER, HOST_INPUT, FLAG };

struct Assembly final : Design {
    VerilatedContext* context;
    std::deque<Member> members;
    std::vector<Member*> awake, restless;
    std::vector<void*> ports{&clk, &rst, &at_rest};
    // What stands in for the ports of other processes' members.
    std::deque<std::vector<uint8_t>> placeholders;
    std::map<uint32_t, Crossing> imports;
    std::vector<Change> changes;

    uint8_t clk = 0, rst = 0, at_rest = 0;
    uint8_t was_high = 0, spare = 0;
    const uint8_t high = 1;
    uint64_t spare_time = 0;
    const uint64_t* time = &spare_time;
    // The time before this evaluation. The timer is a member too, and no other may see its next count.
    uint64_t now = 0;
    bool has_started = false;
    size_t threads = 1;
    std::unique_ptr<Team> team;

    explicit Assembly(VerilatedContext* context) : context{context} { state<Assembly*>() = this; }

    void* port(size_t index) override { return ports.at(index); }

    void final() override {
        for (Member& member : members) member.design->final();
    }

    void notice_inputs() override {
        now = *time;
        const bool is_first = !std::exchange(has_started, true);
        for (Member& member : members) {
            bool has_changed = is_first || rst;
            for (Watched& input : member.inputs) has_changed |= input.has_changed();
            if (!has_changed || !member.may_sleep) continue;
            wake(member);
            evaluate(member, 0);
        }
    }

    void eval() override {
        const bool rises = clk && !std::exchange(was_high, clk);
        was_high = clk;
        now = *time;
        for (Member* member : restless) evaluate(*member, clk);
        if (rises) clock_the_others(), pass_on();
        at_rest = 1;
        for (const Member* member : awake) at_rest &= *member->at_rest;
    }

    bool has_news() override {
        bool has_changed = at_rest;
        for (Member* member : awake)
            for (Watched& flag : member->flags) has_changed |= flag.has_changed();
        return has_changed;
    }

    void clock_the_others() {
        const auto clock = [this](size_t index) {
            Member& member = *awake[index];
            if (member.may_sleep) evaluate(member, 0), evaluate(member, 1);
        };
        const size_t count = awake.size();
        if (threads > 1 && count - restless.size() >= 2 * MEMBERS_PER_THREAD) {
            const size_t size = std::min(threads, members.size() / MEMBERS_PER_THREAD);
            if (!team) team = std::make_unique<Team>(size, admission(), clock);
            return team->run(count);
        }
        for (size_t index = 0; index < count; index++) clock(index);
    }

    void evaluate(Member& member, uint8_t level) {
        *member.clk = level;
        *member.rst = rst;
        *member.cycles = now;
        member.design->eval();
    }

    void wake(Member& member) {
        member.calm = 0;
        if (!std::exchange(member.is_awake, true)) awake.push_back(&member);
    }

    template <class Value>
    void copy(const std::vector<Wire<Value>>& wires) {
        for (const Wire<Value>& wire : wires) {
            if (*wire.to == *wire.from) continue;
            *wire.to = *wire.from;
            wake(*wire.reader);
        }
    }

    // Gives the new outputs to their readers, and lets those members sleep that have long had none.
    void pass_on() {
        for (Member* member : awake) member->calm = member->is_calm() ? member->calm + 1 : 0;
        for (size_t index = 0, evaluated = awake.size(); index < evaluated; index++) {
            copy(awake[index]->bytes);
            copy(awake[index]->words);
            for (Crossing& it : awake[index]->exports)
                if (std::exchange(it.seen, it.get()) != it.get()) changes.push_back({it.number, it.seen});
        }
        size_t kept = 0;
        for (Member* member : awake)
            if ((member->is_awake = rst || member->calm < CALM_EDGES)) awake[kept++] = member;
        awake.resize(kept);
    }
};

Assembly& assembly() { return *state<Assembly*>(); }

// A call names a port by two arguments: its member's number and its own.
Member& member_at(const Call& call, size_t first) { return assembly().members.at(call.argument(first)); }

template <class Value>
Value* port_at(const Call& call, size_t first) {
    return static_cast<Value*>(member_at(call, first).design->port(call.argument(first + 1)));
}

template <class Value>
void join(const Call& call, std::vector<Wire<Value>>& wires) {
    wires.push_back({port_at<Value>(call, 0), port_at<Value>(call, 2), &member_at(call, 2)});
}

// From a port, its bytes and its number.
Crossing crossing(const Call& call) {
    return {port_at<void>(call, 0), call.argument(2) == 4, &member_at(call, 0), uint32_t(call.argument(3)), 0};
}

}  // namespace

Design* make_design(VerilatedContext* context) { return new Assembly{context}; }

// Takes the part and whether it may sleep. The bytes are its name, with a final zero.
RANKWIRE_FUNCTION(assembly_member) {
    const std::lock_guard<std::mutex> lock{construction()};
    Assembly& all = assembly();
    Member& member = all.members.emplace_back();
    member.design.reset(PARTS[call.argument(0)](all.context, reinterpret_cast<const char*>(call.bytes)));
    member.clk = member.rst = &all.spare;
    member.cycles = &all.spare_time;
    member.at_rest = &all.high;
    member.may_sleep = call.argument(1);
    all.awake.push_back(&member);
    if (!member.may_sleep) all.restless.push_back(&member);
    return 0;
}

RANKWIRE_FUNCTION(assembly_threads) { return assembly().threads = call.argument(0); }

// Takes a port, its role and its bytes.
RANKWIRE_FUNCTION(assembly_role) {
    Member& member = member_at(call, 0);
    uint8_t* const port = port_at<uint8_t>(call, 0);
    switch (call.argument(2)) {
    case CLK: member.clk = port; break;
    case RST: member.rst = port; break;
    case CYCLES: member.cycles = port_at<uint64_t>(call, 0); break;
    case AT_REST: member.at_rest = port; break;
    case TIME: assembly().time = port_at<uint64_t>(call, 0); break;
    case OFFER: member.offers.push_back(port); break;
    case HOST_INPUT: member.inputs.push_back({port, std::vector<uint8_t>(call.argument(3))}); break;
    case FLAG: member.flags.push_back({port, {0}}); break;
    }
    return 0;
}

// Takes a port. The bytes are its value.
RANKWIRE_FUNCTION(assembly_constant) {
    std::memcpy(port_at<uint8_t>(call, 0), call.bytes, call.byte_count);
    return 0;
}

// Takes an output, an input and their bytes.
RANKWIRE_FUNCTION(assembly_wire) {
    Member& writer = member_at(call, 0);
    call.argument(4) == 1 ? join(call, writer.bytes) : join(call, writer.words);
    return 0;
}

// Makes a port the design's next.
RANKWIRE_FUNCTION(assembly_expose) {
    assembly().ports.push_back(port_at<void>(call, 0));
    return 0;
}

// Makes so many bytes the design's next port.
RANKWIRE_FUNCTION(assembly_placeholder) {
    assembly().ports.push_back(assembly().placeholders.emplace_back(call.argument(0)).data());
    return 0;
}

RANKWIRE_FUNCTION(assembly_export) {
    member_at(call, 0).exports.push_back(crossing(call));
    return 0;
}

RANKWIRE_FUNCTION(assembly_import) { return assembly().imports.emplace(call.argument(3), crossing(call)).second; }

// Fills the bytes, which have room for all, with the exports that have changed. Returns their number.
RANKWIRE_FUNCTION(assembly_changes) {
    std::vector<Change>& changes = assembly().changes;
    const size_t count = std::min(changes.size(), call.byte_count / sizeof(Change));
    if (count) std::memcpy(call.bytes, changes.data(), count * sizeof(Change));
    changes.clear();
    return count;
}

// The bytes are changes of imports.
RANKWIRE_FUNCTION(assembly_change) {
    for (size_t at = 0; at + sizeof(Change) <= call.byte_count; at += sizeof(Change)) {
        Change change;
        std::memcpy(&change, call.bytes + at, sizeof change);
        const Crossing& import = assembly().imports.at(change.number);
        import.set(change.value);
        assembly().wake(*import.member);
    }
    return 0;
}

}  // namespace rankwire
