// Stages in local memory that are filled in turn, on Hopper. Each has two mbarriers: `full` opens
// when its values have arrived, and `empty` when every warp has used it.
//
//   | stage 0 | stage 1 | ... |   RING_BARRIERS from the start:   | full 0 | empty 0 | full 1 | ...

#include "common/macros.cl"
#include "common/ptx.cl"

#if !defined(RING_BARRIERS)
#error needs RING_BARRIERS
#endif

// The local address of the stages, and the next one to use.
typedef struct {
  uint stages;
  uint length;
  uint stage;
  uint parity;  // Of the number of times that it has been used.
} Ring;

INLINE uint full_barrier(const Ring ring) { return ring.stages + RING_BARRIERS + ring.stage * 16; }
INLINE uint empty_barrier(const Ring ring) { return full_barrier(ring) + 8; }

INLINE Ring advanced_ring(Ring ring) {
  const bool wraps = ring.stage == ring.length - 1;
  ring.stage = wraps ? 0 : ring.stage + 1;
  ring.parity ^= wraps;
  return ring;
}

// clang-format off
INLINE void init_barrier(const uint address, const uint arrivals) {
  __asm__ volatile(HIDDEN_TEXT("mbarrier.init.shared::cta.b64 [%0], %1;")
                   :: "r"(address), "r"(arrivals) : "memory");
}

INLINE void await_barrier(const uint address, const uint parity) {
  __asm__ volatile(HIDDEN_TEXT("{.reg .pred open; again: "
                               "mbarrier.try_wait.parity.shared::cta.b64 open, [%0], %1; "
                               "@!open bra again;}")
                   :: "r"(address), "r"(parity) : "memory");
}

// One lane speaks for its warp. A branch here would make ptxas run each wgmma alone.
INLINE void arrive_at(const uint address, const bool wanted) {
  __asm__ volatile(HIDDEN_TEXT("{.reg .pred first; setp.ne.u32 first, %1, 0; "
                               "@first mbarrier.arrive.shared::cta.b64 _, [%0];}")
                   :: "r"(address), "r"((uint)(wanted & (own_lane() == 0))) : "memory");
}
// clang-format on

INLINE void release_stage(const Ring ring, const bool wanted) {
  arrive_at(empty_barrier(ring), wanted);
}

// A warp sets up one mbarrier at a time, so all the group's `all_warps` share the work. A barrier
// must follow.
INLINE void init_ring(Ring ring, const uint fillers, const uint users, const uint warp,
                      const uint all_warps) {
  UNROLL for (uint first = 0; first < ring.length; first += all_warps) {
    ring.stage = first + warp;
    if (ring.stage < ring.length && is_elected()) {
      init_barrier(full_barrier(ring), fillers);
      init_barrier(empty_barrier(ring), users);
    }
  }
}
