#include "selection/chain.hpp"

#include <algorithm>
#include <utility>

#include "heuristics/names.hpp"
#include "types/types.hpp"

namespace mlgo::selection {
namespace {

/// The names to look under, best first, each with what it means.
std::vector<std::pair<std::string, std::string>> names_of(const Identity& identity) {
  std::vector<std::pair<std::string, std::string>> names;
  const auto add = [&](const std::string& name, const char* meaning) {
    const auto is_same = [&](const auto& known) { return known.first == name; };
    if (!name.empty() && name != kDefaultIp && std::none_of(names.begin(), names.end(), is_same))
      names.emplace_back(name, meaning + printable(name));
  };
  add(identity.ip, "the IP ");
  for (const std::string& name : identity.former_names) add(name, "the former name ");
  add(identity.family, "the family ");
  add(kind_of(identity), "the kind ");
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
  const auto& former = identity.former_names;
  return ip == identity.ip || ip == identity.family || ip == kind_of(identity) ||
         std::find(former.begin(), former.end(), ip) != former.end();
}

std::vector<std::string> ips_to_ask(const Identity& identity, const TreeFile& file) {
  std::vector<std::string> ips;
  for (const auto& [ip, meaning] : names_of(identity)) {
    if (is_meant_for(identity, file, ip)) ips.push_back(ip);
  }
  return ips;
}

Chain::Chain(const Identity& identity, DataType dtype, RhsUse rhs, const Files& files,
             const std::optional<Shape>& shape)
    : dtypes_(types::stand_ins(dtype)), rhs_(rhs) {
  std::vector<const TreeFile*> shipped;
  for (const TreeFile& file : files.shipped) shipped.push_back(&file);
  add(shipped, Owner::Shipped, identity);

  // The user's trees for another type do not displace shipped ones for a closer type.
  std::vector<Source> of_shipped = std::exchange(sources_, {});
  const auto first = std::find_if(of_shipped.begin(), of_shipped.end(),
                                  [](const Source& source) { return source.file; });
  if (first != of_shipped.end())
    dtypes_.erase(std::find(dtypes_.begin(), dtypes_.end(), first->dtype) + 1, dtypes_.end());
  for (const Owner owner : {Owner::User, Owner::Installed}) {
    for (const TreeFile& layer : owner == Owner::User ? files.users : files.installed) {
      if (layer.scope() != nullptr) {
        add_scoped(layer, owner, identity, shape);
      } else {
        add({&layer}, owner, identity);
      }
    }
  }
  sources_.insert(sources_.end(), of_shipped.begin(), of_shipped.end());
}

// Such trees were checked for one type and use of the RHS, so they stand in for no other.
void Chain::add_scoped(const TreeFile& file, Owner owner, const Identity& identity,
                       const std::optional<Shape>& shape) {
  const DataType dtype = dtypes_.front();
  const heuristics::Scope& scope = *file.scope();
  for (const auto& [ip, meaning] : names_of(identity)) {
    if (!is_meant_for(identity, file, ip) || !has_trees(file, ip, dtype, rhs_)) continue;
    Source source{&file, ip, owner, file.name() + ", trees for " + meaning, dtype, true};
    const heuristics::ScopeRow* row = shape ? scope.row_for({ip, dtype, *shape, rhs_}) : nullptr;
    if (shape && (row == nullptr || !row->trees_answer)) {
      source.file = nullptr;
      source.description += row == nullptr ? ": the shape is far from those where they won"
                                           : ": they were no faster on this shape";
    }
    sources_.push_back(std::move(source));
    return;
  }
  sources_.push_back({nullptr, identity.ip, owner,
                      file.name() + " has not learned " + to_string(dtype) + " with a " +
                          to_string(rhs_) + " RHS for " + printable(identity.ip),
                      dtype, true});
}

void Chain::add(const std::vector<const TreeFile*>& files, Owner owner, const Identity& identity) {
  for (const auto& [ip, meaning] : names_of(identity)) {
    const std::size_t before = sources_.size();
    std::string lack = to_string(dtypes_.front()) + " trees for " + meaning;
    for (const TreeFile* file : files) {
      if (!is_meant_for(identity, *file, ip)) continue;
      if (const auto dtype = first_served(*file, ip)) {
        const std::string whose = *dtype == dtypes_.front() ? "" : to_string(*dtype) + "'s ";
        sources_.push_back(
            {file, ip, owner, file->name() + ", " + whose + "trees for " + meaning, *dtype});
      } else if (has_trees(*file, ip, dtypes_.front(), RhsUse::Changing)) {
        lack = to_string(dtypes_.front()) + " trees for " + meaning + " with a constant RHS";
      }
    }
    // Few files have trees for a kind or a former name, so their lack is not worth a line.
    const bool is_expected = ip == identity.ip || ip == identity.family || ip == kDefaultIp;
    if (sources_.size() > before || !is_expected) continue;
    const std::string who =
        owner == Owner::Shipped ? "no shipped file has " : files.front()->name() + " has no ";
    sources_.push_back({nullptr, ip, owner, who + lack});
  }
}

std::optional<DataType> Chain::first_served(const TreeFile& file, std::string_view ip) const {
  for (const DataType dtype : dtypes_) {
    if (has_trees(file, ip, dtype, rhs_) || has_trees(file, ip, dtype, RhsUse::Constant))
      return dtype;
  }
  return std::nullopt;
}

template <typename Lookup>
std::optional<Found> Chain::search_from(std::size_t at, Lookup lookup) const {
  for (; at < sources_.size(); ++at) {
    const Source& source = sources_[at];
    if (!source.file) continue;
    if (const auto* tree =
            lookup(source.file->document(source.dtype), Query{source.ip, source.dtype, {}, rhs_})) {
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
