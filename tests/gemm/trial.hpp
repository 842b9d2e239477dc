#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <string>
#include <vector>

#include "error_of.hpp"
#include "gemm/device_array.hpp"
#include "mlgo/runtime.hpp"
#include "opencl/cl.hpp"
#include "types/types.hpp"

namespace mlgo::testing {

/// A number from the environment, for a longer or different run.
unsigned setting(const char* name, unsigned otherwise);

/// One runtime for all tests, so that each kernel is built once. `MLGO_DEVICE` picks its device.
Runtime& shared_runtime();

/// A product to try.
struct Case {
  Problem problem;
  float alpha = 1;
  float beta = 0;
  bool has_bias = false;
  std::size_t offsets[4] = {};  ///< Of A, B, C and the bias.
  Quantization quantization{};
  bool scales_each_column = false;
  unsigned seed = 1;
  std::optional<double> all_of_a{};  ///< One value for every element, in place of random ones.
  std::optional<double> all_of_b{};
  std::optional<double> all_of_bias{};
  bool has_column_zeros = false;
  bool has_gated = false;
  bool has_residual = false;
  double scale_of_a = 1;  ///< A power of two.
  BlockWeights groups{};  ///< Its last three fields, for NBITS4 and NBITS8.
};

std::ostream& operator<<(std::ostream& out, const Case& tried);

/// A case's operands on a device. Every gap in a float input holds NaN, and so does C when beta is
/// 0.
class Trial {
 public:
  Trial(const Runtime& runtime, const Case& tried);

  /// Runs with the trees' choice or a forced one, and with B as it lies or packed first.
  void run(const std::optional<Choice>& forced = {}, bool packs = false);

  /// Whether each element of C is within the error bound of float64, with all around it untouched.
  ///
  /// The bound is 1.2·(K + 8)·2⁻²⁴·S, where S = |alpha|·Σ|a·b| + |beta·c| + |bias| and 1.2 covers
  /// the steepest slope of an activation. GELU and SiLU add 2⁻¹⁹·S for OpenCL's erf and exp,
  /// and a 16-bit C adds the rounding of the result. 8-bit types must be exact.
  ///
  /// A block-quantised weight is a sum of terms of up to about 1, so it counts in S as |b| + 1.
  /// A kernel that is allowed to round its operands adds 2⁻⁶·√Σ(a·b)².
  ::testing::AssertionResult is_right() const;

  /// Σ(C − float64)² / Σ float64², over the first product.
  double normalized_squared_error() const;

  std::vector<double> result() const { return c_.array.read(); }

  Operands operands;

 private:
  struct Matrix {
    std::size_t row_stride, column_stride, batch_stride, outer_stride, offset;
    std::vector<double> values;
    DeviceArray array;

    std::size_t at(std::size_t outer, std::size_t batch, std::size_t row,
                   std::size_t column) const {
      return offset + outer * outer_stride + batch * batch_stride + row * row_stride +
             column * column_stride;
    }
  };

  struct Expected {
    double value;
    double allowed_error;
  };

  Matrix make(int which, const Layout& layout, std::size_t rows, std::size_t columns,
              std::size_t batch = 1, std::size_t outer = 1) const;

  void draw_blocks();
  void draw_scales();
  void draw_indices();
  Expected expected_at(std::size_t outer, std::size_t batch, std::size_t row,
                       std::size_t column) const;
  double finish(double sum, std::size_t column) const;

  Runtime runtime_;
  Case case_;
  types::Types types_;
  bool rounds_ = false;
  bool rounds_to_bytes_ = false;
  Matrix a_, b_, c_, bias_, zeros_, gated_, residual_;
  std::optional<PackedRhs> blocks_;
  std::vector<double> indices_;
  DeviceArray indices_array_;
  std::vector<double> scales_;  ///< Each column's multiplier, then each one's shift.
  DeviceArray scales_array_;
};

}  // namespace mlgo::testing
