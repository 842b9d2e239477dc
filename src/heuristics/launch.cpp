#include "mlgo/launch.hpp"

#include <algorithm>
#include <utility>

#include "heuristics/fields.hpp"
#include "heuristics/names.hpp"

namespace mlgo {
namespace heuristics {
namespace {

// Each type of field has a way to be printed, to be read, and to say what it expects.

std::string print_value(Kernel kernel) { return std::string(kKernels[kernel]); }
std::string print_value(std::uint32_t number) { return std::to_string(number); }
std::string print_value(bool flag) { return flag ? "1" : "0"; }

template <std::size_t Count>
std::string print_value(const std::array<std::uint32_t, Count>& sizes) {
  std::string text = std::to_string(sizes[0]) + "x" + std::to_string(sizes[1]);
  if (Count == 3 && sizes.back() != 1) text += "x" + std::to_string(sizes.back());
  return text;
}

bool read_value(std::string_view text, Kernel& kernel) {
  const auto found = kKernels.find(text);
  if (found) kernel = *found;
  return found.has_value();
}

bool read_value(std::string_view text, std::uint32_t& number) {
  const auto found = to_integer(text);
  if (found) number = *found;
  return found.has_value();
}

bool read_value(std::string_view text, bool& flag) {
  flag = text == "1";
  return flag || text == "0";
}

template <std::size_t Count>
bool read_value(std::string_view text, std::array<std::uint32_t, Count>& sizes) {
  sizes.fill(1);
  for (std::size_t i = 0; i < Count; ++i) {
    const std::size_t cross = text.find_first_of("xX");
    if (!read_value(text.substr(0, cross), sizes[i])) return false;
    if (cross == text.npos) return i >= 1;
    text.remove_prefix(cross + 1);
  }
  return false;
}

std::string expected_value(Kernel) { return kKernels.describe(); }
std::string expected_value(std::uint32_t) { return "an integer from 0 to 2147483647"; }
std::string expected_value(bool) { return "0 or 1"; }

template <std::size_t Count>
std::string expected_value(const std::array<std::uint32_t, Count>&) {
  return Count == 2 ? "two sizes such as 192x256" : "two or three sizes such as 16x16 or 8x1x32";
}

/// Removes and returns the start of `text`, up to a space, a comma or `=`.
std::string_view take_atom(std::string_view& text) {
  std::size_t length = 0;
  while (length < text.size() && text[length] != ',' && text[length] != '=' &&
         trim_start(text.substr(length, 2)).data() == text.data() + length) {
    ++length;
  }
  const std::string_view atom = text.substr(0, length);
  text = trim_start(text.substr(length));
  return atom;
}

}  // namespace

void LaunchReader::read(std::string_view pairs) {
  while (!(pairs = trim_start(pairs)).empty()) {
    if (pairs.front() == ',') {
      pairs.remove_prefix(1);
      continue;
    }
    const std::string_view name = take_atom(pairs);
    if (pairs.substr(0, 1) != "=") {
      throw Error(ErrorCode::Parse,
                  "expected a launch parameter as name=value, saw " + quote(name));
    }
    pairs = trim_start(pairs.substr(1));
    assign(name, take_atom(pairs));
  }
}

void LaunchReader::assign(std::string_view name, std::string_view value) {
  const auto* field =
      std::find_if(std::begin(kLaunchFields), std::end(kLaunchFields),
                   [&](const LaunchField& known) { return equal_ignoring_case(known.name, name); });
  if (field == std::end(kLaunchFields)) {
    std::vector<std::string> names;
    for (const LaunchField& known : kLaunchFields) names.emplace_back(known.name);
    throw Error(ErrorCode::Parse,
                "expected a launch parameter (" + join(names, " or ") + "), saw " + quote(name));
  }
  if (std::exchange(is_set_[field - kLaunchFields], true)) {
    throw Error(ErrorCode::Parse, "the launch parameter " + quote(name) + " is given twice");
  }
  std::visit(
      [&](auto member) {
        if (read_value(value, launch_.*member)) return;
        throw Error(ErrorCode::Parse, "expected " + expected_value(launch_.*member) + " for " +
                                          quote(name) + ", saw " + quote(value));
      },
      field->member);
}

}  // namespace heuristics

bool operator==(const Launch& left, const Launch& right) {
  const auto agree = [&](auto member) { return left.*member == right.*member; };
  return std::all_of(std::begin(heuristics::kLaunchFields), std::end(heuristics::kLaunchFields),
                     [&](const auto& field) { return std::visit(agree, field.member); });
}

std::string to_string(Kernel kernel) { return heuristics::print_value(kernel); }

std::string to_string(const Launch& launch) {
  static constexpr Launch kUnset;
  std::vector<std::string> pairs;
  for (const auto& field : heuristics::kLaunchFields) {
    std::visit(
        [&](auto member) {
          const bool is_kernel = pairs.empty();
          if (!is_kernel && launch.*member == kUnset.*member) return;
          pairs.push_back(std::string(field.name) + "=" + heuristics::print_value(launch.*member));
        },
        field.member);
  }
  return join(pairs);
}

Launch parse_launch(std::string_view text) {
  heuristics::LaunchReader reader;
  reader.read(text);
  return reader.launch();
}

}  // namespace mlgo
