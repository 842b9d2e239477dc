// Small tools that every file uses.

// a * b + c becomes one instruction where the device has one. fma() would be emulated where it has
// none, and mad() is never fused on PoCL.
#pragma OPENCL FP_CONTRACT ON

#define JOIN_EXPANDED(left, right) left##right
#define JOIN(left, right) JOIN_EXPANDED(left, right)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define LOWEST_BIT(a) ((a) & -(a))
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
// Intel's compiler ignores UNROLL where the body is long.
#define EIGHT_TIMES(body) body(0), body(1), body(2), body(3), body(4), body(5), body(6), body(7)

// OpenCL C has no templates. An inlined function with constant arguments does the same work.
#define INLINE static inline __attribute__((always_inline))

// Stops the build unless the condition holds. OpenCL C 1.2 has no static_assert.
#define STATIC_ASSERT(name, condition) typedef char name[(condition) ? 1 : -1]
