// out = (x − mean) / √(variance + epsilon) · weight + addend, with a work-group to a row. Unless
// CENTRED, the mean is taken to be 0. The weight and the addend are optional, and their rows
// repeat.

// A short row's time is spent waiting for memory. So a work-item asks for its first few vectors of
// every operand at once, and keeps them in registers.
#define HELD 4
#define STEP (THREADS * WIDTH)

INLINE floats load_or(const floats otherwise, TENSOR(x), const uint4 row, const uint column) {
  if (column >= x.size[0]) return otherwise;
  return load_f32(AT(x, row) + column * sizeof(float));
}

KERNEL norm(TENSOR(x), TENSOR(weight), TENSOR(addend), TENSOR(out), const float epsilon) {
  local float shared[REDUCTION_FLOATS];
  const uint4 row = row_of_group(x);
  const uint4 weight_row = row % max(SIZES(weight), 1u);
  const uint4 addend_row = row % max(SIZES(addend), 1u);
  const uint count = x.size[0];
  const uint first = get_local_id(0) * WIDTH;

  float mean = 0;
#if CENTRED
  floats sums = 0;
  FOR_COLUMNS(column, count) sums += load_or(0, PASS(x), row, column);
  mean = group_sum(FOLD(PLUS, sums), shared) / count;
#endif

  floats values[HELD], weights[HELD], addends[HELD];
  UNROLL for (uint i = 0; i < HELD; ++i) {
    values[i] = load_or(mean, PASS(x), row, first + i * STEP);
    weights[i] = load_or(1, PASS(weight), weight_row, first + i * STEP);
    addends[i] = load_or(0, PASS(addend), addend_row, first + i * STEP);
  }
  floats squares = 0;
  UNROLL for (uint i = 0; i < HELD; ++i) squares += (values[i] - mean) * (values[i] - mean);
  for (uint column = first + HELD * STEP; column < count; column += STEP) {
    const floats value = load_or(0, PASS(x), row, column) - mean;
    squares += value * value;
  }
  const float scale = rsqrt(group_sum(FOLD(PLUS, squares), shared) / count + epsilon);

  global floats* to = (global floats*)AT(out, row);
  UNROLL for (uint i = 0; i < HELD; ++i) {
    const uint column = first + i * STEP;
    if (column < count) to[column / WIDTH] = (values[i] - mean) * scale * weights[i] + addends[i];
  }
  for (uint column = first + HELD * STEP; column < count; column += STEP) {
    const floats value = (load_or(0, PASS(x), row, column) - mean) * scale;
    to[column / WIDTH] = value * load_or(1, PASS(weight), weight_row, column) +
                         load_or(0, PASS(addend), addend_row, column);
  }
}
