#include "selection/chain.hpp"

#include <algorithm>
#include <utility>

#include "heuristics/names.hpp"

namespace mlgo::selection {
namespace {

/// The names to look under, best first, each with what it means.
std::vector<std::pair<std::string, std::string>> names_of(const Identity& identity) {
  std::vector<std::pair<std::string, std::string>> names;
  if (identity.ip != kDefaultIp) {
    names.emplace_back(identity.ip, "the IP " + printable(identity.ip));
  }
  if (identity.family != identity.ip && identity.family != kDefaultIp) {
    names.emplace_back(identity.family, "the family " + printable(identity.family));
  }
  names.emplace_back(kDefaultIp, identity.is_gpu ? "any GPU" : "any CPU");
  return names;
}

bool has_trees(const TreeFile& file, std::string_view ip, DataType dtype, RhsUse rhs) {
  const std::vector<Index>& indexes = file.outline().indexes;
  return std::any_of(indexes.begin(), indexes.end(), [&](const Index& index) {
    return index.ip == ip && index.dtype == dtype && index.rhs == rhs;
  });
}

}  // namespace

bool is_meant_for(const Identity& identity, const TreeFile& file, std::string_view ip) {
  if (ip == kDefaultIp) return file.outline().is_for_gpu == identity.is_gpu;
  return ip == identity.ip || ip == identity.family;
}

Chain::Chain(const Identity& identity, DataType dtype, RhsUse rhs, const TreeFile* users,
             const TreeFiles& shipped)
    : dtype_(dtype), rhs_(rhs) {
  if (users) add({users}, true, identity);
  std::vector<const TreeFile*> files;
  for (const TreeFile& file : shipped) files.push_back(&file);
  add(files, false, identity);
}

void Chain::add(const std::vector<const TreeFile*>& files, bool are_users,
                const Identity& identity) {
  for (const auto& [ip, meaning] : names_of(identity)) {
    const std::size_t before = sources_.size();
    std::string lack = to_string(dtype_) + " trees for " + meaning;
    for (const TreeFile* file : files) {
      if (!is_meant_for(identity, *file, ip)) continue;
      if (has_trees(*file, ip, dtype_, rhs_) || has_trees(*file, ip, dtype_, RhsUse::Constant)) {
        sources_.push_back({file, ip, are_users, file->name() + ", trees for " + meaning});
      } else if (has_trees(*file, ip, dtype_, RhsUse::Changing)) {
        lack = to_string(dtype_) + " trees for " + meaning + " with a constant RHS";
      }
    }
    if (sources_.size() > before) continue;
    const std::string who = are_users ? files.front()->name() + " has no " : "no shipped file has ";
    sources_.push_back({nullptr, ip, are_users, who + lack});
  }
}

template <typename Lookup>
std::optional<Found> Chain::search_from(std::size_t at, Lookup lookup) const {
  for (; at < sources_.size(); ++at) {
    const Source& source = sources_[at];
    if (!source.file) continue;
    if (const auto* tree = lookup(source.file->document(), Query{source.ip, dtype_, {}, rhs_})) {
      return Found{tree, at};
    }
  }
  return std::nullopt;
}

std::optional<Found> Chain::family_tree(std::size_t at) const {
  return search_from(at, [](const heuristics::Document& document, const Query& query) {
    return document.first_tree(query);
  });
}

std::optional<Found> Chain::config_tree(std::size_t at, GemmType family) const {
  return search_from(at, [&](const heuristics::Document& document, const Query& query) {
    return document.serving(heuristics::config_type_of(family), query);
  });
}

}  // namespace mlgo::selection
