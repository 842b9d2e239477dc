#include "mlgo/heuristics.hpp"
#include "require.hpp"
#include "shapes/reader.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mlgo;
  shapes::Table table;
  try {
    table = shapes::parse({reinterpret_cast<const char*>(data), size}, "input");
  } catch (const ParseError&) {
    return 0;
  }
  const shapes::Table again = shapes::parse(table.to_csv(), "written");
  fuzz::require(again.entries().size() == table.entries().size(), "a rewrite keeps every shape");
  for (std::size_t i = 0; i < table.entries().size(); ++i) {
    const shapes::Counted& before = table.entries()[i];
    const shapes::Counted& after = again.entries()[i];
    fuzz::require(
        shapes::key_of(before.shape) == shapes::key_of(after.shape) && before.count == after.count,
        "a rewrite keeps the sizes and counts");
  }
  return 0;
}
