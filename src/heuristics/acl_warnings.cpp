#include <algorithm>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>

#include "base/text.hpp"
#include "heuristics/acl.hpp"
#include "heuristics/mali.hpp"

namespace mlgo::heuristics {
namespace {

using Warnings = std::vector<std::string>;
using KeptTrees = std::vector<const Tree*>;

void warn_of_omissions(const Document& document, const KeptTrees& kept, Warnings& warnings) {
  std::set<std::string> foreign_types;
  bool drops_second_set = false;
  for (const Tree& tree : document.trees) {
    if (!is_acl_type(tree.index.dtype)) {
      foreign_types.insert(to_string(tree.index.dtype));
    } else if (!is_in_plain_form(document, tree)) {
      drops_second_set = true;
    }
  }
  std::vector<std::string> dropped;
  if (std::any_of(kept.begin(), kept.end(),
                  [](const Tree* tree) { return tree->has_launch_parameters(); })) {
    dropped.emplace_back("the launch parameters");
  }
  if (drops_second_set) dropped.emplace_back("the trees for a changing RHS");
  if (!document.metadata.empty()) dropped.emplace_back("what the file was trained on");
  if (!dropped.empty()) warnings.push_back("the plain form leaves out " + join(dropped, " and "));
  if (!foreign_types.empty()) {
    warnings.push_back("the plain form leaves out the trees for " +
                       join({foreign_types.begin(), foreign_types.end()}, " and ") +
                       ", which Arm Compute Library lacks" +
                       (kept.empty() ? ". No tree is left" : ""));
  }
}

/// ACL asks for one exact name, and falls back to no other.
std::optional<std::string> why_acl_passes_over(const std::string& ip) {
  if (family_of_mali_model(ip) || ip == "midgard") return std::nullopt;
  if (ip == "t600" || ip == "t700" || ip == "t800") {
    return "asks for 'midgard', not " + quote(ip) + ", on a model such as the T760 or T860";
  }
  if (ip == "bifrost" || ip == "valhall" || ip == "fifthgen") {
    return "asks for " + quote(ip) + " only on a Mali whose model it does not know";
  }
  return "never asks for the IP " + quote(ip);
}

void warn_of_ips(const KeptTrees& kept, Warnings& warnings) {
  std::set<std::string_view> seen;
  for (const Tree* tree : kept) {
    if (!seen.insert(tree->index.ip).second) continue;
    if (const auto reason = why_acl_passes_over(tree->index.ip)) {
      warnings.push_back(
          "Arm Compute Library " + *reason +
          ". For it to use those trees, give them its name for the GPU, such as 'g76'");
    }
  }
}

void warn_of_ignored_families(const KeptTrees& kept, Warnings& warnings) {
  for (const Tree* tree : kept) {
    const Index& index = tree->index;
    const GemmType ignored =
        index.dtype == DataType::QASYMM8 ? GemmType::Reshaped : GemmType::Native;
    if (index.type == HeuristicType::GemmType &&
        std::any_of(tree->leaves.begin(), tree->leaves.end(),
                    [&](const Choice& leaf) { return leaf.config.family == ignored; })) {
      warnings.push_back(to_string(index) + " can answer " + to_string(ignored) +
                         ", which Arm Compute Library ignores for " + to_string(index.dtype));
    }
  }
}

bool is_among(std::uint32_t value, std::initializer_list<std::uint32_t> allowed) {
  return std::find(allowed.begin(), allowed.end(), value) != allowed.end();
}

std::optional<std::string> outside_acl_ranges(const Config& config, DataType dtype) {
  if (dtype == DataType::QASYMM8 && config.family == GemmType::ReshapedOnlyRhs &&
      !config.transpose_rhs) {
    return "transpose_rhs must be 1 for QASYMM8, or its configure() fails";
  }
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
  return defect_of(config, dtype);
}

/// One warning for each reason, as a trained file can have hundreds of such leaves.
void warn_of_ranges(const KeptTrees& kept, Warnings& warnings) {
  struct Leaves {
    std::string first;
    std::size_t count = 0;
  };
  std::map<std::string, Leaves> by_reason;
  for (const Tree* tree : kept) {
    if (tree->index.type == HeuristicType::GemmType) continue;
    for (const Node& node : tree->nodes) {
      if (!node.is_leaf) continue;
      const auto reason = outside_acl_ranges(tree->leaves[node.leaf].config, tree->index.dtype);
      if (!reason) continue;
      Leaves& leaves = by_reason[*reason];
      if (++leaves.count == 1) leaves.first = describe_leaf(*tree, node);
    }
  }
  for (const auto& [reason, leaves] : by_reason) {
    std::string warning = leaves.count == 1 ? leaves.first + " is"
                                            : std::to_string(leaves.count) + " leaves, such as " +
                                                  leaves.first + " are";
    warning += " outside Arm Compute Library's ranges: ";
    warnings.push_back(warning + reason);
  }
}

}  // namespace

std::vector<std::string> plain_warnings(const Document& document) {
  KeptTrees kept;
  for (const Tree& tree : document.trees) {
    if (is_in_plain_form(document, tree)) kept.push_back(&tree);
  }
  Warnings warnings;
  warn_of_omissions(document, kept, warnings);
  if (document.scope)
    warnings.emplace_back("the scope is left out, so the trees answer for every shape");
  if (!document.earlier.empty()) warnings.emplace_back("the earlier trees are left out");
  if (std::any_of(kept.begin(), kept.end(),
                  [](const Tree* tree) { return tree->tests_alignment(); })) {
    warnings.emplace_back("tests of alignment are left out, so every size counts as aligned");
  }
  warn_of_ips(kept, warnings);
  warn_of_ignored_families(kept, warnings);
  warn_of_ranges(kept, warnings);
  return warnings;
}

}  // namespace mlgo::heuristics
