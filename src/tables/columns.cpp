#include "tables/columns.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace mlgo::tables {
namespace {

struct Names {
  std::string_view name;
  std::vector<std::string_view> aliases;
  /// Words that suggest the column. They could mean something else, so they are never read as it.
  std::vector<std::string_view> hints;
};

const Names& names_of(Column column) {
  // In the order of the enumeration.
  static const auto* const all = new std::array<Names, kColumnCount>{{
      {"ip", {}, {"gpu", "device"}},
      {"dtype", {}, {"type", "dtypes", "datatype", "precision"}},
      {"m"},
      {"n"},
      {"k"},
      {"b", {"batch"}, {"batch", "batches", "batchsize", "batchcount", "bs", "bsz", "groups"}},
      {"count",
       {},
       {"counts", "cnt", "call", "calls", "ncalls", "callcount", "freq", "frequency", "occurrences",
        "repeat", "repeats", "runs", "times", "weight"}},
      {"rhs"},
      {"transpose", {}, {"trans", "transa", "transb", "transposed", "transposes"}},
      {"mlgo_options"},
      {"mlgo_record"},
      {"config", {}, {"configs", "configuration"}},
      {"launch", {}, {"launches", "lws"}},
      {"time_us", {"time_(us)", "time_[us]", "time_\xC2\xB5s", "time_(\xC2\xB5s)"}, {"time"}},
  }};
  return (*all)[static_cast<std::size_t>(column)];
}

bool lists(const std::vector<std::string_view>& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// `Time us` gives `time_us`.
std::string normal_form(std::string_view cell) {
  std::string name;
  for (const char letter : cell) {
    if (!is_space(letter) && letter != '-') {
      name += to_lower(letter);
    } else if (name.empty() || name.back() != '_') {
      name += '_';
    }
  }
  return name;
}

}  // namespace

std::string name_of(Column column) { return std::string(names_of(column).name); }

std::optional<NamedColumn> column_named(std::string_view cell, const Schema& schema) {
  // NumPy writes its header as a comment.
  const bool is_commented = starts_with(cell, "#");
  const std::string name = normal_form(is_commented ? trim_start(cell.substr(1)) : cell);
  for (const auto* columns : {&schema.required, &schema.optional}) {
    for (const Column column : *columns) {
      if (name == names_of(column).name) return NamedColumn{column, is_commented};
      if (lists(names_of(column).aliases, name)) return NamedColumn{column, true};
    }
  }
  return std::nullopt;
}

bool resembles(std::string_view cell, Column column) {
  const Names& names = names_of(column);
  const std::string text = to_lower(cell);
  for (auto start = text.begin(); start != text.end();) {
    const auto end = std::find_if_not(start, text.end(), is_letter);
    const std::string word(start, end);
    if (word == names.name || lists(names.hints, word)) return true;
    start = std::find_if(end, text.end(), is_letter);
  }
  return false;
}

}  // namespace mlgo::tables
