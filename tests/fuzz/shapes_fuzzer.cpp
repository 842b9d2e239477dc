#include "base/arithmetic.hpp"
#include "mlgo/heuristics.hpp"
#include "require.hpp"
#include "shapes/editable_text.hpp"
#include "shapes/reader.hpp"
#include "shapes/record_format.hpp"
#include "shapes/thinning.hpp"

namespace {

using namespace mlgo;

shapes::Counts counts_in(std::string_view bytes) {
  const shapes::Loaded loaded = shapes::parse(bytes, "input");
  shapes::Counts counts;
  for (const shapes::Counted& entry : loaded.table.entries()) {
    counts[shapes::call_of(entry)] = entry.count;
  }
  return counts;
}

std::uint64_t calls_in(const std::vector<shapes::Counted>& entries) {
  std::uint64_t calls = 0;
  for (const shapes::Counted& entry : entries) calls = plus(calls, entry.count);
  return calls;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  shapes::Counts expected;
  try {
    expected = counts_in(bytes);
  } catch (const ParseError&) {
    return 0;
  }
  shapes::Traits typed{DataType::F16, RhsUse::Constant, false, true};
  typed.stack = 8;
  shapes::Counts runs{{{{7, 8, 9, 2}, {}}, 3}, {{{7, 8, 9, 2}, typed}, 5}};
  for (const auto& [call, count] : expected) runs[call] = 9;
  const shapes::EditableText before(bytes, "input");
  for (const auto& [call, count] : runs) {
    std::uint64_t& sum = expected[before.kept_of(call)];
    sum = plus(sum, count);
  }
  const shapes::EditableText recorded(before.with(runs), "recorded");
  fuzz::require(recorded.is_ready(), "a file that was recorded in can be changed in place");
  fuzz::require(counts_in(recorded.text()) == expected, "recording adds its counts, and no more");

  std::vector<shapes::Counted> entries;
  for (const auto& [call, count] : expected) entries.push_back(shapes::entry_of(call, count));
  fuzz::require(counts_in(shapes::record_text(entries)) == expected, "a record reads back");
  fuzz::require(calls_in(shapes::thinned(entries)) == calls_in(entries), "thinning loses no call");
  return 0;
}
