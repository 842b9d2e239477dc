// Takes heads from their projection to attention: an RMS norm, the rotary embedding, a scale, and
// the store into the cache, each of them optional. One launch does up to three such jobs, for Q, K
// and V. A work-group has one head of one token.

typedef struct {
  uint first_head;  // Among those of all the jobs.
  uint first;       // The first element that turns.
  uint pairs;       // How many turn.
  uint halves;      // Whether a pair's elements are `pairs` apart, rather than adjacent.
  uint out_is_half;
  float epsilon;
  float scale;
} Job;

#define JOB(name) \
  const Job name, TENSOR(name##_x), TENSOR(name##_weight), TENSOR(name##_rows), TENSOR(name##_out)

// Where the job's `index`th element goes, as they are cut in order into rows of the cache. Null if
// there is no such row.
INLINE global char* place_in_cache(const uint index, TENSOR(rows), TENSOR(out)) {
  const ulong row = *(const global ulong*)AT(rows, (uint4)(index / out.size[0], 0, 0, 0));
  return row < out.size[1] ? AT(out, (uint4)(index % out.size[0], (uint)row, 0, 0)) : 0;
}

INLINE void put(const float value, const Job job, global char* to) {
  if (job.out_is_half) {
    store_f16(value, to);
  } else {
    store_f32(value, to);
  }
}

KERNEL rope(TENSOR(rotations), const uint heads, JOB(a), JOB(b), JOB(c)) {
  local float shared[REDUCTION_FLOATS];
  uint4 row = position_of(get_group_id(0), (uint4)(1, heads, SIZES(a_x).zw));
  const uint which = (row.y >= b.first_head) + (row.y >= c.first_head);
#define OWN(part) (which == 0 ? a##part : which == 1 ? b##part : c##part)
#define OWN_TENSOR(name)                                                                     \
  global char* name##_memory = OWN(_##name##_memory);                                        \
  const Layout name = {                                                                      \
    OWN(_##name.offset),                                                                     \
    {OWN(_##name.stride[0]), OWN(_##name.stride[1]), OWN(_##name.stride[2]),                 \
     OWN(_##name.stride[3])},                                                                \
    {OWN(_##name.size[0]), OWN(_##name.size[1]), OWN(_##name.size[2]), OWN(_##name.size[3])} \
  }
  // Field by field, since choosing a whole struct makes a GPU copy all three to slow memory.
  OWN_TENSOR(x);
  OWN_TENSOR(weight);
  OWN_TENSOR(rows);
  OWN_TENSOR(out);
#define OWN_FIELD(name) (which == 0 ? a.name : which == 1 ? b.name : c.name)
  const Job job = {OWN_FIELD(first_head),  OWN_FIELD(first),   OWN_FIELD(pairs), OWN_FIELD(halves),
                   OWN_FIELD(out_is_half), OWN_FIELD(epsilon), OWN_FIELD(scale)};
  row.y -= job.first_head;

  const uint count = x.size[0];
  const global char* from = AT(x, row);
  const global float* weights = (const global float*)AT(weight, (uint4)0);
  const global float2* rotation = (const global float2*)AT(rotations, (uint4)(0, row.z, 0, 0));
  // A transposed cache has rows of one element, so there a head is scattered.
  const uint start = ((row.w * x.size[2] + row.z) * x.size[1] + row.y) * count;
  const bool scatters = IS_GIVEN(rows) && out.size[0] % count != 0;
  global char* to = IS_GIVEN(rows) ? place_in_cache(start, PASS(rows), PASS(out)) : AT(out, row);

  float scale = job.scale;
#if NORMALISES
  float squares = 0;
  FOR_COLUMNS(column, count) {
    const float value = LOAD(TYPE, from + column * x.stride[0]);
    squares += value * value;
  }
  squares = group_sum(squares, shared);
  if (IS_GIVEN(weight)) scale *= rsqrt(squares / count + job.epsilon);
#endif

  FOR_COLUMNS(index, count / 2) {
    const uint pair = index - job.first / 2;
    const bool halves = pair < job.pairs && job.halves;
    const uint one = halves ? job.first + pair : 2 * index;
    const uint other = one + (halves ? job.pairs : 1);
    float2 value = scale * (float2)(LOAD(TYPE, from + one * x.stride[0]),
                                    LOAD(TYPE, from + other * x.stride[0]));
    if (IS_GIVEN(weight)) value *= (float2)(weights[one], weights[other]);
    if (pair < job.pairs) {
      const float2 by = rotation[pair];
      value = value.x * by + value.y * (float2)(-by.y, by.x);
    }
    if (scatters) {
      global char* first = place_in_cache(start + one, PASS(rows), PASS(out));
      global char* second = place_in_cache(start + other, PASS(rows), PASS(out));
      if (first) put(value.x, job, first);
      if (second) put(value.y, job, second);
    } else if (to) {
      put(value.x, job, to + one * out.stride[0]);
      put(value.y, job, to + other * out.stride[0]);
    }
  }
}
