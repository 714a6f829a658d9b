/* The sizes of the job system's workloads, and the work inside their jobs.
 *
 * No kernel is inlined, so every contestant runs the same machine code. */
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace bench
{

constexpr int spawn_waves = 1000;
constexpr int spawn_wave_jobs = 1000;

constexpr int fib_argument = 30;
constexpr uint64_t fib_answer = 832040;

constexpr int small_loops = 20000;
constexpr size_t small_items = 4096;
constexpr size_t small_grain = 1024;

constexpr int medium_loops = 10000;
constexpr size_t medium_items = 16;
constexpr size_t medium_grain = 1;
constexpr size_t medium_item_steps = 340;

constexpr int skew_loops = 10;
constexpr size_t skew_items = 10000;
constexpr size_t skew_grain = 16;
constexpr size_t skew_items_per_step = 4;

constexpr int park_waves = 5;
constexpr int park_jobs = 10000;

constexpr int pingpong_handoffs = 200000;

constexpr int idle_frames = 20;
constexpr int idle_frame_jobs = 100;
constexpr int idle_frame_microseconds = 16667;

/* Jobs prove that they ran by adding to a sum. Each thread has a share of its own, so the proof costs no traffic
 * between cores. */
struct alignas(128) TallyShare {
    uint64_t sum;
};
inline TallyShare tally_shares[1024];
inline std::atomic<size_t> tally_share_count;

[[gnu::noinline]] inline void tally(uint64_t amount)
{
    static thread_local TallyShare *share;
    if (!share)
        share = &tally_shares[tally_share_count++];
    share->sum += amount;
}

/* Returns the sum and clears it. Call it when all jobs have ended. */
inline uint64_t take_tally()
{
    uint64_t sum = 0;
    for (size_t i = 0; i < tally_share_count; i++) {
        sum += tally_shares[i].sum;
        tally_shares[i].sum = 0;
    }
    return sum;
}

inline void empty_job()
{
    tally(1);
}

/* Each step needs the one before it, and none touches memory. */
inline uint64_t scramble(uint64_t state, size_t steps)
{
    for (size_t i = 0; i < steps; i++)
        state = (state ^ (state >> 29)) * UINT64_C(0x9e3779b97f4a7c15);
    return state;
}

/* The bodies of the parallel loops. */
using Kernel = void(size_t begin, size_t end);

alignas(128) inline float saxpy_x[small_items];
alignas(128) inline float saxpy_y[small_items];

[[gnu::noinline]] inline void small_kernel(size_t begin, size_t end)
{
#pragma omp simd
    for (size_t i = begin; i < end; i++)
        saxpy_y[i] += 2 * saxpy_x[i];
}

[[gnu::noinline]] inline void medium_kernel(size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        tally(scramble(i + 1, medium_item_steps));
}

[[gnu::noinline]] inline void skew_kernel(size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        tally(scramble(i + 1, i / skew_items_per_step));
}

} // namespace bench
