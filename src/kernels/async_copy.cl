// NVIDIA's asynchronous copies from global to local memory, as inline PTX. This is no documented
// part of its OpenCL, so the host uses it only once async_probe.cl has passed on the device.

#define LOCAL_ADDRESS(pointer) ((uint)(ulong)(pointer))

// clang-format off
#define COPY_ASYNC(cache, bytes, to, from)                               \
  asm volatile("cp.async." cache ".shared.global [%0], [%1], " bytes ";" \
               :: "r"(LOCAL_ADDRESS(to)), "l"(from))

// Unless `wanted`, writes zeros and does not read.
#define COPY_ASYNC_OR_ZERO(cache, bytes, to, from, wanted)                      \
  asm volatile("{.reg .pred zero; setp.eq.u32 zero, %2, 0;"                     \
               "cp.async." cache ".shared.global [%0], [%1], " bytes ", zero;}" \
               :: "r"(LOCAL_ADDRESS(to)), "l"(from), "r"((uint)(wanted)))

#define COMMIT_COPIES() asm volatile("cp.async.commit_group;")
#define AWAIT_COPIES(pending) asm volatile("cp.async.wait_group %0;" :: "n"(pending) : "memory")
// clang-format on
