// The sum of each row, with a work-group to a row.

KERNEL sum_rows(TENSOR(x), TENSOR(out)) {
  local float shared[REDUCTION_FLOATS];
  const uint4 row = row_of_group(x);
  floats sums = 0;
  FOR_COLUMNS(column, x.size[0]) sums += load_f32(AT(x, (uint4)(column, row.yzw)));
  const float sum = group_sum(FOLD(PLUS, sums), shared);
  if (get_local_id(0) == 0) *(global float*)AT(out, row) = sum;
}
