// A sum or maximum over the work-group, which every work-item must reach. THREADS is a power of 2.

#define FAN (THREADS < 16 ? THREADS : 16)
#define REDUCTION_FLOATS (THREADS + FAN)
#define PLUS(a, b) ((a) + (b))

#define DEFINE_REDUCTION(name, operation)                                                    \
  INLINE float name(const float value, local float* shared) {                                \
    if (THREADS == 1) return value;                                                          \
    const uint item = get_local_id(0);                                                       \
    shared[item] = value;                                                                    \
    SYNC();                                                                                  \
    if (item < FAN) {                                                                        \
      float part = value;                                                                    \
      UNROLL for (uint i = FAN; i < THREADS; i += FAN) {                                     \
        part = operation(part, shared[item + i]);                                            \
      }                                                                                      \
      shared[THREADS + item] = part;                                                         \
    }                                                                                        \
    SYNC();                                                                                  \
    float whole = shared[THREADS];                                                           \
    UNROLL for (uint i = 1; i < FAN; ++i) { whole = operation(whole, shared[THREADS + i]); } \
    return whole;                                                                            \
  }

DEFINE_REDUCTION(group_sum, PLUS)
DEFINE_REDUCTION(group_max, fmax)

// The columns of a row that fall to this work-item.
#define FOR_COLUMNS(column, count) \
  for (uint column = get_local_id(0) * WIDTH; column < (count); column += THREADS * WIDTH)
