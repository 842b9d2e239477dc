#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mlgo/types.hpp"
#include "types/block_format.hpp"

namespace mlgo::types {

/// Of a sum, whether float32 or int32.
inline constexpr std::uint32_t kSumBytes = 4;

/// All that the host knows about one element type. Its OpenCL C is in kernels/types/NAME.cl,
/// and that of all block-quantised types in blocks.cl.
struct Element {
  enum class Kind : std::uint8_t {
    Float,
    Byte,   ///< An 8-bit integer with a zero point.
    Sum,    ///< Only C holds it.
    Block,  ///< Only B holds it. It has no conversions, and counts as 1 byte.
  };

  ElementType type;
  std::string_view name;  ///< As files and options spell it.
  Kind kind;
  ElementType stand_in;  ///< The type whose trees serve this one too. It may be this one.
  std::uint32_t bytes;

  /// Conversions on the host, for making operands and checking results. `write` takes only values
  /// that the type holds exactly, or NaN.
  double (*read)(const unsigned char* from);
  void (*write)(double value, unsigned char* to);

  int digits;  ///< The significant bits of a value.
  /// The range of an integer. For a float, `lowest` is 0 and `highest` is not set.
  std::int32_t lowest = 0;
  std::int32_t highest = 0;
  /// Storing a sum x changes it by at most `relative_error`·|x| + `absolute_error`.
  double relative_error = 0;
  double absolute_error = 0;
  std::optional<BlockFormat> blocks{};

  std::string printed_name() const;  ///< In upper case, which is also its OpenCL macros' prefix.
  bool is_integer() const { return kind == Kind::Byte || kind == Kind::Sum; }
  ElementType accumulator() const { return is_integer() ? ElementType::INT32 : ElementType::F32; }
  /// The zero point of the operands that we make ourselves.
  std::int32_t middle() const { return kind == Kind::Byte ? (lowest + highest + 1) / 2 : 0; }
};

const std::vector<Element>& elements();
/// Throws if there is no such type.
const Element& element(ElementType type);

}  // namespace mlgo::types
