#include "measurements/combine.hpp"
#include "measurements/format.hpp"
#include "mlgo/heuristics.hpp"
#include "require.hpp"

namespace {

using namespace mlgo::measurements;

std::string text_of(const File& file) {
  std::string text;
  for (const Section& section : file.sections) {
    text += to_line(section.run);
    for (const Row& row : section.rows) text += to_line(row);
  }
  return text;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  File file;
  try {
    file = parse({reinterpret_cast<const char*>(data), size}, "input");
  } catch (const mlgo::ParseError&) {
    return 0;
  }
  const std::string written = text_of(file);
  mlgo::fuzz::require(text_of(parse(written, "written")) == written,
                      "what is written reads back the same");
  for (const DeviceResults& device : combine({file}).devices) {
    for (const Row& row : device.timings)
      mlgo::fuzz::require(row.time_us > 0, "times are positive");
  }
  return 0;
}
