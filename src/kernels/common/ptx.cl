// NVIDIA's asynchronous copies and fences, as inline PTX. This is no documented part of its OpenCL,
// so the host uses a kernel that holds any only after checking its result on the device.

#include "common/macros.cl"

INLINE uint own_lane(void) { return (uint)get_local_id(0) % 32; }

#define LOCAL_ADDRESS(pointer) ((uint)(ulong)(pointer))

// clang-format off
// The OpenCL compiler refuses Hopper's own instructions, so each hides behind a comment marker that
// the host removes from the compiled PTX.
#define HIDDEN_TEXT(text) "//@@" text "\n"
#define HIDDEN(text) __asm__ volatile(HIDDEN_TEXT(text) ::: "memory")

#define COPY_ASYNC(cache, bytes, to, from)                               \
  __asm__ volatile("cp.async." cache ".shared.global [%0], [%1], " bytes ";" \
               :: "r"(LOCAL_ADDRESS(to)), "l"(from))

// Unless `wanted`, writes zeros and does not read.
#define COPY_ASYNC_OR_ZERO(cache, bytes, to, from, wanted)                      \
  __asm__ volatile("{.reg .pred zero; setp.eq.u32 zero, %2, 0;"                     \
               "cp.async." cache ".shared.global [%0], [%1], " bytes ", zero;}" \
               :: "r"(LOCAL_ADDRESS(to)), "l"(from), "r"((uint)(wanted)))

#define COPY_CHUNK_IF(address, from, wanted)                                \
  __asm__ volatile("{.reg .pred go; setp.ne.u32 go, %2, 0;"                 \
                   "@go cp.async.cg.shared.global.L2::256B [%0], [%1], 16;}" \
                   :: "r"(address), "l"(from), "r"((uint)(wanted)))

// Reads only the first `count` bytes of the chunk, and writes zeros for the rest.
#define COPY_PART_IF(address, from, count, wanted)                               \
  __asm__ volatile("{.reg .pred go; setp.ne.u32 go, %3, 0;"                      \
                   "@go cp.async.cg.shared.global.L2::256B [%0], [%1], 16, %2;}" \
                   :: "r"(address), "l"(from), "r"(count), "r"((uint)(wanted)))

#define COMMIT_COPIES() __asm__ volatile("cp.async.commit_group;")
#define AWAIT_COPIES(pending) __asm__ volatile("cp.async.wait_group %0;" :: "n"(pending) : "memory")

// The compiler can no longer tell how the variable came by its value.
#define HIDE(kind, variable) __asm__ volatile("" : kind(variable))

// A barrier for one warp alone, which also orders its accesses to memory.
#define SYNC_WARP() __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")

INLINE uint from_first_lane(const uint value) {
  uint first;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, 0, 31, -1;" : "=r"(first) : "r"(value));
  return first;
}

// True in one lane of a whole warp, on Hopper. Unlike a test of the lane's number, it lets the
// assembler keep what follows in the warp's own registers, where the copy engine wants it.
INLINE bool is_elected(void) {
  uint elected;
  __asm__ volatile(HIDDEN_TEXT("{.reg .pred one; elect.sync _|one, 0xffffffff; "
                               "selp.u32 %0, 1, 0, one;}") : "=r"(elected));
  return elected;
}

// Four matrices of 8 x 8 halves. Lane l gives the address of line l % 8 of matrix l / 8.
#define STORE_MATRICES(address, words)                                                             \
  __asm__ volatile(HIDDEN_TEXT("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};") \
                   :: "r"(address), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])     \
                   : "memory")

// Counts up, and from `last` back to zero. It orders memory against every other work-group.
#define ARRIVE(earlier, counter, last)                        \
  __asm__ volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;" \
               : "=r"(earlier) : "l"(counter), "r"(last) : "memory")
// clang-format on
