// Tensor cores need both operands in one type, so an F32 A is split into parts of B's type, whose
// products are added. Two parts of F16, or three of BF16, keep F32's precision. F16 has a narrow
// range, so each row is first scaled by a power of two. A work-group takes one row.
//
//   a converted row   | part 0, the largest | part 1 | ... | the factor that undoes the scale |

#include "tensor_core/fragment_layout.cl"
#include "tensor_core/lines.cl"

#define CONVERTERS 256
#define SCALES_ROWS (OF_B(MAX_EXPONENT) < 127)

INLINE uint part_stride(const uint k) { return CEIL_DIV(k, TILE_K) * TILE_K; }

INLINE float4 read_row_quad(const global a_t* row, const PackArguments args, const uint k) {
  if (args.from.k_stride == 1) return read_quad(LHS, row + k, args.k - k, args.from.aligned);
  float values[4];
  UNROLL for (uint i = 0; i < 4; ++i) values[i] =
      k + i < args.k ? row[(k + i) * args.from.k_stride] : 0;
  return gather_quad(values);
}

// The power of two that brings a row's largest finite value just below B's type's limit.
INLINE int row_shift(const global a_t* row, const PackArguments args, local uint* largest) {
  if (get_local_id(0) == 0) *largest = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint4 own = 0;
  for (uint k = get_local_id(0) * 4; k < args.k; k += CONVERTERS * 4) {
    const uint4 exponents = as_uint4(read_row_quad(row, args, k)) >> 23 & 255;
    own = max(own, exponents == 255 ? 0 : exponents);
  }
  atomic_max(largest, max(max(own.s0, own.s1), max(own.s2, own.s3)));
  barrier(CLK_LOCAL_MEM_FENCE);
  return min(127 + OF_B(MAX_EXPONENT) - 1 - (int)*largest, 126);
}

kernel void convert_lhs(const global a_t* restrict from, global b_t* restrict to,
                        const PackArguments args) {
  local uint largest;
  const Batch batch = batch_at(get_group_id(0) / args.extent, args.inner_batch);
  const uint row = get_group_id(0) % args.extent;
  from += matrix_offset(args.from, batch) + row * args.from.stride;
  to += matrix_offset(args.to, batch) + row * args.to.stride;
  const int shift = SCALES_ROWS ? row_shift(from, args, &largest) : 0;
  const uint parts = args.to.group;
  if (get_local_id(0) == 0)
    *(global float*)(to + parts * (size_t)part_stride(args.k)) = as_float((127 - shift) << 23);
  for (uint k = get_local_id(0) * 4; k < args.k; k += CONVERTERS * 4) {
    float4 rest = read_row_quad(from, args, k) * as_float((127 + shift) << 23);
    for (uint part = 0; part < parts; ++part) {
      global b_t* place = to + part * (size_t)part_stride(args.k) + k;
      OF_B(WRITE4_ALIGNED)(rest, place);
      const float4 taken = OF_B(READ4_ALIGNED)(place);
      rest = isfinite(taken) ? rest - taken : 0;
    }
  }
}

// Undoes the scales of a work-item's rows.
INLINE void unscale_rows(const global b_t* a, const Arguments args, const TileOrigin origin,
                         float* sums) {
  a += matrix_offset(args.a, origin.batch) + args.a.group * (size_t)part_stride(args.k);
  UNROLL for (uint i = 0; i < M0; ++i) {
    const uint row = min(origin.row + own_row(i / 2) + i % 2 * 8, args.m - 1);
    const float factor = *(const global float*)(a + row * args.a.stride);
    UNROLL for (uint j = 0; j < N0; ++j) FRAGMENT(sums, i / 2, j / 2)[i % 2 * 2 + j % 2] *= factor;
  }
}
