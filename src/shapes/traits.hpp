#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "mlgo/query.hpp"

namespace mlgo::shapes {

/// All but the sizes that decides which kernels a call runs. The call is row-major, since the
/// runtime records a product after it has folded batches and swapped operands.
struct Traits {
  // Unset where a row does not say.
  std::optional<DataType> dtype;
  std::optional<RhsUse> rhs;

  bool a_transposed = false;
  bool b_transposed = false;  ///< With a constant RHS: the B that was packed.

  // The rest are a row's options. Each is left at its default unless the call differs from that.
  bool c_transposed = false;
  ElementType c_type = ElementType::Default;
  Precision precision = Precision::Default;
  std::optional<DataType> packed_for;  ///< If the weights were packed for another type of A.
  std::uint32_t b_matrices = 0;        ///< If several products of the batch share each B.
  std::uint32_t stack = 0;             ///< As in Problem.

  // As in BlockWeights.
  std::uint32_t group_size = 0;
  ElementType scale_type = ElementType::Default;
  bool has_zero_points = false;

  auto tied() const {
    return std::tie(dtype, rhs, a_transposed, b_transposed, c_transposed, c_type, precision,
                    packed_for, b_matrices, stack, group_size, scale_type, has_zero_points);
  }
};

inline bool operator<(const Traits& left, const Traits& right) {
  return left.tied() < right.tied();
}
inline bool operator==(const Traits& left, const Traits& right) {
  return left.tied() == right.tied();
}

// The cells of a row. Each reader takes what its writer gives, and throws an Error for other text.

/// As in BLAS: `NT` is A times a transposed B.
std::string transpose_text(const Traits& traits);
void read_transpose(std::string_view text, Traits& traits);

/// `c=f32 stack=8`, or nothing.
std::string options_text(const Traits& traits);
void read_options(std::string_view text, Traits& traits);

/// For people: `f32_q4_0 constant NT stack=8`, without the parts that are unset or usual.
std::string name_of(const Traits& traits);

}  // namespace mlgo::shapes
