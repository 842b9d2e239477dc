// The tables of timings and of queries.
#include <cmath>

#include "measurements/timings_table.hpp"
#include "mlgo/heuristics.hpp"
#include "require.hpp"
#include "shapes/queries.hpp"

namespace mlgo::fuzz {
namespace {

void check_timings(std::string_view bytes) {
  const measurements::TimingsTable table = measurements::parse_timings(bytes, "input", "g76");
  for (const auto& group : table.groups) {
    for (const auto& [entry, choice, time_us] : group.timings) {
      require(time_us > 0 && std::isfinite(time_us), "times are positive");
      require(shapes::flops(entry.shape) > 0, "no shape is empty");
      require(choice < table.choices.size(), "each row has a choice");
    }
  }
}

void check_queries(std::string_view bytes) {
  const shapes::Queries read = shapes::parse_queries(bytes, "input", RhsUse::Constant);
  for (const Query& query : read.queries) require(!query.ip.empty(), "each query has an IP");
}

}  // namespace
}  // namespace mlgo::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto check : {mlgo::fuzz::check_timings, mlgo::fuzz::check_queries}) {
    try {
      check({reinterpret_cast<const char*>(data), size});
    } catch (const mlgo::ParseError& error) {
      mlgo::fuzz::require(error.line() >= 1 && error.line() <= size + 1, "the line is in the file");
    }
  }
  return 0;
}
