#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mlgo/launch.hpp"
#include "shapes/shape.hpp"

// A table of timings that another program took.
namespace mlgo::measurements {

struct TimingsTable {
  struct Timing {
    shapes::Counted entry;
    std::uint32_t choice;  ///< Its place in `choices`.
    double time_us;
  };
  /// The timings of one IP and data type.
  struct Group {
    std::string ip;  ///< In lower case.
    DataType dtype;
    std::vector<Timing> timings;
  };

  std::vector<Choice> choices;
  std::vector<Group> groups;
  std::vector<std::string> warnings;
};

/// `ip` is for a table with no such column. Throws a ParseError.
TimingsTable parse_timings(std::string_view bytes, const std::string& name,
                           const std::optional<std::string>& ip);

}  // namespace mlgo::measurements
