#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mlgo/export.hpp"

namespace mlgo {

/// The kernel family: which operands are packed before the product.
enum class GemmType : std::uint8_t { Native, ReshapedOnlyRhs, Reshaped };

/// A config leaf. Fields that its family lacks stay at their defaults.
struct Config {
  GemmType family = GemmType::Native;
  std::uint32_t m0 = 1;  ///< Rows of C that a work-item computes.
  std::uint32_t n0 = 1;  ///< Columns of C that a work-item computes.
  std::uint32_t k0 = 1;  ///< Its step through K.
  std::uint32_t v0 = 1;  ///< LHS blocks in a packed row.
  std::uint32_t h0 = 1;  ///< RHS blocks in a packed row; 0 means all of them.
  bool interleave_lhs = false;
  bool interleave_rhs = false;
  bool transpose_rhs = false;
  bool export_cl_image = false;
};

MLGO_API bool operator==(const Config& left, const Config& right);
inline bool operator!=(const Config& left, const Config& right) { return !(left == right); }

MLGO_API std::string to_string(GemmType family);       ///< `Reshaped_Only_RHS`
MLGO_API std::string to_string(const Config& config);  ///< `Native:{m0: 4, n0: 4, k0: 4, }`

/// Reads a config as `to_string` prints it.
MLGO_API Config parse_config(std::string_view text);

}  // namespace mlgo
