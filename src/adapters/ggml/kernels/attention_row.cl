// Attention for one token, whose time goes into reading the cache. A work-group has HEADS heads
// that share their keys, and one part of those keys, which it takes a chunk at a time.
//
// First each work-item scores whole keys. Then the chunk is cut into SLICES, and LANES work-items
// add up each slice's values side by side. Slices keep their own peaks, and meet only at the end.

#define SLICES (THREADS / LANES)
#define CHUNK (SLICES * SLICE_KEYS)
#define KEY_EIGHTS (KEY_SIZE / 8)
#define VALUE_EIGHTS (VALUE_SIZE / 8)
#define LANE_EIGHTS CEIL_DIV(VALUE_EIGHTS, LANES)

// A weighted sum of values, and the peak and total of its weights.
typedef struct {
  float8 sums[LANE_EIGHTS];
  float peak;
  float total;
} Running;

INLINE void multiply_key(const global char* keys, const Layout k, const uint key,
                         const local float8* queries, float* products) {
  float8 sums[HEADS];
  UNROLL for (uint h = 0; h < HEADS; ++h) sums[h] = 0;
  _Pragma("unroll 16") for (uint i = 0; i < KEY_EIGHTS; ++i) {
    const float8 elements = EIGHT_OF(KEY_TYPE, keys, k, key, i);
    UNROLL for (uint h = 0; h < HEADS; ++h) {
      sums[h] = fma(elements, queries[h * KEY_EIGHTS + i], sums[h]);
    }
  }
  UNROLL for (uint h = 0; h < HEADS; ++h) {
    const float4 four = sums[h].lo + sums[h].hi;
    products[h] = (four.x + four.z) + (four.y + four.w);
  }
}

// Adds one slice, whose keys start at `first`. A slice that is wholly masked is not read.
INLINE void add_values(const global char* values, const Layout v, const uint first,
                       const local float* scores, Running* running) {
  const uint lane = get_local_id(0) % LANES;
  bool is_masked = true;
  UNROLL for (uint h = 0; h < HEADS; ++h) {
    float peak = running[h].peak;
    UNROLL for (uint j = 0; j < SLICE_KEYS; ++j) {
      peak = fmax(peak, scores[h * CHUNK + j]);
      if (h == 0) is_masked &= scores[j] == -INFINITY;
    }
    if (is_masked) return;
    const float shrink = exp2(running[h].peak - peak);
    running[h].peak = peak;
    running[h].total *= shrink;
    UNROLL for (uint i = 0; i < LANE_EIGHTS; ++i) running[h].sums[i] *= shrink;
  }
  _Pragma("unroll 16") for (uint j = 0; j < SLICE_KEYS; ++j) {
    float weights[HEADS];
    UNROLL for (uint h = 0; h < HEADS; ++h) {
      weights[h] = exp2(scores[h * CHUNK + j] - running[h].peak);
      running[h].total += weights[h];
    }
    const uint key = min(first + j, v.size[1] - 1);
    UNROLL for (uint i = 0; i < LANE_EIGHTS; ++i) {
      const uint eight = min(i * LANES + lane, VALUE_EIGHTS - 1u);
      const float8 elements = EIGHT_OF(VALUE_TYPE, values, v, key, eight);
      UNROLL for (uint h = 0; h < HEADS; ++h) {
        running[h].sums[i] = fma(elements, weights[h], running[h].sums[i]);
      }
    }
  }
}

// With more than one part, `parts` receives each one's sums, peak and total, for attention_merge.
KERNEL attention_row(ATTENTION_ARGUMENTS, TENSOR(parts), const uint part_keys) {
  local float8 queries[HEADS * KEY_EIGHTS];
  local float scores[HEADS * CHUNK];
  local float8 slice_sums[SLICES * VALUE_EIGHTS];
  local float2 slice_scores[SLICES];

  const uint item = get_local_id(0);
  const uint slice = item / LANES;
  const uint4 group = position_of(
      get_group_id(0), (uint4)(q.size[1], max(parts.size[1], 1u), q.size[2] / HEADS, q.size[3]));
  const uint4 query = (uint4)(0, group.x, group.z * HEADS, group.w);
  const uint start = group.y * part_keys;
  const uint end = min(start + part_keys, k.size[1]);
  const global char* keys = cache_of(PASS(k), q, query);
  const global char* values = cache_of(PASS(v), q, query);
  const global half* mask_row = mask_of(PASS(mask), query);

  // The mask is read a step ahead, since the reads of keys depend on it.
  float next_bias = bias_of(mask_row, mask, start + item, end);
  for (uint i = item; i < HEADS * KEY_SIZE; i += THREADS) {
    const uint4 at = query + (uint4)(i % KEY_SIZE, 0, i / KEY_SIZE, 0);
    ((local float*)queries)[i] = *(const global float*)AT(q, at);
  }
  Running running[HEADS];
  float slopes[HEADS];
  UNROLL for (uint h = 0; h < HEADS; ++h) {
    UNROLL for (uint i = 0; i < LANE_EIGHTS; ++i) running[h].sums[i] = 0;
    running[h].peak = LOWEST;
    running[h].total = 0;
    slopes[h] = mask_slope(scoring.max_bias, query.z + h, q.size[2]);
  }

  for (uint first = start; first < end; first += CHUNK) {
    SYNC();
    for (uint j = item; j < item + CHUNK; j += THREADS) {
      const float bias = next_bias;
      next_bias = bias_of(mask_row, mask, first + j + THREADS, end);
      float products[HEADS] = {0};
      if (bias != -INFINITY) multiply_key(keys, k, first + j, queries, products);
      UNROLL for (uint h = 0; h < HEADS; ++h) {
        scores[h * CHUNK + j] = score_of(products[h], bias * slopes[h], scoring);
      }
    }
    SYNC();
    add_values(values, v, first + slice * SLICE_KEYS, scores + slice * SLICE_KEYS, running);
  }

  UNROLL for (uint h = 0; h < HEADS; ++h) {
    if (h != 0) SYNC();
    UNROLL for (uint i = 0; i < LANE_EIGHTS; ++i) {
      const uint eight = i * LANES + item % LANES;
      if (eight < VALUE_EIGHTS) slice_sums[slice * VALUE_EIGHTS + eight] = running[h].sums[i];
    }
    if (item % LANES == 0) slice_scores[slice] = (float2)(running[h].peak, running[h].total);
    SYNC();

    if (item < VALUE_SIZE) {
      float peak = LOWEST, total = 0, shrinks[SLICES];
      UNROLL for (uint s = 0; s < SLICES; ++s) peak = fmax(peak, slice_scores[s].x);
      UNROLL for (uint s = 0; s < SLICES; ++s) {
        shrinks[s] = exp2(slice_scores[s].x - peak);
        total += shrinks[s] * slice_scores[s].y;
      }
      const uint head = query.z + h;
      float factor = 1;
      global float* to;
      if (IS_GIVEN(parts)) {
        to = (global float*)AT(parts, (uint4)(0, group.y, head, query.w * q.size[1] + query.y));
        if (item == 0) vstore2((float2)(peak, total), 0, to + VALUE_SIZE);
      } else {
        to = (global float*)AT(out, (uint4)(0, head, query.yw));
        factor = normaliser(peak, total, PASS(sinks), head);
      }
      for (uint i = item; i < VALUE_SIZE; i += THREADS) {
        float sum = 0;
        UNROLL for (uint s = 0; s < SLICES; ++s) {
          sum += shrinks[s] * ((const local float*)slice_sums)[s * VALUE_SIZE + i];
        }
        to[i] = sum * factor;
      }
    }
  }
}
