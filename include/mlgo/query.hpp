#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mlgo/export.hpp"
#include "mlgo/types.hpp"

namespace mlgo {

/// Whether the right-hand side is packed once (weights) or is new on every call.
/// Each use has its own trees.
enum class RhsUse : std::uint8_t { Constant, Changing };

enum class HeuristicType : std::uint8_t {
  GemmType,
  ConfigNative,
  ConfigReshapedOnlyRhs,
  ConfigReshaped,
};

/// `b` independent products of an m × k matrix and a k × n matrix.
struct Shape {
  std::uint32_t m = 0;
  std::uint32_t n = 0;
  std::uint32_t k = 0;
  std::uint32_t b = 1;
};

/// Names one tree of a file.
struct Index {
  HeuristicType type = HeuristicType::GemmType;
  std::string ip;
  DataType dtype = DataType::F32;
  RhsUse rhs = RhsUse::Constant;
};

/// A question for the trees.
struct Query {
  std::string ip;
  DataType dtype = DataType::F32;
  Shape shape;
  RhsUse rhs = RhsUse::Constant;
};

MLGO_API std::string to_string(RhsUse rhs);          ///< `constant`
MLGO_API std::string to_string(HeuristicType type);  ///< `GEMM_Type`
MLGO_API std::string to_string(const Index& index);  ///< `Index(HeuristicType=…)`
MLGO_API std::string to_string(const Query& query);  ///< `Query(IP=…)`

/// Takes any letter case, and throws an Error that lists the valid names.
MLGO_API RhsUse parse_rhs_use(std::string_view text);

}  // namespace mlgo
