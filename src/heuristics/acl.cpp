#include "heuristics/acl.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/text.hpp"

namespace mlgo::heuristics {
namespace {

constexpr std::size_t kAclMaxTrees = 100;
constexpr std::size_t kAclMaxNodes = 100'000;
constexpr std::size_t kAclMaxLevels = 1'000;

float float_with_bits(std::uint32_t bits) {
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

/// ACL has no minus sign. No feature is negative, so a test with none gives the same answers.
void drop_sign(Node& node) {
  const float threshold = std::exchange(node.threshold, 0.0F);
  if (threshold == 0) return;
  if (node.comparison == Comparison::Greater || node.comparison == Comparison::GreaterEqual) {
    node.comparison = Comparison::GreaterEqual;
    return;
  }
  // The rest hold below some bound, which is above 0 only for `==` and its tolerance.
  // Positive floats are ordered as their bits are.
  std::uint32_t low = 0;
  std::uint32_t high = 0x3F800000;  // 1.0
  while (low < high) {
    const std::uint32_t middle = low + (high - low) / 2;
    if (holds(float_with_bits(middle), node.comparison, threshold)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  node.comparison = Comparison::Less;
  node.threshold = float_with_bits(low);
}

/// ACL cannot test alignment, so every shape goes the way of the best aligned.
void assume_alignment(Node& node) {
  constexpr float kGreatestAlignment = 1U << 30;
  const bool outcome = holds(kGreatestAlignment, node.comparison, node.threshold);
  node.feature = Feature::M;
  node.comparison = outcome ? Comparison::GreaterEqual : Comparison::Less;
  node.threshold = 0;
}

bool has_only_acl_names(std::string_view names) {
  for (std::size_t at = 0; at < names.size(); ++at) {
    if ((at == 0 || names[at - 1] == ',') && !is_acl_name(names.substr(at))) return false;
  }
  return true;
}

}  // namespace

bool is_acl_name(std::string_view name) {
  return name.empty() || (!is_digit(name[0]) && name[0] != '.');
}

bool is_acl_type(DataType dtype) { return dtype <= DataType::QASYMM8; }

bool is_in_plain_form(const Document& document, const Tree& tree) {
  const Index& index = tree.index;
  // ACL has one set of trees: the plain set, or else the one for a changing RHS.
  return is_acl_type(index.dtype) && (index.rhs == RhsUse::Constant ||
                                      !document.has_trees(index.ip, index.dtype, RhsUse::Constant));
}

std::vector<std::string> acl_limits_passed(const Document& document) {
  std::vector<std::string> passed;
  const auto report_first = [&](auto passes, const char* limit) {
    const auto tree = std::find_if(document.trees.begin(), document.trees.end(), passes);
    if (tree != document.trees.end()) passed.push_back("tree " + std::to_string(tree->id) + limit);
  };
  if (document.trees.size() > kAclMaxTrees) passed.emplace_back("more than 100 trees");
  report_first([](const Tree& tree) { return tree.nodes.size() > kAclMaxNodes; },
               " has more than 100,000 nodes");
  report_first([](const Tree& tree) { return tree.levels > kAclMaxLevels; },
               " has more than 1,000 levels");
  report_first([](const Tree& tree) { return !is_acl_name(tree.index.ip); },
               " has an IP name that starts with a digit or a dot");
  return passed;
}

Document to_plain(const Document& document) {
  Document plain{document.gemm_version, document.is_for_gpu};
  for (const Tree& original : document.trees) {
    if (!is_in_plain_form(document, original)) continue;
    Tree& tree = plain.trees.emplace_back(original);
    tree.index.rhs = RhsUse::Constant;
    if (!has_only_acl_names(tree.names)) tree.names = kUsualNames;
    for (Choice& leaf : tree.leaves) leaf.launch = {};
    for (Node& node : tree.nodes) {
      if (is_alignment(node.feature)) assume_alignment(node);
      if (std::signbit(node.threshold)) drop_sign(node);
    }
  }
  if (const auto passed = acl_limits_passed(plain); !passed.empty()) {
    throw Error(ErrorCode::Unsupported,
                "Arm Compute Library cannot load these trees: " + join(passed, " and "));
  }
  return plain;
}

}  // namespace mlgo::heuristics
