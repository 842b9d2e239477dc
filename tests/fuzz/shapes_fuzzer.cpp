#include "base/arithmetic.hpp"
#include "mlgo/heuristics.hpp"
#include "require.hpp"
#include "shapes/editable_text.hpp"
#include "shapes/reader.hpp"

namespace {

using namespace mlgo;

shapes::Counts counts_in(std::string_view bytes) {
  const shapes::Loaded loaded = shapes::parse(bytes, "input");
  shapes::Counts counts;
  for (const shapes::Counted& entry : loaded.table.entries()) {
    counts[shapes::key_of(entry.shape)] = entry.count;
  }
  return counts;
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
  shapes::Counts runs{{{7, 8, 9, 2}, 3}};
  for (const auto& [shape, count] : expected) runs[shape] = 9;
  for (const auto& [shape, count] : runs) expected[shape] = plus(expected[shape], count);
  const shapes::EditableText recorded(shapes::EditableText(bytes, "input").with(runs), "recorded");
  fuzz::require(recorded.is_ready(), "a file that was recorded in can be changed in place");
  fuzz::require(counts_in(recorded.text()) == expected, "recording adds its counts, and no more");
  return 0;
}
