// What the attention kernels share. Both keep a running peak and total of the scores, as
// FlashAttention does, so no matrix of scores is ever stored.
//
// q is [KEY_SIZE, tokens, heads, sequences], k and v are [KEY_SIZE or VALUE_SIZE, keys, fewer
// heads, sequences], and `out` is [VALUE_SIZE, heads, tokens, sequences].

#define ATTENTION_ARGUMENTS \
  TENSOR(q), TENSOR(k), TENSOR(v), TENSOR(mask), TENSOR(sinks), TENSOR(out), const Scoring scoring

// The keys or values that a query's head shares with its neighbours.
INLINE const global char* cache_of(TENSOR(cache), const Layout q, const uint4 query) {
  return AT(cache, (uint4)(0, 0, query.zw / (SIZES(q).zw / SIZES(cache).zw)));
}

// The `index`th eight elements of a key or a value.
#define EIGHT_OF(type, cache, layout, key, index) \
  JOIN(eight_, type)((cache) + (key)*layout.stride[1], index)

// A query's row of the mask.
INLINE const global half* mask_of(TENSOR(mask), const uint4 query) {
  return (const global half*)AT(mask, query % max(SIZES(mask), 1u));
}

// What the mask adds to a score. Keys from `end` on are masked.
INLINE float bias_of(const global half* row, const Layout mask, const uint key, const uint end) {
  if (key >= end) return -INFINITY;
  return IS_GIVEN(mask) ? vload_half(key, row) : 0;
}
