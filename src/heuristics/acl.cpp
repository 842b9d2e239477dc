#include "heuristics/acl.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <utility>

#include "base/text.hpp"

namespace mlgo::heuristics {
namespace {

constexpr std::size_t kAclMaxTrees = 100;
constexpr std::size_t kAclMaxNodes = 100'000;
constexpr std::size_t kAclMaxLevels = 1'000;

/// ACL has one set of trees: the plain set, or else the one for a changing RHS.
bool is_kept(const Document& document, const Tree& tree) {
  return tree.index.rhs == RhsUse::Constant ||
         !document.has_trees(tree.index.ip, tree.index.dtype, RhsUse::Constant);
}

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

bool has_only_acl_names(std::string_view names) {
  for (std::size_t at = 0; at < names.size(); ++at) {
    if ((at == 0 || names[at - 1] == ',') && !is_acl_name(names.substr(at))) return false;
  }
  return true;
}

bool is_among(std::uint32_t value, std::initializer_list<std::uint32_t> allowed) {
  return std::find(allowed.begin(), allowed.end(), value) != allowed.end();
}

std::optional<std::string> outside_acl_ranges(const Config& config) {
  const bool is_reshaped = config.family == GemmType::Reshaped;
  if (is_reshaped && !config.transpose_rhs && !is_among(config.m0, {2, 3, 4, 8})) {
    return "m0 must be 2, 3, 4 or 8 when transpose_rhs is 0";
  }
  if (config.m0 < (is_reshaped ? 2U : 1U) || config.m0 > 8) {
    return is_reshaped ? "m0 must be from 2 to 8" : "m0 must be from 1 to 8";
  }
  const bool is_native = config.family == GemmType::Native;
  for (const std::uint32_t side : {config.n0, config.k0}) {
    if (!is_among(side, {2, 3, 4, 8, 16}) && !(is_native && side == 1)) {
      return std::string("n0 and k0 must be ") + (is_native ? "1, " : "") + "2, 3, 4, 8 or 16";
    }
  }
  return std::nullopt;
}

void warn_of_ignored_family(const Tree& tree, std::vector<std::string>& warnings) {
  const GemmType ignored =
      tree.index.dtype == DataType::QASYMM8 ? GemmType::Reshaped : GemmType::Native;
  if (std::any_of(tree.leaves.begin(), tree.leaves.end(),
                  [&](const Choice& leaf) { return leaf.config.family == ignored; })) {
    warnings.push_back(to_string(tree.index) + " can answer " + to_string(ignored) +
                       ", which Arm Compute Library ignores for " + to_string(tree.index.dtype));
  }
}

void warn_of_ranges(const Tree& tree, std::vector<std::string>& warnings) {
  for (const Node& node : tree.nodes) {
    if (!node.is_leaf) continue;
    const Config& config = tree.leaves[node.leaf].config;
    auto reason = outside_acl_ranges(config);
    if (!reason) reason = defect_of(config, tree.index.dtype);
    if (reason) {
      warnings.push_back(describe_leaf(tree, node) +
                         " is outside Arm Compute Library's ranges: " + *reason);
    }
  }
}

}  // namespace

bool is_acl_name(std::string_view name) {
  return name.empty() || (!is_digit(name[0]) && name[0] != '.');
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
    if (!is_kept(document, original)) continue;
    Tree& tree = plain.trees.emplace_back(original);
    tree.index.rhs = RhsUse::Constant;
    if (!has_only_acl_names(tree.names)) tree.names = kUsualNames;
    for (Choice& leaf : tree.leaves) leaf.launch = {};
    for (Node& node : tree.nodes) {
      if (std::signbit(node.threshold)) drop_sign(node);
    }
  }
  if (const auto passed = acl_limits_passed(plain); !passed.empty()) {
    throw Error(ErrorCode::Unsupported,
                "Arm Compute Library cannot load these trees: " + join(passed, " and "));
  }
  return plain;
}

std::vector<std::string> plain_warnings(const Document& document) {
  std::vector<std::string> warnings;
  bool drops_launches = false;
  bool drops_trees = false;
  for (const Tree& tree : document.trees) {
    if (!is_kept(document, tree)) {
      drops_trees = true;
      continue;
    }
    drops_launches |= tree.has_launch_parameters();
    if (tree.index.type == HeuristicType::GemmType) {
      warn_of_ignored_family(tree, warnings);
    } else {
      warn_of_ranges(tree, warnings);
    }
  }
  std::vector<std::string> dropped;
  if (drops_launches) dropped.emplace_back("the launch parameters");
  if (drops_trees) dropped.emplace_back("the trees for a changing RHS");
  if (!document.metadata.empty()) dropped.emplace_back("what the file was trained on");
  if (!dropped.empty()) {
    warnings.insert(warnings.begin(), "the plain form leaves out " + join(dropped, " and "));
  }
  return warnings;
}

}  // namespace mlgo::heuristics
