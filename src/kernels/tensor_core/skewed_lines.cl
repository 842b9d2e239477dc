// Lines that start at any byte, as those of a matrix with an odd width do. cp.async needs aligned
// addresses, so it copies the aligned chunks that cover a line, the last of them as its tail. Once
// they have come, the warp that copied a line shifts it into place.
//
//   as copied      |..aaaaaa|aabbbbbb|bbcccccc| ... |gghhhhhh|   |hh......|
//   straightened   |aaaaaaaa|bbbbbbbb|cccccccc| ... |hhhhhhhh|     tail

#include "tensor_core/lines.cl"

#define TAIL_BYTES(layout, extent) \
  (16 * (LINES_ALONG_X(layout, extent) ? 64 : (layout) == ALONG_K ? (extent) : 0))
#define OWN_RUNS(side) CEIL_DIV(RUNS(side), LINES_AT_ONCE)

INLINE bool is_skewed(const LineSide side, const Source source) {
  return IS_CONTIGUOUS(side) && ((uint)(ulong)source.start | (uint)source.line_bytes) % 16 != 0;
}

// How far a run starts into a chunk. It is the same in every step, and 16 runs further on.
INLINE uint skew_of(const Source source, const uint run) {
  return ((uint)(ulong)source.start + run * (uint)source.line_bytes) % 16;
}

// The eight work-items that share some runs take the tail of one each.
INLINE void copy_tails(const LineSide side, const Source source, const bool partial,
                       const int depth, const uint stage) {
  const int length = min(side.along_x ? source.width : depth, RUN_BYTES(side) / ELEMENT_BYTES);
  UNROLL for (uint first = 0; first < OWN_RUNS(side); first += 8) {
    const int run = source.id / 8 + (first + source.id % 8) * LINES_AT_ONCE;
    const int beyond = RUN_BYTES(side) - skew_of(source, run);
    const int bytes = length * ELEMENT_BYTES - beyond;
    const uint to = stage + side.tails + run * 16;
    const global uchar* from = source.start + run * source.line_bytes + beyond + source.passed;
    const bool exists = run < (side.along_x ? 64 : min(source.width, (int)side.extent));
    if (partial) {
      COPY_PART_IF(to, from, side.along_x && run >= depth ? 0 : max(bytes, 0), exists);
    } else {
      COPY_CHUNK_IF(to, from, exists && bytes > 0);
    }
  }
}

// Shifts `low` down by `bits` modulo 32, and fills it from `high`.
INLINE uint funnel_shift(uint low, const uint high, const uint bits) {
  __asm__("shf.r.wrap.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(bits));
  return low;
}

// The 16 bytes that start `skew` bytes into `first`, modulo 16.
INLINE uint4 shifted(const uint4 first, const uint4 second, const uint skew) {
  const uint4 low = skew & 8 ? (uint4)(first.s23, second.s01) : first;
  const uint2 high = skew & 8 ? second.s23 : second.s01;
  const uint4 words = skew & 4 ? (uint4)(low.s123, high.s0) : low;
  const uint last = skew & 4 ? high.s1 : high.s0;
  const uint bits = skew * 8;
  return (uint4)(funnel_shift(words.s0, words.s1, bits), funnel_shift(words.s1, words.s2, bits),
                 funnel_shift(words.s2, words.s3, bits), funnel_shift(words.s3, last, bits));
}

// Call it once the work-item's own copies to `stage` have ended.
INLINE void straighten(const LineSide side, const Source source, local uchar* stage) {
  const uint own_run = source.id / 8;
  const uint own_chunk = source.id % 8;
  SYNC_WARP();
  UNROLL for (uint first = 0; first < TURNS(side); first += 4) {
    uint4 chunks[4];
    UNROLL for (uint i = 0; i < 4; ++i) {
      const uint turn = first + i;
      if (turn >= TURNS(side) || !IS_PRESENT(side, turn)) continue;
      const uint down = turn % OWN_RUNS(side) * LINES_AT_ONCE;
      const uint at = turn * LINES_AT_ONCE * LINE_BYTES;
      // After a line's last chunk comes the first of the run's next line, not yet shifted.
      const uint next =
          turn >= TURNS(side) - OWN_RUNS(side) && own_chunk == 7
              ? side.tails + (own_run + down) * 16
              : side.tile + at + swizzled(own_run + own_chunk / 7 * 64, (own_chunk + 1) % 8);
      chunks[i] = shifted(*(local uint4*)(stage + source.to + at), *(local uint4*)(stage + next),
                          skew_of(source, own_run + down % 16));
    }
    SYNC_WARP();
    UNROLL for (uint i = 0; i < 4; ++i) {
      const uint turn = first + i;
      if (turn >= TURNS(side) || !IS_PRESENT(side, turn)) continue;
      const uint at = turn * LINES_AT_ONCE * LINE_BYTES;
      *(local uint4*)(stage + source.to + at) = chunks[i];
    }
  }
}
