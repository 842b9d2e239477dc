#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/element.hpp"

// Which element types go together in a product.
namespace mlgo::types {

/// The four types of a product.
struct Types {
  DataType dtype;
  const Element* a;
  const Element* b;
  const Element* sum;
  const Element* c;              ///< Unless the caller asks for another: A's, or int32.
  bool may_round = false;        ///< A kernel may round the operands (see Precision).
  bool may_sum_in_half = false;  ///< It may also add short runs of F16 products in F16.
  bool may_emulate = false;  ///< It may multiply F32 as BF16 parts. This is a data type of its own.

  bool is_integer() const { return sum->is_integer(); }
  bool requantizes() const { return c->kind == Element::Kind::Byte; }
  bool has_blocks() const { return b->blocks.has_value(); }
  /// F32 with 16-bit weights.
  bool b_is_narrower() const { return !has_blocks() && b->bytes < a->bytes; }
};

/// Every supported pair of A and B.
const std::vector<DataType>& data_types();

/// F32 under Precision::Emulated. Other kernels win there, so it has trees of its own.
DataType emulated_f32();

/// Throws if there is no such data type, or if its C cannot hold `c`.
Types types_of(DataType dtype, ElementType c = ElementType::Default);

/// As files and options spell it: `f16`, `f32_q4_0`.
const std::string& name_of(DataType dtype);
/// Takes any letter case.
std::optional<DataType> find_data_type(std::string_view name);
/// For messages: `a data type (f32, f16, …)`.
std::string describe_data_types();

/// The data types whose trees may answer for `dtype`: itself, and then ever less alike ones.
std::vector<DataType> stand_ins(DataType dtype);

/// Beyond this K, a sum of 8-bit products could overflow int32. Without `b_zero`, B's zero points
/// may be any.
std::uint32_t longest_exact_k(const Types& types, std::int32_t a_zero,
                              std::optional<std::int32_t> b_zero);

}  // namespace mlgo::types
