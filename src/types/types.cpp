#include "types/types.hpp"

#include <algorithm>

#include "base/refuse.hpp"
#include "base/text.hpp"

namespace mlgo {
namespace types {
namespace {

using Kind = Element::Kind;

struct Pair {
  const Element* a;
  const Element* b;
  std::string name;
};

bool go_together(const Element& a, const Element& b) {
  if (b.kind == Kind::Block) return a.type == ElementType::F32 || a.type == ElementType::F16;
  if (a.kind != b.kind || a.kind == Kind::Sum) return false;
  return &a == &b || a.kind == Kind::Byte || a.type == b.accumulator();
}

/// The pair whose trees serve this one if it has none. It may be the same pair.
DataType stand_in_for(const Element& a, const Element& b) {
  if (b.blocks)
    return data_type(ElementType::F32, a.type == ElementType::F32 ? b.stand_in : b.type);
  const bool is_last = a.stand_in == a.type && b.stand_in == b.type;
  return data_type(a.stand_in, is_last ? a.type : b.stand_in);
}

/// A DataType is a position in this list.
const std::vector<Pair>& pairs() {
  static const auto* const all = [] {
    auto* made = new std::vector<Pair>;
    for (const bool same : {true, false}) {
      for (const Element& a : elements()) {
        for (const Element& b : elements()) {
          if ((&a == &b) != same || !go_together(a, b)) continue;
          made->push_back({&a, &b, std::string(a.name) + (same ? "" : "_" + std::string(b.name))});
        }
      }
    }
    const Element& f32 = element(ElementType::F32);
    made->push_back({&f32, &f32, "f32_emulated"});
    return made;
  }();
  return *all;
}

const Pair& pair_of(DataType dtype) {
  const auto number = static_cast<std::size_t>(dtype);
  if (number >= pairs().size()) refuse("there is no data type " + std::to_string(number));
  return pairs()[number];
}

template <typename Matches>
std::optional<DataType> find_pair(Matches matches) {
  const auto found = std::find_if(pairs().begin(), pairs().end(), matches);
  if (found == pairs().end()) return std::nullopt;
  return static_cast<DataType>(found - pairs().begin());
}

std::string all_names(std::size_t count = pairs().size()) {
  std::vector<std::string> names;
  names.reserve(count);
  for (std::size_t i = 0; i < count; ++i) names.push_back(pairs()[i].name);
  return join(names, " or ");
}

bool can_hold(const Element& c, const Element& a) {
  return a.is_integer() ? c.is_integer() : &c == &a || c.type == a.accumulator();
}

}  // namespace

const std::vector<DataType>& data_types() {
  static const auto* const all = [] {
    auto* made = new std::vector<DataType>;
    for (std::size_t i = 0; i < pairs().size(); ++i) made->push_back(static_cast<DataType>(i));
    return made;
  }();
  return *all;
}

DataType emulated_f32() { return data_types().back(); }

Types types_of(DataType dtype, ElementType c) {
  const Pair& pair = pair_of(dtype);
  const Element& sum = element(pair.a->accumulator());
  const Element& wanted = c != ElementType::Default ? element(c) : sum.is_integer() ? sum : *pair.a;
  if (can_hold(wanted, *pair.a)) {
    Types types{dtype, pair.a, pair.b, &sum, &wanted, pair.b->blocks.has_value()};
    types.may_emulate = dtype == emulated_f32();
    return types;
  }
  std::vector<std::string> names;
  for (const Element& other : elements()) {
    if (can_hold(other, *pair.a)) names.push_back(other.printed_name());
  }
  refuse("with " + to_string(dtype) + ", C can be " + join(names, " or ") + ", not " +
         to_string(c));
}

const std::string& name_of(DataType dtype) { return pair_of(dtype).name; }

std::optional<DataType> find_data_type(std::string_view name) {
  return find_pair([&](const Pair& pair) { return equal_ignoring_case(name, pair.name); });
}

std::string describe_data_types() { return "a data type (" + all_names() + ")"; }

std::vector<DataType> stand_ins(DataType dtype) {
  std::vector<DataType> chain;
  while (chain.empty() || chain.back() != dtype) {
    chain.push_back(dtype);
    dtype = stand_in_for(*pair_of(dtype).a, *pair_of(dtype).b);
  }
  return chain;
}

std::uint32_t longest_exact_k(const Types& types, std::int32_t a_zero,
                              std::optional<std::int32_t> b_zero) {
  const auto farthest = [](const Element& type, std::int32_t zero) {
    return std::max(zero - type.lowest, type.highest - zero);
  };
  return INT32_MAX /
         (farthest(*types.a, a_zero) * farthest(*types.b, b_zero.value_or(types.b->lowest)));
}

}  // namespace types

DataType data_type(ElementType a, ElementType b) {
  const auto found = types::find_pair(
      [&](const types::Pair& pair) { return pair.a->type == a && pair.b->type == b; });
  if (found) return *found;
  refuse("A of " + to_string(a) + " cannot be multiplied by B of " + to_string(b) +
         ". The supported pairs, written A_B where the two differ, are " +
         types::all_names(static_cast<std::size_t>(types::emulated_f32())));
}

std::string to_string(DataType dtype) { return to_upper(types::name_of(dtype)); }

DataType parse_data_type(std::string_view text) {
  if (const auto found = types::find_data_type(trim(text))) return *found;
  throw Error(ErrorCode::Parse,
              "expected " + types::describe_data_types() + ", saw " + quote(text));
}

}  // namespace mlgo
