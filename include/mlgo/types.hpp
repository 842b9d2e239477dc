#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mlgo/export.hpp"

namespace mlgo {

/// What one operand holds.
enum class ElementType : std::uint8_t {
  Default,  ///< As the problem's `dtype` says.
  F32,
  F16,
  QASYMM8,  ///< uint8, with a zero point.
  INT32,    ///< The sums of 8-bit operands.
  BF16,
  QASYMM8_SIGNED,  ///< int8, with a zero point.

  // Weights in GGUF's blocks. See BlockWeights.
  Q4_0,
  Q4_1,
  Q5_0,
  Q5_1,
  Q8_0,
  Q2_K,
  Q3_K,
  Q4_K,
  Q5_K,
  Q6_K,
  IQ4_NL,
  IQ4_XS,
  MXFP4,
  // Weights in groups, as ONNX Runtime's MatMulNBits has them.
  NBITS4,
  NBITS8,
};

/// The types of A and B, which name a set of trees. The enumerators are those where both are the
/// same. `data_type` and `parse_data_type` give the others, whose numbers may change.
enum class DataType : std::uint8_t { F32, F16, QASYMM8, BF16, QASYMM8_SIGNED };

/// Whether a kernel may round operands to fewer bits than they have.
enum class Precision : std::uint8_t {
  Default,  ///< Reduced with block-quantised weights, and Full otherwise.
  Full,
  Reduced,   ///< Operands may become 16-bit floats, or A bytes. Sums stay in float32.
  Half,      ///< As Reduced, and runs of 32 F16 products may be added in F16.
  Emulated,  ///< As Full, but tensor cores may multiply F32 in BF16 parts. Infinities give NaN.
};

/// Throws an Error that lists the supported pairs, if this is not one.
MLGO_API DataType data_type(ElementType a, ElementType b);

MLGO_API std::string to_string(ElementType type);  ///< `Q4_0`
MLGO_API std::string to_string(DataType dtype);    ///< `F32`, `F32_Q4_0`

/// These take any letter case, and throw an Error that lists the valid names.
MLGO_API ElementType parse_element_type(std::string_view text);
MLGO_API DataType parse_data_type(std::string_view text);

}  // namespace mlgo
