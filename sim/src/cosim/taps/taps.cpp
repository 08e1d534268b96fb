// What the tiles' taps call, and the queues in which their findings wait for Rust.
#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <tuple>
#include <vector>

namespace taps {

// Rust reads both of these as arrays of words.
struct Header {
    uint32_t port, words[4];
};
struct Sample {
    uint32_t cycle_low, cycle_high, rank, port, index, tvalid, tready;
    uint32_t tdata, tkeep, tlast, length, tag, peer, wildcards;
};

struct Channel {
    uint64_t words = 0;
    // Of the packet that is passing.
    uint64_t position = 0;
    Header header{};
};

template <class T>
struct Queue {
    std::vector<T> items;
    size_t taken = 0;

    // Fills the call's bytes with as many of the oldest as fit, and returns their number.
    size_t drain(const rankwire::Call& call) {
        const size_t count = std::min(items.size() - taken, call.byte_count / sizeof(T));
        if (count) std::memcpy(call.bytes, &items[taken], count * sizeof(T));
        if ((taken += count) == items.size()) items.clear(), taken = 0;
        return count;
    }
};

struct State {
    bool checks = false, jitters = false;
    uint64_t seed = 0;
    // Of 2^32 - 1 beats between devices, those that go wrong. By link, the cycle at which it is cut.
    uint64_t noise = 0;
    std::map<uint64_t, uint64_t> cuts;
    // By rank, and then by port.
    std::vector<std::array<Channel, 4>> links;
    Queue<Header> headers;
    Queue<Sample> samples;
    // Tiles may be evaluated on several threads.
    std::mutex mutex;

    Channel& channel(size_t rank, size_t port) {
        if (rank >= links.size()) links.resize(rank + 1);
        return links[rank].at(port);
    }
};

State& state() { return rankwire::state<State>(); }

// The finaliser of SplitMix64, by Steele, Lea and Flood.
uint64_t mix(uint64_t value) {
    value += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

}  // namespace taps

extern "C" svBit rankwire_tap_checks() { return taps::state().checks; }
extern "C" svBit rankwire_tap_jitters() { return taps::state().jitters; }

// Time is cut into stretches of 1, 16, 256 and 2,048 cycles, and a sixth of each size is stalled. The
// short ones upset handshakes, and the long ones outlast timeouts and reorder what programs do.
extern "C" svBit rankwire_tap_stalls(int rank, int port, int index, long long cycle) {
    using taps::mix;
    const uint64_t stream = mix(mix(taps::state().seed) ^ (rank << 16 | port << 8 | index));
    // Streams' stretches begin at different times.
    const uint64_t time = cycle + (stream >> 32);
    for (const int scale : {11, 8, 4, 0})
        if (mix(mix(stream + scale) ^ time >> scale) % 6 == 0) return true;
    return false;
}

// The bits of a beat to flip: its data, then tlast and tvalid.
extern "C" long long rankwire_noise(int place, int width, long long cycle) {
    using taps::mix;
    constexpr long long LAST = 1ll << 32, VALID = 2 * LAST;
    const taps::State& state = taps::state();
    const auto cut = state.cuts.find(place / 2);
    if (cut != state.cuts.end() && uint64_t(cycle) >= cut->second) return VALID;
    const uint64_t draw = mix(mix(mix(state.seed) - place) ^ cycle);
    if (draw % UINT32_MAX >= state.noise) return 0;
    const uint64_t bit = mix(draw) % (2 * width + 2);
    return bit < uint64_t(width) ? 1ll << bit : bit == uint64_t(width) ? LAST : VALID;
}

// A header is passed on as soon as it is whole, since its answer may overtake its payload.
extern "C" void rankwire_tap_word(int rank, int port, int tdata, svBit tlast) {
    taps::State& state = taps::state();
    const std::lock_guard<std::mutex> lock{state.mutex};
    taps::Channel& channel = state.channel(rank, port);
    channel.words++;
    if (channel.position == 0) channel.header = {uint32_t(port), {}};
    if (channel.position < 4) {
        channel.header.words[channel.position] = tdata;
        if (tlast || channel.position == 3) state.headers.items.push_back(channel.header);
    }
    channel.position = tlast ? 0 : channel.position + 1;
}

extern "C" void rankwire_tap_sample(int rank, int port, int index, long long cycle, svBit tvalid, svBit tready,
                                    int tdata, int tkeep, svBit tlast, int length, int tag, int peer,
                                    svBit any_source, svBit any_tag) {
    using U = uint32_t;
    const std::lock_guard<std::mutex> lock{taps::state().mutex};
    taps::state().samples.items.push_back({U(cycle), U(cycle >> 32), U(rank), U(port), U(index), tvalid, tready,
                                           U(tdata), U(tkeep), tlast, U(length), U(tag), U(peer),
                                           U(2 * any_source + any_tag)});
}

RANKWIRE_FUNCTION(taps_switch) {
    taps::state().checks = call.argument(0);
    taps::state().jitters = call.argument(1);
    taps::state().noise = call.argument(3);
    return taps::state().seed = call.argument(2);
}

RANKWIRE_FUNCTION(taps_cut) {
    uint64_t& cycle = taps::state().cuts.try_emplace(call.argument(0), UINT64_MAX).first->second;
    return cycle = std::min(cycle, call.argument(1));
}

RANKWIRE_FUNCTION(taps_words) { return taps::state().channel(call.argument(0), call.argument(1)).words; }

RANKWIRE_FUNCTION(taps_headers) { return taps::state().headers.drain(call); }

// Sorted, which takes far less time here than later, as they come cycle by cycle.
RANKWIRE_FUNCTION(taps_samples) {
    auto& samples = taps::state().samples;
    const auto key = [](const taps::Sample& s) { return std::tie(s.cycle_high, s.cycle_low, s.rank, s.port, s.index); };
    const auto before = [&](const taps::Sample& a, const taps::Sample& b) { return key(a) < key(b); };
    auto& items = samples.items;
    for (auto first = items.begin(); samples.taken == 0 && first != items.end();) {
        const auto is_later = [&](const taps::Sample& s) { return s.cycle_low != first->cycle_low; };
        const auto last = std::find_if(first, items.end(), is_later);
        std::stable_sort(first, last, before);
        first = last;
    }
    return samples.drain(call);
}
