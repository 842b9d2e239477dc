// NVIDIA's asynchronous copies and fences, as inline PTX. This is no documented part of its OpenCL,
// so the host uses a kernel that holds any only after checking its result on the device.

#define LOCAL_ADDRESS(pointer) ((uint)(ulong)(pointer))

// clang-format off
#define COPY_ASYNC(cache, bytes, to, from)                               \
  __asm__ volatile("cp.async." cache ".shared.global [%0], [%1], " bytes ";" \
               :: "r"(LOCAL_ADDRESS(to)), "l"(from))

// Unless `wanted`, writes zeros and does not read.
#define COPY_ASYNC_OR_ZERO(cache, bytes, to, from, wanted)                      \
  __asm__ volatile("{.reg .pred zero; setp.eq.u32 zero, %2, 0;"                     \
               "cp.async." cache ".shared.global [%0], [%1], " bytes ", zero;}" \
               :: "r"(LOCAL_ADDRESS(to)), "l"(from), "r"((uint)(wanted)))

#define COPY_ASYNC_IF(cache, bytes, address, from, wanted)                                   \
  __asm__ volatile("{.reg .pred go; setp.ne.u32 go, %2, 0;"                                  \
                   "@go cp.async." cache ".shared.global.L2::256B [%0], [%1], " bytes ";}" \
                   :: "r"(address), "l"(from), "r"((uint)(wanted)))

// Reads only the first `count` bytes, and writes zeros for the rest.
#define COPY_ASYNC_PART(cache, bytes, address, from, count)                                  \
  __asm__ volatile("cp.async." cache ".shared.global.L2::256B [%0], [%1], " bytes ", %2;" \
                   :: "r"(address), "l"(from), "r"(count))

#define COMMIT_COPIES() __asm__ volatile("cp.async.commit_group;")
#define AWAIT_COPIES(pending) __asm__ volatile("cp.async.wait_group %0;" :: "n"(pending) : "memory")

// Counts up, and from `last` back to zero. It orders memory against every other work-group.
#define ARRIVE(earlier, counter, last)                        \
  __asm__ volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;" \
               : "=r"(earlier) : "l"(counter), "r"(last) : "memory")
// clang-format on
