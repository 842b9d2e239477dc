#include "types/element.hpp"

#include <limits>
#include <string>

#include "base/refuse.hpp"
#include "base/text.hpp"
#include "types/conversions.hpp"

namespace mlgo {
namespace types {
namespace {

using Type = ElementType;

template <int FractionBits>
Element float16(Type type, std::string_view name, Type stand_in) {
  using Format = Float16<FractionBits>;
  Element made{type, name,         Element::Kind::Float, stand_in,
               2,    Format::read, Format::write,        FractionBits + 1};
  made.relative_error = std::ldexp(1, -made.digits);
  made.absolute_error = std::ldexp(1, -Format::kBias - FractionBits);
  return made;
}

template <typename Stored>
Element integer(Type type, std::string_view name, Type stand_in) {
  using Limits = std::numeric_limits<Stored>;
  return {type,
          name,
          sizeof(Stored) == 1 ? Element::Kind::Byte : Element::Kind::Sum,
          stand_in,
          sizeof(Stored),
          read_as<Stored>,
          write_as<Stored>,
          8 * sizeof(Stored),
          Limits::min(),
          Limits::max()};
}

Element blocks(Type type, std::string_view name, Type stand_in,
               std::optional<BlockFormat> format = {}) {
  Element made{type, name, Element::Kind::Block, stand_in, 1};
  made.blocks = format ? *format : gguf_format(type);
  return made;
}

}  // namespace

std::string Element::printed_name() const { return to_upper(name); }

const std::vector<Element>& elements() {
  // Never freed: other threads may still multiply while the process exits. Types that A can hold
  // come in the order of DataType's enumerators.
  static const auto* const all = new std::vector<Element>{
      {Type::F32, "f32", Element::Kind::Float, Type::F32, 4, read_as<float>, write_as<float>, 24},
      float16<10>(Type::F16, "f16", Type::F16),
      integer<std::uint8_t>(Type::QASYMM8, "qasymm8", Type::QASYMM8),
      integer<std::int32_t>(Type::INT32, "int32", Type::INT32),
      float16<7>(Type::BF16, "bf16", Type::F16),
      integer<std::int8_t>(Type::QASYMM8_SIGNED, "qasymm8_signed", Type::QASYMM8),
      blocks(Type::Q4_0, "q4_0", Type::Q4_0),
      blocks(Type::Q4_1, "q4_1", Type::Q4_0),
      blocks(Type::Q5_0, "q5_0", Type::Q4_K),
      blocks(Type::Q5_1, "q5_1", Type::Q4_K),
      blocks(Type::Q8_0, "q8_0", Type::Q4_0),
      blocks(Type::Q2_K, "q2_k", Type::Q4_K),
      blocks(Type::Q3_K, "q3_k", Type::Q4_K),
      blocks(Type::Q4_K, "q4_k", Type::Q4_0),
      blocks(Type::Q5_K, "q5_k", Type::Q4_K),
      blocks(Type::Q6_K, "q6_k", Type::Q8_0),
      blocks(Type::IQ4_NL, "iq4_nl", Type::Q4_K),
      blocks(Type::IQ4_XS, "iq4_xs", Type::Q4_K),
      blocks(Type::MXFP4, "mxfp4", Type::Q4_K),
      blocks(Type::NBITS4, "nbits4", Type::Q4_0, nbits_format(4, 32, 4, true)),
      blocks(Type::NBITS8, "nbits8", Type::Q8_0, nbits_format(8, 32, 4, true)),
  };
  return *all;
}

const Element& element(ElementType type) {
  for (const Element& known : elements()) {
    if (known.type == type) return known;
  }
  refuse("there is no element type " + std::to_string(static_cast<int>(type)));
}

}  // namespace types

std::string to_string(ElementType type) {
  return type == ElementType::Default ? "Default" : types::element(type).printed_name();
}

ElementType parse_element_type(std::string_view text) {
  std::vector<std::string> names;
  for (const types::Element& known : types::elements()) {
    if (equal_ignoring_case(trim(text), known.name)) return known.type;
    names.emplace_back(known.name);
  }
  throw Error(ErrorCode::Parse,
              "expected an element type (" + join(names, " or ") + "), saw " + quote(text));
}

}  // namespace mlgo
