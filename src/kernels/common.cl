// Addressing and small helpers that every kernel shares.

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

// OpenCL C has no templates. An inlined function with constant arguments does the same work.
#define INLINE static inline __attribute__((always_inline))

// What every product kernel takes. Most use only some of it.
#if B_IMAGE
#define RHS read_only image2d_t
#else
#define RHS const global element_t* restrict
#endif
#define PRODUCT_PARAMETERS                                                                  \
  const global element_t *restrict a, RHS b, global sum_t *partials, global uint *arrivals, \
      SINK_PARAMETERS, const Arguments args

INLINE size_t c_offset(const Output out, const uint batch, const uint row, const uint column) {
  return out.offset + batch * out.batch_stride + row * out.row_stride + column * out.column_stride;
}

// Where an operand's element (x, k) lies.
#define ALONG_K 0  // x * stride + k
#define ALONG_X 1  // x + k * k_stride
#define PANELS 2   // Strips of `panel` values of x, each stored as [k][panel].
#define BLOCKS 3   // Arm Compute Library's packed blocks: see blocks.cl.
#define STRIDED 4  // Any of the first three, told at run time.

INLINE size_t x_offset(const int layout, const uint panel, const Operand operand, const uint x) {
  if (layout == ALONG_K) return x * (size_t)operand.stride;
  if (layout == ALONG_X) return x;
  if (layout == PANELS) return (x / panel) * (size_t)operand.stride + x % panel;
  const uint strip = x >> operand.group;
  return strip * (size_t)operand.stride + (x - (strip << operand.group));
}

INLINE size_t k_stride(const int layout, const uint panel, const Operand operand) {
  if (layout == ALONG_K) return 1;
  return layout == PANELS ? panel : (size_t)operand.k_stride;
}

INLINE size_t matrix_offset(const Operand operand, const uint batch) {
  return operand.offset + batch * operand.batch_stride;
}

// The first `count` elements of a quad, then zeros. An aligned quad is whole or absent.
INLINE sum4_t read_quad(const global element_t* from, const int count, const bool aligned) {
  sum4_t quad = 0;
  if (aligned) {
    if (count > 0) quad = READ4_ALIGNED(from);
  } else {
    if (count > 0) quad.s0 = READ1(from);
    if (count > 1) quad.s1 = READ1(from + 1);
    if (count > 2) quad.s2 = READ1(from + 2);
    if (count > 3) quad.s3 = READ1(from + 3);
  }
  return quad;
}

INLINE void scatter_quad(const sum4_t quad, sum_t* to, const int stride) {
  to[0] = quad.s0;
  to[stride] = quad.s1;
  to[2 * stride] = quad.s2;
  to[3 * stride] = quad.s3;
}

INLINE sum4_t gather_quad(const sum_t* from) {
  return (sum4_t)(from[0], from[1], from[2], from[3]);
}
