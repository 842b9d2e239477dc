#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "mlgo/opencl.hpp"
#include "mlgo/query.hpp"

namespace mlgo {

class PackedRhs;

enum class Order : std::uint8_t { RowMajor, ColumnMajor };

enum class Activation : std::uint8_t {
  None,
  Relu,
  Clamp,  ///< To [`Operands::clamp_min`, `Operands::clamp_max`].
  Gelu,   ///< The exact form, x·Φ(x).
  Silu,
  GeluTanh,  ///< GELU's approximation by tanh.
};

/// As a stride: rows, or matrices, follow one another with no gap.
inline constexpr std::size_t kDense = std::numeric_limits<std::size_t>::max();

/// How a matrix lies in its buffer. Strides count elements.
struct Layout {
  bool transposed = false;            ///< The buffer holds the transpose.
  std::size_t ld = kDense;            ///< The leading dimension.
  std::size_t batch_stride = kDense;  ///< 0 shares one A or B across the batch.
  std::size_t outer_stride = kDense;  ///< The same for the outer batch.
};

/// What a plan fixes of C = activation(alpha·A·B + beta·C + bias).
/// A is m × k, B is k × n and C is m × n, `batch` times `outer_batch` times over.
///
/// With floats, sums are float32 and the bias has C's type. With 8-bit types, sums and the bias are
/// int32; alpha must be 1 and beta 0, and the activation at most a clamp.
struct Problem {
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
  std::size_t batch = 1;
  DataType dtype = DataType::F32;
  Order order = Order::RowMajor;
  Layout a{};
  Layout b{};
  Layout c{};
  Activation activation = Activation::None;
  bool requantize = false;  ///< C holds A's 8-bit type (see Quantization) rather than int32.

  /// Where they differ from what `dtype` says. Packed weights bring their own `b_type`.
  ElementType b_type = ElementType::Default;
  ElementType c_type = ElementType::Default;  ///< F32 for 16-bit floats; either 8-bit type.
  Precision precision = Precision::Default;

  /// Batches of batches. Query heads that share a key head are `batch`, with a batch stride of 0 in
  /// B, and the key heads are `outer_batch`.
  std::size_t outer_batch = 1;

  /// If not 0, B is this many matrices, `b.batch_stride` apart, and `Operands::indices` picks one
  /// for each product, as in a mixture of experts.
  std::size_t stack = 0;
  std::size_t index_stride = kDense;  ///< From one outer batch's `batch` indices to the next's.
};

/// A place in one of the caller's buffers. The offset counts elements.
struct Buffer {
  Buffer() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): a bare cl_mem means its start.
  Buffer(cl_mem handle, std::size_t first_element = 0) : memory(handle), offset(first_element) {}

  cl_mem memory = nullptr;
  std::size_t offset = 0;
};

enum class Rounding : std::uint8_t {
  Gemmlowp,  ///< To nearest after the multiplier, then ties away from zero after the shift.
  Onnx,      ///< Once, to nearest, with ties to even.
};

/// For 8-bit types: sum = Σ(a − a_zero)(b − b_zero) + bias, where each zero point lies in its
/// operand's range. An int32 result saturates.
///
/// Requantising gives c_zero + sum · multiplier / 2^(31 + shift), saturated to a byte.
struct Quantization {
  std::int32_t a_zero = 0;
  std::int32_t b_zero = 0;
  std::int32_t c_zero = 0;
  std::int32_t multiplier = 1 << 30;  ///< With the default shift, a scale of 1.
  std::int32_t shift = -1;            ///< From −30 to 31. A positive one shifts right.
  Buffer multipliers{};  ///< Optional, with `shifts`: n int32 values, one for each column of C.
  Buffer shifts{};       ///< A value outside the range counts as the nearest within it.
  Buffer b_zeros{};      ///< Optional, in place of `b_zero`: n values of B's type.
  Rounding rounding = Rounding::Gemmlowp;
};

/// What may change from one run of a plan to the next.
struct Operands {
  Buffer a{};
  Buffer b{};  ///< Ignored when `packed_b` is set.
  Buffer c{};
  Buffer bias{};  ///< Optional: n values, one for each column of C.
  float alpha = 1;
  float beta = 0;  ///< At 0, C is not read.
  float clamp_min = -std::numeric_limits<float>::infinity();
  float clamp_max = std::numeric_limits<float>::infinity();
  const PackedRhs* packed_b = nullptr;  ///< Need last only until the call returns.
  cl_mem workspace = nullptr;           ///< Optional: its own buffer of `Plan::workspace_bytes()`.
  Quantization quantization{};

  /// Optional, for floats: C = activation(…)·gated + residual, element by element. Each has C's
  /// type and layout, and is C itself or lies apart from it.
  Buffer gated{};
  Buffer residual{};
  /// With `Problem::stack`: an int32 for each product. One out of range counts as the nearest
  /// within.
  Buffer indices{};
};

/// Ordering, as in any OpenCL enqueue.
struct Events {
  const cl_event* wait = nullptr;
  cl_uint wait_count = 0;
  cl_event* done = nullptr;  ///< If set, receives an event that the caller releases.
};

}  // namespace mlgo
