// out = FUNCTION(x), times `gated` if there is one, as in SwiGLU.

KERNEL unary(TENSOR(x), TENSOR(gated), TENSOR(out), const float a, const float b) {
  const uint4 at = position_of_item(out);
  if (at.w >= out.size[3]) return;
  floats value = APPLY(FUNCTION, LOAD(TYPE, AT(x, at)), a, b);
  if (IS_GIVEN(gated)) value *= LOAD(TYPE, AT(gated, at));
  STORE(TYPE, value, AT(out, at));
}
