#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "error_of.hpp"
#include "mlgo/heuristics.hpp"

namespace mlgo::testing {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

struct TreeText {
  std::string type;   ///< `gemm-config-native`
  std::string nodes;  ///< With no last line end.
  std::string ip = "g76";
  std::string row_end = "";  ///< `, rhs=changing`
  std::string dtype = "f32";
};

/// A file in canonical layout. With one tree, its nodes start on line 9.
inline std::string file_of(const std::vector<TreeText>& trees, const std::string& ip_type = "gpu") {
  std::string table, bodies;
  for (std::size_t i = 0; i < trees.size(); ++i) {
    const TreeText& tree = trees[i];
    table += std::to_string(i) + ", " + tree.ip + ", 8, " + tree.dtype +
             ", best-performance, static, " + tree.type + ", [m,n,k,n]" + tree.row_end + "\n";
    bodies += "<heuristic, " + std::to_string(i) + ">\n" + tree.nodes + "\n</heuristic>\n";
  }
  return "<header>\ngemm-version, [1,2,1]\nip-type, " + ip_type +
         "\n</header>\n<heuristics-table>\n" + table + "</heuristics-table>\n" + bodies;
}

inline std::string native_file(const std::string& nodes) {
  return file_of({{"gemm-config-native", nodes}});
}

/// One branch, such as `m, <=, num, 16.0`, that leads to m0 = 1 if it holds and else to m0 = 2.
inline std::string one_branch(const std::string& test) {
  return native_file(
      "b, 0, var, " + test +
      ", 1, 2\nl, 1, gemm-config-native, [1,4,4]\nl, 2, gemm-config-native, [2,4,4]");
}

inline Query g76(Shape shape, RhsUse rhs = RhsUse::Constant) {
  return {"g76", DataType::F32, shape, rhs};
}

inline bool takes_true_side(const std::string& file, Shape shape) {
  return Heuristics::parse(file).choose(g76(shape)).value().config.m0 == 1;
}

inline std::string replaced(std::string text, const std::string& old, const std::string& with) {
  for (auto at = text.find(old); at != text.npos; at = text.find(old, at + with.size())) {
    text.replace(at, old.size(), with);
  }
  return text;
}

inline std::string refusal_of(const std::string& text) {
  return error_of([&] { Heuristics::parse(text); });
}

}  // namespace mlgo::testing
