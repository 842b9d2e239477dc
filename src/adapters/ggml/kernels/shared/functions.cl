// The functions of one value. `a` and `b` are the operation's constants, if it has any.

#define APPLY(function, x, a, b) JOIN(apply_, function)(x, a, b)
#define DEFINE(function, result) \
  INLINE floats apply_##function(const floats x, const float a, const float b) { return result; }

INLINE floats logistic(const floats x) { return 1 / (1 + exp(-x)); }

DEFINE(affine, a* x + b)
DEFINE(clamped, fmax(fmin(x, b), a))
DEFINE(negated, -x)
DEFINE(square, x* x)
DEFINE(root, sqrt(x))
DEFINE(exponential, exp(x))
DEFINE(tangent, tanh(x))
DEFINE(sigmoid, logistic(x))
DEFINE(relu, fmax(x, 0.0f))
DEFINE(silu, x* logistic(x))
// (1 + tanh(y)) / 2 is the logistic function of 2y.
DEFINE(gelu, x* logistic(1.5957691216f * (x + 0.044715f * x * x * x)))
DEFINE(gelu_erf, x / 2 * (1 + erf(x * M_SQRT1_2_F)))
DEFINE(gelu_quick, x* logistic(1.702f * x))
