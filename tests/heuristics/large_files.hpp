#pragma once

#include <cstddef>
#include <string>

namespace mlgo::testing {

inline std::string file_around(const std::string& nodes) {
  return "<header>,gemm-version,[1,2,1],ip-type,gpu,</header>\n<heuristics-table>\n"
         "0,g76,8,f32,best-performance,static,gemm-type,[m]\n</heuristics-table>\n"
         "<heuristic,0>\n" +
         nodes + "</heuristic>\n";
}

/// A tree of `2 * branches + 1` nodes, as shallow as can be.
inline std::string bushy_file(std::size_t branches) {
  std::string nodes;
  for (std::size_t id = 0; id <= 2 * branches; ++id) {
    const std::string name = std::to_string(id);
    nodes += id >= branches
                 ? "l," + name + ",gemm-type,native\n"
                 : "b," + name + ",var,m,<=,num," + name + ".," + std::to_string(2 * id + 1) + "," +
                       std::to_string(2 * id + 2) + "\n";
  }
  return file_around(nodes);
}

/// A tree of `levels` branches in a row. Only an M of `levels` or more reaches `reshaped`.
inline std::string deep_file(std::size_t levels) {
  std::string nodes;
  for (std::size_t level = 0; level < levels; ++level) {
    const std::string leaf = std::to_string(2 * level + 1);
    nodes += "b," + std::to_string(2 * level) + ",var,m,<=,num," + std::to_string(level) + ".," +
             leaf + "," + std::to_string(2 * level + 2) + "\nl," + leaf + ",gemm-type,native\n";
  }
  return file_around(nodes + "l," + std::to_string(2 * levels) + ",gemm-type,reshaped\n");
}

}  // namespace mlgo::testing
