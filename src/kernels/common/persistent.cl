// A persistent work-group takes the work of one group of the schedule after another. It has CREWS
// times THREADS work-items that multiply, each crew its own tiles, and a warp group that copies.

#include "common/group.cl"
#include "common/ptx.cl"

#if !defined(CREWS)
#error needs CREWS
#endif

#define WARPS (THREADS / 32)
#define PERSISTENT_KERNEL kernel __attribute__((reqd_work_group_size(CREWS * THREADS + 128, 1, 1)))
#define SYNC_MULTIPLIERS() __asm__ volatile("bar.sync 1, %0;" ::"n"(THREADS) : "memory")

// Where launches are bounded, the host starts every group of the schedule.
#if defined(HAS_PARTIAL_LAUNCHES)
#define STARTED_GROUPS(schedule) (schedule).groups
#else
#define STARTED_GROUPS(schedule) (uint) get_num_groups(0)
#endif

// A loop over all that this work-group computes.
#define FOR_OWN_SEGMENTS(group, segment, schedule)                                        \
  NO_UNROLL for (uint group = get_group_id(0); group < (schedule).groups;                 \
                 group += STARTED_GROUPS(schedule))                                       \
      NO_UNROLL for (Segment segment = first_segment(schedule, group); segment.steps > 0; \
                     segment = next_segment(segment))

INLINE uint depth_of(const Segment segment, const uint k) {
  return min(segment.steps * TILE_K, k - segment.first_step * TILE_K);
}

// The warp's number. After a shuffle the assembler knows that all lanes have the same, and keeps
// what follows from it in the warp's own registers.
INLINE uint own_warp(void) { return from_first_lane((uint)get_local_id(0) / 32); }

// Two warp groups can take turns. Each has a barrier of its own, after that of SYNC_MULTIPLIERS.
INLINE void await_turn(const uint own) {
  __asm__ volatile("bar.sync %0, 256;" ::"r"(2 + own) : "memory");
}
INLINE void give_turn(const uint other) {
  __asm__ volatile("bar.arrive %0, 256;" ::"r"(2 + other) : "memory");
}
