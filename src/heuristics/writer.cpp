#include "heuristics/writer.hpp"

#include <algorithm>
#include <initializer_list>

#include "heuristics/fields.hpp"
#include "heuristics/names.hpp"
#include "types/types.hpp"

namespace mlgo::heuristics {
namespace {

/// Appends the tokens that are not empty as one line.
void put_line(std::string& text, std::initializer_list<std::string_view> tokens) {
  std::string_view separator;
  for (const std::string_view token : tokens) {
    if (token.empty()) continue;
    text.append(separator).append(token);
    separator = ", ";
  }
  text += '\n';
}

std::string in_double_quotes(std::string_view free_text) {
  std::string escaped;
  for (const char c : free_text) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return '"' + printable(escaped) + '"';
}

std::string key_token(const std::string& key) {
  const bool is_plain = !key.empty() && std::all_of(key.begin(), key.end(), [](char c) {
    return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.';
  });
  return is_plain ? key : in_double_quotes(key);
}

std::string threshold_token(float threshold) {
  const std::string digits = decimal(threshold);
  return digits.find('.') == digits.npos ? digits + ".0" : digits;
}

std::string config_token(const Config& config) {
  std::string list;
  for (const ConfigField& field : kConfigFields) {
    if (!field.belongs_to(config.family)) continue;
    list.append(list.empty() ? "[" : ",").append(std::to_string(field.get(config)));
  }
  return list + "]";
}

bool needs_extension(const Document& document) {
  const auto is_extended = [](const Tree& tree) {
    return tree.index.rhs == RhsUse::Changing || tree.has_launch_parameters();
  };
  return !document.metadata.empty() ||
         std::any_of(document.trees.begin(), document.trees.end(), is_extended);
}

/// The oldest version that has all that the document uses, so that the most readers take it.
std::uint32_t version_of(const Document& document) {
  const auto tests_alignment = [](const Tree& tree) { return tree.tests_alignment(); };
  if (std::any_of(document.trees.begin(), document.trees.end(), tests_alignment)) return 4;
  if (document.scope || !document.earlier.empty()) return 3;
  constexpr int kKernelsInVersion1 = 6;
  const auto is_newer = [](const Tree& tree) {
    return tree.index.dtype > DataType::QASYMM8 ||
           std::any_of(tree.leaves.begin(), tree.leaves.end(), [](const Choice& leaf) {
             return static_cast<int>(leaf.launch.kernel) >= kKernelsInVersion1;
           });
  };
  if (std::any_of(document.trees.begin(), document.trees.end(), is_newer)) return 2;
  return needs_extension(document) ? 1 : 0;
}

void put_header(std::string& text, const Document& document) {
  const auto [first, second, third] = document.gemm_version;
  text += "<header>\n";
  // First, so that an older reader meets it before anything that it does not know.
  if (const std::uint32_t version = version_of(document))
    put_line(text, {"mlgo-version", std::to_string(version)});
  text += "gemm-version, [" + std::to_string(first) + "," + std::to_string(second) + "," +
          std::to_string(third) + "]\n";
  put_line(text, {"ip-type", kIsForGpu[document.is_for_gpu]});
  text += "</header>\n";

  if (document.metadata.empty()) return;
  text += "<trained-on>\n";
  for (const auto& [key, value] : document.metadata) {
    put_line(text, {key_token(key), in_double_quotes(value)});
  }
  text += "</trained-on>\n";
}

void put_scope(std::string& text, const Scope& scope) {
  text += "<scope>\n";
  for (const ScopeRow& row : scope.rows) {
    std::string ranges;
    for (const auto& [least, most] : row.ranges) {
      ranges.append(ranges.empty() ? "[" : ", [");
      ranges.append(std::to_string(least)).append(",").append(std::to_string(most)).append("]");
    }
    put_line(text, {types::name_of(row.dtype), kRhsUses[row.rhs], ranges,
                    kTreesAnswer[row.trees_answer]});
  }
  text += "</scope>\n";
}

void put_row(std::string& text, const Tree& tree) {
  const Index& index = tree.index;
  put_line(text, {std::to_string(tree.id), index.ip, std::to_string(tree.cores),
                  types::name_of(index.dtype), kFavoursMemory[tree.favours_memory],
                  kIsDynamic[tree.is_dynamic], kHeuristicTypes[index.type], "[" + tree.names + "]",
                  index.rhs == RhsUse::Changing ? "rhs=changing" : ""});
}

void put_node(std::string& text, const Tree& tree, const Node& node) {
  const std::string id = std::to_string(node.id);
  if (!node.is_leaf) {
    put_line(text, {"b", id, "var", kFeatures[node.feature], kComparisons[node.comparison], "num",
                    threshold_token(node.threshold), std::to_string(tree.nodes[node.if_true].id),
                    std::to_string(tree.nodes[node.if_false].id)});
    return;
  }
  const auto& [config, launch] = tree.leaves[node.leaf];
  const std::string_view type = kHeuristicTypes[tree.index.type];
  if (tree.index.type == HeuristicType::GemmType) {
    put_line(text, {"l", id, type, kGemmTypes[config.family]});
  } else {
    put_line(text,
             {"l", id, type, config_token(config), launch == Launch{} ? "" : to_string(launch)});
  }
}

}  // namespace

std::string write_document(const Document& document) {
  std::string text;
  put_header(text, document);
  if (document.scope) put_scope(text, *document.scope);
  text += "<heuristics-table>\n";
  for (const Tree& tree : document.trees) put_row(text, tree);
  text += "</heuristics-table>\n";
  for (const Tree& tree : document.trees) {
    text += "<heuristic, " + std::to_string(tree.id) + ">\n";
    for (const Node& node : tree.nodes) put_node(text, tree, node);
    text += "</heuristic>\n";
  }
  for (const Heuristics& layer : document.earlier) text += "<earlier>\n" + layer.text();
  if (text.size() > kMaxFileBytes) {
    throw Error(ErrorCode::Unsupported, "the written file would be over the limit of 64 MiB");
  }
  return text;
}

}  // namespace mlgo::heuristics
