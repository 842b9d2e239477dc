#include "mlgo/error.hpp"
#include "mlgo/launch.hpp"
#include "require.hpp"

namespace {

template <typename Value>
void check_round_trip(Value (*parse)(std::string_view), std::string_view text) {
  Value value;
  try {
    value = parse(text);
  } catch (const mlgo::Error&) {
    return;
  }
  mlgo::fuzz::require(parse(to_string(value)) == value, "what is printed reads back the same");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  check_round_trip(mlgo::parse_config, text);
  check_round_trip(mlgo::parse_launch, text);
  return 0;
}
