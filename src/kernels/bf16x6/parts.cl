// Reads F32 operands, and cuts each value into three BF16 parts that add up to it exactly.
//
// A step is 32 values of k. Four lanes share a row or a column, and lane t has its quads at k = 4t
// and at 16 + 4t. wgmma has another order in mind, but the same one for both operands.

#include "common/group.cl"
#include "common/ptx.cl"

#define PARTS 3

// Two neighbouring values' parts, the largest first.
typedef struct {
  uint words[PARTS];
} PairParts;

INLINE uint upper_halves(const float2 pair) {
  uint word;
  __asm__("prmt.b32 %0, %1, %2, 0x7632;" : "=r"(word) : "r"(as_uint(pair.x)), "r"(as_uint(pair.y)));
  return word;
}

// The first part is cut off, since rounding could overflow. The second is rounded, so that the
// third has no bias, nor the products that are left out.
INLINE PairParts parts_of_pair(const float2 pair) {
  const float2 rest = pair - as_float2(as_uint2(pair) & 0xffff0000);
  uint second;
  __asm__("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(second) : "f"(rest.x), "f"(rest.y));
  const float2 last = rest - as_float2((uint2)(second << 16, second & 0xffff0000));
  const PairParts parts = {{upper_halves(pair), second, upper_halves(last)}};
  return parts;
}

// A lane's share of a step of one row or column.
typedef struct {
  float4 quads[2];
} Share;

// The i-th of its four pairs.
INLINE PairParts parts_in(const Share share, const uint i) {
  return parts_of_pair(i % 2 == 0 ? share.quads[i / 2].lo : share.quads[i / 2].hi);
}

INLINE uint own_k(void) { return own_lane() % 4 * 4; }

// `from` is at the lane's first k, and `left` values follow from there.
INLINE Share read_share(const global float* from, const size_t k_step, const int left,
                        const bool has_whole_quads) {
  Share share;
  UNROLL for (int i = 0; i < 2; ++i) {
    float values[4];
    if (has_whole_quads) {
      share.quads[i] = read_quad(LHS, from + 16 * i, left - 16 * i, true);
      continue;
    }
    UNROLL for (int j = 0; j < 4; ++j) {
      values[j] = 16 * i + j < left ? from[(16 * i + j) * k_step] : 0;
    }
    share.quads[i] = gather_quad(values);
  }
  return share;
}

// The shares of four neighbouring columns that lie along x, of which `width` exist.
INLINE void read_four_shares(const global float* from, const size_t k_step, const int left,
                             const int width, const bool has_whole_quads, Share* shares) {
  UNROLL for (int i = 0; i < 2; ++i) {
    float values[16];
    UNROLL for (int j = 0; j < 4; ++j) {
      const int count = 16 * i + j >= left ? 0 : has_whole_quads ? 4 : width;
      scatter_quad(read_quad(RHS, from + (16 * i + j) * k_step, count, has_whole_quads), values + j,
                   4);
    }
    UNROLL for (int x = 0; x < 4; ++x) shares[x].quads[i] = gather_quad(values + 4 * x);
  }
}
