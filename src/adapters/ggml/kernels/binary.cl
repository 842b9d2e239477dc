// out = x OPERATOR y, where y repeats along any dimension in which it is shorter.

KERNEL binary(TENSOR(x), TENSOR(y), TENSOR(out)) {
  const uint4 at = position_of_item(out);
  if (at.w >= out.size[3]) return;
  const floats left = LOAD(TYPE, AT(x, at));
  const floats right = LOAD(Y_TYPE, AT(y, at % SIZES(y)));
  STORE(TYPE, left OPERATOR right, AT(out, at));
}
