#include "shapes/traits.hpp"

#include <algorithm>
#include <array>

#include "base/refuse.hpp"
#include "base/text.hpp"
#include "types/types.hpp"

namespace mlgo::shapes {
namespace {

constexpr std::array<std::string_view, 5> kPrecisionNames{"default", "full", "reduced", "half",
                                                          "emulated"};

void add_word(std::string& text, const std::string& word) {
  if (!text.empty() && !word.empty()) text += ' ';
  text += word;
}

std::uint32_t positive_number(std::string_view option, std::string_view value) {
  const std::uint32_t number = to_integer(value).value_or(0);
  if (number == 0) refuse("expected a whole number from 1 in " + quote(option));
  return number;
}

void read_option(std::string_view option, Traits& traits) {
  const std::size_t equals = std::min(option.find('='), option.size());
  const std::string_view name = option.substr(0, equals);
  const std::string_view value = option.substr(std::min(equals + 1, option.size()));
  const auto* precision = std::find(kPrecisionNames.begin(), kPrecisionNames.end(), value);
  if (option == "c_transposed") {
    traits.c_transposed = true;
  } else if (name == "c") {
    traits.c_type = parse_element_type(value);
  } else if (name == "precision" && precision != kPrecisionNames.end()) {
    traits.precision = static_cast<Precision>(precision - kPrecisionNames.begin());
  } else if (name == "packed_for") {
    traits.packed_for = parse_data_type(value);
  } else if (name == "b_matrices") {
    traits.b_matrices = positive_number(option, value);
  } else if (name == "stack") {
    traits.stack = positive_number(option, value);
  } else if (name == "group") {
    traits.group_size = positive_number(option, value);
  } else if (name == "scales") {
    traits.scale_type = parse_element_type(value);
  } else if (option == "zero_points") {
    traits.has_zero_points = true;
  } else {
    refuse(
        "expected c_transposed, c=TYPE, precision=full|reduced|half|emulated, packed_for=DTYPE, "
        "b_matrices=N, stack=N, group=N, scales=TYPE or zero_points, saw " +
        quote(option));
  }
}

}  // namespace

std::string transpose_text(const Traits& traits) {
  return {traits.a_transposed ? 'T' : 'N', traits.b_transposed ? 'T' : 'N'};
}

void read_transpose(std::string_view text, Traits& traits) {
  const std::string letters = to_lower(text);
  if (letters.size() != 2 || letters.find_first_not_of("nt") != std::string::npos) {
    refuse("expected NN, NT, TN or TT, saw " + quote(text));
  }
  traits.a_transposed = letters[0] == 't';
  traits.b_transposed = letters[1] == 't';
}

std::string options_text(const Traits& traits) {
  std::string text;
  const auto add_type = [&](const char* name, ElementType type) {
    if (type != ElementType::Default) add_word(text, name + std::string(types::element(type).name));
  };
  const auto add_number = [&](const char* name, std::uint32_t number) {
    if (number != 0) add_word(text, name + std::to_string(number));
  };
  if (traits.c_transposed) add_word(text, "c_transposed");
  add_type("c=", traits.c_type);
  if (traits.precision != Precision::Default) {
    add_word(text, "precision=" +
                       std::string(kPrecisionNames.at(static_cast<std::size_t>(traits.precision))));
  }
  if (traits.packed_for) add_word(text, "packed_for=" + types::name_of(*traits.packed_for));
  add_number("b_matrices=", traits.b_matrices);
  add_number("stack=", traits.stack);
  add_number("group=", traits.group_size);
  add_type("scales=", traits.scale_type);
  if (traits.has_zero_points) add_word(text, "zero_points");
  return text;
}

void read_options(std::string_view text, Traits& traits) {
  const std::string options = to_lower(text);
  for (std::string_view rest = trim(options); !rest.empty();) {
    const std::size_t end =
        std::min({rest.find_first_of(" \t\r\n"), rest.find(kNonBreakingSpace), rest.size()});
    read_option(rest.substr(0, end), traits);
    rest = trim_start(rest.substr(end));
  }
}

std::string name_of(const Traits& traits) {
  std::string text;
  if (traits.dtype) add_word(text, types::name_of(*traits.dtype));
  if (traits.rhs) add_word(text, to_string(*traits.rhs));
  if (traits.a_transposed || traits.b_transposed) add_word(text, transpose_text(traits));
  add_word(text, options_text(traits));
  return text;
}

}  // namespace mlgo::shapes
