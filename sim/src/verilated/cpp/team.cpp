// Threads that share a loop which comes round every few microseconds. It comes before assembly.cpp.

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>
#include <vector>

namespace rankwire {

// Each thread starts on the same share of the items every time, which are then in its cache, and goes
// on to help the others. The caller waits only for items that have been begun, so a thread that the
// host has no core for delays nobody.
class Team {
    // How often an idle thread looks for work before it sleeps.
    static constexpr int PATIENCE = 2000;

    // The next item in the low half, and the end in the high half.
    struct alignas(64) Share {
        std::atomic<uint64_t> range{0};
    };

    std::function<void(size_t)> work;
    std::deque<Share> shares;
    std::atomic<size_t> unfinished{0};
    std::atomic<int> sleepers{0};
    std::atomic<bool> is_over{false};
    std::mutex mutex;
    std::condition_variable bell;
    std::vector<std::thread> threads;

    // Says whether there was anything to do.
    bool help(size_t home) {
        size_t done = 0;
        for (size_t step = 0; step < shares.size(); step++) {
            auto& range = shares[(home + step) % shares.size()].range;
            for (uint64_t seen = range; uint32_t(seen) < seen >> 32; seen = range)
                if (range.compare_exchange_weak(seen, seen + 1)) work(uint32_t(seen)), done++;
        }
        if (done) unfinished -= done;
        return done;
    }

    void serve(size_t home) {
        for (int idle = 0; !is_over; idle = help(home) ? 0 : idle + 1) {
            std::this_thread::yield();
            if (idle < PATIENCE) continue;
            std::unique_lock<std::mutex> lock{mutex};
            sleepers++;
            bell.wait(lock, [&] { return is_over || unfinished; });
            sleepers--;
            idle = 0;
        }
    }

    void ring() {
        const std::lock_guard<std::mutex> lock{mutex};
        bell.notify_all();
    }

public:
    // `size` counts the caller. Each other thread begins with `prepare`, and `work` must not throw.
    Team(size_t size, const std::function<void()>& prepare, std::function<void(size_t)> work)
        : work{std::move(work)}, shares(size) {
        for (size_t home = 1; home < size; home++) threads.emplace_back([=] { prepare(), serve(home); });
    }

    ~Team() {
        is_over = true;
        ring();
        for (std::thread& thread : threads) thread.join();
    }

    // Does the items from 0 up to `count`.
    void run(uint64_t count) {
        unfinished = count;
        for (size_t home = 0; home < shares.size(); home++)
            shares[home].range = count * (home + 1) / shares.size() << 32 | count * home / shares.size();
        if (sleepers) ring();
        help(0);
        while (unfinished) std::this_thread::yield();
    }
};

}  // namespace rankwire
