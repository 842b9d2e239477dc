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
};

/// As a stride: rows, or matrices, follow one another with no gap.
inline constexpr std::size_t kDense = std::numeric_limits<std::size_t>::max();

/// How a matrix lies in its buffer. Strides count elements.
struct Layout {
  bool transposed = false;            ///< The buffer holds the transpose.
  std::size_t ld = kDense;            ///< The leading dimension.
  std::size_t batch_stride = kDense;  ///< 0 shares one A or B across the batch.
};

/// What a plan fixes of C = activation(alpha·A·B + beta·C + bias).
/// A is m × k, B is k × n and C is m × n, `batch` times over.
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
};

/// A place in one of the caller's buffers. The offset counts elements.
struct Buffer {
  Buffer() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): a bare cl_mem means its start.
  Buffer(cl_mem handle, std::size_t first_element = 0) : memory(handle), offset(first_element) {}

  cl_mem memory = nullptr;
  std::size_t offset = 0;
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
  const PackedRhs* packed_b = nullptr;
  cl_mem workspace = nullptr;  ///< Optional: at least `Plan::workspace_bytes()`.
};

/// Ordering, as in any OpenCL enqueue.
struct Events {
  const cl_event* wait = nullptr;
  cl_uint wait_count = 0;
  cl_event* done = nullptr;  ///< If set, receives an event that the caller releases.
};

}  // namespace mlgo
