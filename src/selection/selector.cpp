#include "selection/selector.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "heuristics/names.hpp"
#include "selection/chain.hpp"

namespace mlgo::selection {
namespace {

using heuristics::Tree;

bool is_gemm_type(const Tree& tree) { return tree.index.type == HeuristicType::GemmType; }

/// The config tree that source `at` leads to. One of the two trees must be the source's own.
std::optional<Found> config_tree_after(const Chain& chain, std::size_t at, const Found& first,
                                       GemmType family) {
  const auto found = chain.config_tree(at, family);
  return found && (found->source == at || first.source == at) ? found : std::nullopt;
}

/// Asks one source. Fills in the answer, or returns why there is none.
std::optional<std::string> ask(const Chain& chain, std::size_t at, const Objection& objection,
                               Selection& selection) {
  Explanation& explanation = selection.explanation;
  const Query& query = explanation.query;
  const auto first = chain.family_tree(at);
  if (!first) return "there is no gemm-type tree to pick a family";
  const GemmType family = first->tree->answer(query.shape).config.family;
  const auto second = config_tree_after(chain, at, *first, family);
  if (!second) return "there is no " + to_string(heuristics::config_type_of(family)) + " tree";

  const Choice& choice = second->tree->answer(query.shape);
  auto refusal = heuristics::defect_of(choice.config, query.dtype);
  if (!refusal && objection) refusal = objection(choice);
  if (refusal) {
    const std::string launch = choice.launch == Launch{} ? "" : " with " + to_string(choice.launch);
    return to_string(choice.config) + launch + " cannot run: " + *refusal;
  }

  if (is_gemm_type(*first->tree)) selection.paths.push_back(first->tree->path(query.shape));
  selection.paths.push_back(second->tree->path(query.shape));
  for (const Path& path : selection.paths) explanation.indexes.push_back(path.index);
  explanation.choice = choice;
  explanation.origin = chain.sources()[at].description;
  if (const std::size_t lender = std::max(first->source, second->source); lender != at) {
    const HeuristicType lacking =
        first->source == at ? second->tree->index.type : HeuristicType::GemmType;
    explanation.passed_over.push_back(explanation.origin + ": there is no " + to_string(lacking) +
                                      " tree");
    explanation.origin += "; the missing tree from " + chain.sources()[lender].description;
    selection.fell_back = true;
  }
  return std::nullopt;
}

std::string no_trees_warning(const Identity& identity, const TreeFile& file) {
  constexpr std::size_t kMostNamed = 20;
  std::set<std::string> distinct;
  for (const Index& index : file.outline().indexes) distinct.insert(index.ip);
  std::vector<std::string> ips;
  for (const std::string& ip : distinct) {
    if (ips.size() == kMostNamed) {
      ips.push_back(std::to_string(distinct.size() - kMostNamed) + " more");
      break;
    }
    const char* kind = file.outline().is_for_gpu ? " (ip-type gpu)" : " (ip-type cpu)";
    ips.push_back(printable(ip) + (ip == kDefaultIp ? kind : ""));
  }
  const std::string family = identity.family == identity.ip ? "" : " or " + identity.family;
  return file.name() + " has no trees for " + printable(identity.ip + family) +
         ", so the shipped ones are used; " +
         (ips.empty() ? "its table is empty" : "it has trees for " + join(ips, " and "));
}

}  // namespace

Selector::Selector(Identity identity, const TreeFiles& shipped)
    : identity_(std::move(identity)), shipped_(shipped) {}

std::vector<std::string> Selector::warnings_about(const Heuristics& heuristics,
                                                  const std::string& name) const {
  const TreeFile file(name, heuristics);
  std::vector<std::string> warnings;
  for (const std::string& warning : heuristics.warnings()) {
    warnings.push_back(file.name() + ": " + warning);
  }
  const std::vector<Index>& indexes = file.outline().indexes;
  if (std::none_of(indexes.begin(), indexes.end(),
                   [&](const Index& index) { return is_meant_for(identity_, file, index.ip); })) {
    warnings.push_back(no_trees_warning(identity_, file));
  }
  return warnings;
}

std::vector<std::string> Selector::use(const Heuristics& heuristics, const std::string& name) {
  const std::string shown = name.empty() ? "the given heuristics" : printable(name);
  auto layers = std::make_shared<const TreeFiles>(files_of_layers(heuristics, shown));
  std::vector<std::string> warnings = warnings_about(heuristics, shown);

  const std::lock_guard lock(mutex_);
  users_file_.swap(layers);
  generation_.fetch_add(1, std::memory_order_release);
  return warnings;
}

std::vector<std::string> Selector::use_installed(const Installed& installed) {
  if (!installed.fault.empty()) return {installed.fault};
  if (!installed.trees) return {};
  const std::string shown = "installed " + printable(installed.path);
  installed_ = files_of_layers(*installed.trees, shown);
  return warnings_about(*installed.trees, shown);
}

std::shared_ptr<const TreeFiles> Selector::users_file() const {
  const std::lock_guard lock(mutex_);
  return users_file_;
}

Selection Selector::select(const Shape& shape, DataType dtype, RhsUse rhs,
                           const Objection& objection) const {
  const std::shared_ptr<const TreeFiles> users = users_file();
  const Chain chain(identity_, dtype, rhs, {*users, installed_, shipped_}, shape);
  const bool user_answers_all = !users->empty() && users->back().scope() == nullptr;
  Selection selection;
  selection.explanation.query = {identity_.ip, dtype, shape, rhs};
  for (std::size_t at = 0; at < chain.sources().size() && !selection.answered; ++at) {
    const Source& source = chain.sources()[at];
    selection.fell_back |= user_answers_all && source.owner != Owner::User;
    if (!source.file) {
      selection.explanation.passed_over.push_back(source.description);
    } else if (const auto reason = ask(chain, at, objection, selection)) {
      selection.explanation.passed_over.push_back(source.description + ": " + *reason);
      selection.fell_back = true;
    } else {
      selection.answered = true;
    }
  }
  return selection;
}

std::vector<Choice> Selector::leaves(DataType dtype, RhsUse rhs) const {
  const std::shared_ptr<const TreeFiles> users = users_file();
  const Chain chain(identity_, dtype, rhs, {*users, installed_, shipped_}, std::nullopt);
  std::vector<Choice> reached;
  bool is_whole = false;
  for (std::size_t at = 0; at < chain.sources().size() && !is_whole; ++at) {
    const auto first = chain.sources()[at].file ? chain.family_tree(at) : std::nullopt;
    if (!first) continue;
    std::set<GemmType> families;
    for (const Choice& leaf : first->tree->leaves) families.insert(leaf.config.family);
    const auto of_earlier_sources = static_cast<std::ptrdiff_t>(reached.size());
    for (const GemmType family : families) {
      const auto second = config_tree_after(chain, at, *first, family);
      if (!second) continue;
      is_whole = !chain.sources()[at].has_scope;
      for (const Choice& leaf : second->tree->distinct_leaves()) {
        if (std::count(reached.begin(), reached.begin() + of_earlier_sources, leaf) == 0) {
          reached.push_back(leaf);
        }
      }
    }
  }
  return reached;
}

}  // namespace mlgo::selection
