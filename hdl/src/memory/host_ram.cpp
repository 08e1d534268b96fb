// Tiles' RAMs in the simulator's memory. A handle is the address of a Ram, or zero for none.
#include <sys/mman.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <stdexcept>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are copied as RISC-V's bytes");

namespace {

// Zeros whose pages cost nothing until they are written. calloc promises no such thing: once a large
// block has been freed, glibc's takes the next from its heap, and clears every page.
class Words {
    size_t bytes;
    void* start;

public:
    explicit Words(uint64_t count)
        : bytes(4 * count + 4), start(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
        if (start == MAP_FAILED) throw std::runtime_error("this machine has no memory left for a tile's RAM");
    }
    Words(const Words&) = delete;
    ~Words() { munmap(start, bytes); }
    uint32_t& operator[](uint64_t index) const { return static_cast<uint32_t*>(start)[index]; }
};

struct CoreTap;

struct Ram {
    uint64_t count;
    Words words;
    // A bit for each word.
    Words written;
    // On the core that runs from it.
    std::shared_ptr<CoreTap> tap;

    explicit Ram(uint64_t count) : count(count), words(count), written(count / 32 + 1) {}
    void mark(uint64_t word) { written[word / 32] |= 1u << word % 32; }

    // The most words in a row that were never written.
    uint64_t longest_gap() const {
        uint64_t longest = 0, start = 0;
        for (uint64_t group = 0; group <= count / 32; group++) {
            for (uint32_t bits = written[group]; bits; bits &= bits - 1) {
                const uint64_t word = group * 32 + __builtin_ctz(bits);
                longest = std::max(longest, word - start);
                start = word + 1;
            }
        }
        return std::max(longest, count - start);
    }
};

// A deque never moves its elements.
using Rams = std::deque<Ram>;

// The RAM, if it has that word.
Ram* holding(long long handle, uint32_t word) {
    Ram* ram = reinterpret_cast<Ram*>(handle);
    return ram && word < ram->count ? ram : nullptr;
}

Ram& named_by(const rankwire::Call& call) {
    for (Ram& ram : rankwire::state<Rams>())
        if (reinterpret_cast<uint64_t>(&ram) == call.argument(0)) return ram;
    throw std::invalid_argument("no RAM of this model has that handle");
}

// The bytes that a call to ram_load or ram_dump names.
uint8_t* span(Ram& ram, const rankwire::Call& call) {
    const uint64_t address = call.argument(1);
    if (address > ram.count * 4 || call.byte_count > ram.count * 4 - address)
        throw std::out_of_range("the bytes reach beyond the RAM");
    return reinterpret_cast<uint8_t*>(&ram.words[0]) + address;
}

}  // namespace

extern "C" int rankwire_ram_read(long long handle, int word) {
    const Ram* ram = holding(handle, word);
    return ram ? ram->words[word] : 0;
}

extern "C" void rankwire_ram_write(long long handle, int word, int data, int strobe) {
    Ram* ram = holding(handle, word);
    if (!ram || !strobe) return;
    // The product spreads the strobe's four bits to one a byte.
    const uint32_t mask = (strobe * 0x00204081u & 0x01010101u) * 0xFF;
    ram->words[word] = (ram->words[word] & ~mask) | (data & mask);
    ram->mark(word);
}

RANKWIRE_FUNCTION(ram_create) {
    return reinterpret_cast<uint64_t>(&rankwire::state<Rams>().emplace_back(call.argument(0) / 4));
}

RANKWIRE_FUNCTION(ram_load) {
    Ram& ram = named_by(call);
    std::copy_n(call.bytes, call.byte_count, span(ram, call));
    const uint64_t start = call.argument(1), end = start + call.byte_count;
    for (uint64_t byte = start; byte < end; byte = (byte | 3) + 1) ram.mark(byte / 4);
    return 0;
}

RANKWIRE_FUNCTION(ram_dump) {
    std::copy_n(span(named_by(call), call), call.byte_count, call.bytes);
    return 0;
}

RANKWIRE_FUNCTION(ram_peak) {
    const Ram& ram = named_by(call);
    return (ram.count - ram.longest_gap()) * 4;
}
