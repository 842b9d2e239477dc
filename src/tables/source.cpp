#include "tables/source.hpp"

#include "base/text.hpp"
#include "heuristics/parse_error.hpp"

namespace mlgo::tables {

void Source::fail(std::size_t offset, const std::string& reason) const {
  throw heuristics::error_at(name_, text, offset, reason);
}

void Source::warn(Doubt doubt, std::size_t offset, const std::string& reason) {
  const auto [entry, is_first] = warnings_.try_emplace(doubt);
  if (!is_first) {
    ++entry->second.more;
    return;
  }
  const ParseError place = heuristics::error_at(name_, text, offset, reason);
  entry->second.first = printable(name_) + ':' + std::to_string(place.line()) + ':' +
                        std::to_string(place.column()) + ": " + reason;
}

std::vector<std::string> Source::warnings() const {
  std::vector<std::string> all;
  for (const auto& [doubt, warning] : warnings_) {
    all.push_back(warning.first);
    if (warning.more > 0) all.back() += " (and " + std::to_string(warning.more) + " more like it)";
  }
  return all;
}

std::size_t Source::next_line(std::size_t offset) const {
  const std::size_t newline = text.find('\n', offset);
  return newline == std::string_view::npos ? text.size() : newline + 1;
}

}  // namespace mlgo::tables
