#include "mlgo/heuristics.hpp"
#include "require.hpp"

namespace mlgo::fuzz {
namespace {

constexpr Shape kShapes[] = {{0, 0, 0, 0}, {1, 768, 768}, {17, 3, 9, 4}, {~0U, 1, ~0U, ~0U}};

void check_canonical_form(const Heuristics& trees) {
  const std::string text = trees.text();
  const Heuristics again = Heuristics::parse(text);
  require(again.text() == text, "the canonical form is stable");
  require(again.metadata() == trees.metadata(), "metadata survives");
  for (const Index& index : trees.indexes()) {
    require(again.leaves(index) == trees.leaves(index), "leaves survive");
    for (const Shape& shape : kShapes) {
      const Query query{index.ip, index.dtype, shape, index.rhs};
      require(again.choose(query) == trees.choose(query), "answers survive");
      require(!trees.choose(query) || !trees.explain(query).empty(), "an answer has a path");
    }
  }
}

void check_plain_form(const Heuristics& trees) {
  std::string text;
  try {
    trees.acl_warnings();
    text = trees.text(Dialect::Acl);
  } catch (const Error& error) {
    require(error.code() == ErrorCode::Unsupported, "only ACL's limits stop the plain form");
    return;
  }
  const Heuristics plain = Heuristics::parse(text);
  require(plain.acl_obstacles().empty(), "ACL loads the plain form");
  // The plain form leaves out earlier layers.
  const std::string whole = trees.text();
  const Heuristics newest = Heuristics::parse(whole.substr(0, whole.find("\n<earlier>\n")));
  for (const Index& index : newest.indexes()) {
    if (index.dtype > DataType::QASYMM8) continue;  // ACL lacks the later types.
    for (const Shape& shape : kShapes) {
      const Query query{index.ip, index.dtype, shape};
      const auto choice = newest.choose(query);
      require(!choice || plain.choose(query) == Choice{choice->config}, "configs survive");
    }
  }
}

}  // namespace
}  // namespace mlgo::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  mlgo::Heuristics trees;
  try {
    trees = mlgo::Heuristics::parse({reinterpret_cast<const char*>(data), size});
  } catch (const mlgo::ParseError& error) {
    mlgo::fuzz::require(error.line() >= 1 && error.line() <= size + 1, "the line is in the file");
    return 0;
  }
  mlgo::fuzz::check_canonical_form(trees);
  mlgo::fuzz::check_plain_form(trees);
  return 0;
}
