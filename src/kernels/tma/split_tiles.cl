// Adds up a split tile, warp by warp. The warp that is last to finish its part keeps its sums in
// registers, and the others leave theirs in slots. It waits only for warps that are already
// writing, so this needs no work-groups to run at once.
//
//   a slot    | warp 0: each lane's first quad of sums, each lane's second, ... | warp 1 ...
//   a counter | 16 bits: parts that are written | 16 bits: parts that are finished |

#include "common/persistent.cl"
#include "tensor_core/fragment_layout.cl"

#define WRITTEN (1 << 16)
// Quads whose loads are in flight together.
#define GATHERED_QUADS MIN(LOWEST_BIT(M0* N0 / 4), 16)

// clang-format off
// Gives how many parts were finished before.
INLINE uint count_finished(global uint* counter) {
  uint earlier = 0;
  if (own_lane() == 0) earlier = atomic_inc(counter);
  return from_first_lane(earlier) % WRITTEN;
}

INLINE void count_written(global uint* counter) {
  SYNC_WARP();
  if (own_lane() != 0) return;
  __asm__ volatile("red.release.gpu.global.add.u32 [%0], %1;" :: "l"(counter), "n"(WRITTEN) : "memory");
}

// Leaves the counter at zero, for the next launch.
INLINE void await_written(global uint* counter, const uint parts) {
  uint count;
  do {
    __asm__ volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(counter) : "memory");
  } while (count / WRITTEN != parts);
  SYNC_WARP();
  if (own_lane() == 0) *counter = 0;
}
// clang-format on

// The place of a lane's quad among its warp's. A fragment is a quad.
INLINE uint quad_place(const uint index) {
  return (index % FRAGMENTS_ACROSS * FRAGMENTS_DOWN + index / FRAGMENTS_ACROSS) * 32;
}

INLINE bool has_quad(const uint index, const uint width) {
  return index % FRAGMENTS_ACROSS / 2 * 16 < width;
}

INLINE void write_part(const sum_t* sums, const uint width, global sum4_t* to) {
  UNROLL for (uint index = 0; index < M0 * N0 / 4; ++index) {
    if (has_quad(index, width)) to[quad_place(index)] = gather_quad(sums + 4 * index);
  }
}

INLINE void add_part(const global sum4_t* from, const uint width, sum_t* sums) {
  UNROLL for (uint first = 0; first < M0 * N0 / 4; first += GATHERED_QUADS) {
    if (FRAGMENTS_DOWN == 1 && !has_quad(first, width)) continue;
    sum4_t addends[GATHERED_QUADS];
    UNROLL for (uint i = 0; i < GATHERED_QUADS; ++i) {
      addends[i] = has_quad(first + i, width) ? from[quad_place(first + i)] : 0;
    }
    UNROLL for (uint i = 0; i < GATHERED_QUADS; ++i) {
      sum_t* own = sums + 4 * (first + i);
      scatter_quad(gather_quad(own) + addends[i], own, 1);
    }
    __asm__ volatile("" ::: "memory");
  }
}

// Returns whether this warp now holds the sums of the whole tile.
INLINE bool gather_parts(sum_t* sums, global sum_t* partials, global uint* arrivals,
                         const uint group, const uint tile, const Schedule schedule) {
  const uint warp = (uint)get_local_id(0) / 32 % WARPS;
  const uint width = schedule.tile_columns;
  const Parts parts = parts_of(schedule, tile);
  const uint own =
      group - schedule.whole_tiles -
      divided((tile - schedule.whole_tiles) * schedule.steps, schedule.share, schedule.by_share);
  global sum4_t* slots =
      (global sum4_t*)(partials + parts.offset + warp * 8 * M0 * width) + own_lane();
  const uint slot_quads = TILE_M / 4 * width;
  global uint* counter = arrivals + (tile - schedule.whole_tiles) * WARPS + warp;

  const bool is_last = count_finished(counter) == parts.count - 1;
  // Results repeat only if parts are added in order. The first two can trade places.
  const bool keeps = is_last && own < 2;
  if (!keeps) write_part(sums, width, slots + own * slot_quads);
  if (!is_last) {
    count_written(counter);
    return false;
  }
  UNROLL for (uint i = 0; i < M0 * N0; ++i) sums[i] = keeps ? sums[i] : 0;
  await_written(counter, parts.count - 1);
  NO_UNROLL for (uint part = 0; part < parts.count; ++part) {
    if (!keeps || part != own) add_part(slots + part * slot_quads, width, sums);
  }
  return true;
}
