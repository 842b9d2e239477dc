#pragma once

#include <cstddef>
#include <string>

namespace mlgo::testing {

/// A header, and `count` distinct shapes.
inline std::string shapes_file(std::size_t count) {
  std::string text = "m,n,k\n";
  for (std::size_t m = 1; m <= count; ++m) text += std::to_string(m) + ",768,64\n";
  return text;
}

}  // namespace mlgo::testing
