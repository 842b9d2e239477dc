#include "gemm/run/epilogue.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "base/refuse.hpp"

namespace mlgo::gemm {
namespace {

void set_activation(abi::Output& out, Activation activation, const Operands& operands) {
  out.low = -INFINITY;
  out.high = INFINITY;
  switch (activation) {
    case Activation::None:
      break;
    case Activation::Relu:
      out.activation = abi::ACTIVATION_CLAMP;
      out.low = 0;
      break;
    case Activation::Clamp:
      if (!(operands.clamp_min <= operands.clamp_max))
        refuse("clamp_min must be at most clamp_max");
      out.activation = abi::ACTIVATION_CLAMP;
      out.low = operands.clamp_min;
      out.high = operands.clamp_max;
      break;
    case Activation::Gelu:
      out.activation = abi::ACTIVATION_GELU;
      break;
    case Activation::Silu:
      out.activation = abi::ACTIVATION_SILU;
      break;
    case Activation::GeluTanh:
      out.activation = abi::ACTIVATION_GELU_TANH;
      break;
  }
}

void require_within(const char* name, std::int32_t value, std::int32_t least, std::int32_t most) {
  if (value >= least && value <= most) return;
  refuse(std::string(name) + " is " + std::to_string(value) + ", outside the range from " +
         std::to_string(least) + " to " + std::to_string(most));
}

void check_quantization(const Quantization& given, Types types, bool swapped, std::uint32_t k) {
  if (swapped) std::swap(types.a, types.b);
  if (given.rounding > Rounding::Onnx) {
    refuse("there is no rounding " + std::to_string(static_cast<int>(given.rounding)));
  }
  require_within("a_zero", given.a_zero, types.a->lowest, types.a->highest);
  require_within("b_zero", given.b_zero, types.b->lowest, types.b->highest);
  const types::Element& c = types.requantizes() ? *types.c : *types.a;
  require_within("c_zero", given.c_zero, c.lowest, c.highest);
  require_within("shift", given.shift, -30, 31);
  if ((given.multipliers.memory == nullptr) != (given.shifts.memory == nullptr)) {
    refuse("multipliers and shifts must be given together");
  }
  const bool varies = given.b_zeros.memory != nullptr;
  const std::uint32_t most_k = types::longest_exact_k(
      types, given.a_zero, varies ? std::nullopt : std::optional(given.b_zero));
  if (k > most_k) {
    refuse("K is " + std::to_string(k) + ", and above " + std::to_string(most_k) +
           " a sum could overflow int32 with the zero points " + std::to_string(given.a_zero) +
           " and " + (varies ? "b_zeros" : std::to_string(given.b_zero)));
  }
}

/// The clamp, in the whole numbers that C holds.
void set_integer_range(abi::Output& out, const Product& product) {
  const double least = product.types.c->lowest;
  const double most = product.types.c->highest;
  const bool floors_at_zero_point =
      product.types.requantizes() && product.activation == Activation::Relu;
  const double low = floors_at_zero_point ? out.zero : std::ceil(double{out.low});
  out.lowest = static_cast<int>(std::clamp(low, least, most));
  out.highest = static_cast<int>(std::clamp(std::floor(double{out.high}), least, most));
  if (out.lowest > out.highest) refuse("no whole number lies between clamp_min and clamp_max");
}

/// One value for each of the caller's columns, if it is given. It may be C, if C is that one row.
Binding bind_columns(const char* name, const Buffer& buffer, const Product& product,
                     const Binding& c_at, std::uint32_t bytes) {
  if (buffer.memory == nullptr) return {};
  const std::uint32_t columns = product.swapped ? product.shape.m : product.shape.n;
  const Binding at = bind(name, buffer, columns, bytes);
  const Matrix& c = product.c;
  const bool is_c = at.address == c_at.address && c.elements == columns && c.element_bytes == bytes;
  if (at.whole == c_at.whole && !is_c &&
      overlap(c, c_at, matrix_of(name, bytes, {}, true, 1, columns, {}), at)) {
    refuse("C overlaps " + std::string(name));
  }
  return at;
}

/// An operand with C's layout, if it is given.
Binding bind_like_c(const char* name, const Buffer& buffer, const Matrix& c, const Binding& c_at) {
  const Binding at = bind(name, buffer, buffer.memory != nullptr ? c.elements : 0, c.element_bytes);
  if (at.address != c_at.address && overlap(c, c_at, c, at)) {
    refuse("C overlaps " + std::string(name) + ", which must be C itself or lie apart from it");
  }
  return at;
}

void add_float_terms(Epilogue& epilogue, const Product& product, const Operands& operands) {
  abi::Output& out = epilogue.output;
  const Binding gated = bind_like_c("the gated operand", operands.gated, product.c, epilogue.c);
  const Binding residual = bind_like_c("the residual", operands.residual, product.c, epilogue.c);
  out.has_gated = gated.memory != nullptr;
  out.has_residual = residual.memory != nullptr;
  out.gated_shift = out.has_gated != 0 ? gated.offset - out.offset : 0;
  out.residual_shift = out.has_residual != 0 ? residual.offset - out.offset : 0;
  out.aligned = out.aligned != 0 && gated.starts_a_quad && residual.starts_a_quad;
  epilogue.buffers.append({gated.memory, residual.memory});
}

void add_integer_terms(Epilogue& epilogue, const Product& product, const Operands& operands,
                       cl_mem column_sums) {
  abi::Output& out = epilogue.output;
  const Quantization& given = operands.quantization;
  if (operands.alpha != 1 || operands.beta != 0)
    refuse(to_string(product.types.dtype) + " needs alpha = 1 and beta = 0");
  if (operands.gated.memory != nullptr || operands.residual.memory != nullptr) {
    refuse("a gated operand or a residual needs floats, not " + to_string(product.types.dtype));
  }
  check_quantization(given, product.types, product.swapped, product.shape.k);
  const Binding multipliers =
      bind_columns("multipliers", given.multipliers, product, epilogue.c, kSumBytes);
  const Binding shifts = bind_columns("shifts", given.shifts, product, epilogue.c, kSumBytes);
  const Binding zeros = bind_columns("b_zeros", given.b_zeros, product, epilogue.c, 1);
  out.multipliers_offset = multipliers.offset;
  out.shifts_offset = shifts.offset;
  out.zeros_offset = zeros.offset;
  out.zero = given.c_zero;
  out.multiplier = given.multiplier;
  out.shift = given.shift;
  out.rounds_to_even = given.rounding == Rounding::Onnx;
  out.is_per_column = multipliers.memory != nullptr;
  out.has_column_sums = column_sums != nullptr;
  if (out.is_per_column != 0 && !product.types.requantizes()) {
    refuse("multipliers are given, but the problem does not ask to requantize");
  }
  set_integer_range(out, product);
  epilogue.buffers.append({multipliers.memory, shifts.memory, column_sums, zeros.memory});
}

}  // namespace

Epilogue epilogue_of(const Product& product, const Operands& operands, cl_mem column_sums) {
  const bool is_integer = product.types.is_integer();
  const Binding c = bind(product.c, operands.c);
  const Binding bias = bind_columns("the bias", operands.bias, product, c,
                                    is_integer ? kSumBytes : product.c.element_bytes);

  Epilogue epilogue{
      {c.offset, product.c.batch_stride, product.c.x_stride(), product.c.k_stride(), bias.offset},
      {{c.memory, bias.memory}, 2},
      c};
  abi::Output& out = epilogue.output;
  out.outer_stride = product.c.outer_stride;
  out.alpha = product.shape.k == 0 ? 0 : operands.alpha;
  out.beta = operands.beta;
  out.has_bias = bias.memory != nullptr;
  out.is_swapped = product.swapped;
  out.aligned = product.c.has_whole_quads && c.starts_a_quad && bias.starts_a_quad;
  set_activation(out, product.activation, operands);
  if (is_integer) {
    add_integer_terms(epilogue, product, operands, column_sums);
  } else {
    add_float_terms(epilogue, product, operands);
  }

  const bool varies_by_row = product.swapped && (out.has_bias != 0 || out.is_per_column != 0);
  out.by_columns = product.c.along_k && !varies_by_row;
  out.direct = out.by_columns != 0 && out.beta == 0 && out.activation <= abi::ACTIVATION_CLAMP &&
               out.has_gated == 0 && out.has_residual == 0;
  return epilogue;
}

}  // namespace mlgo::gemm
