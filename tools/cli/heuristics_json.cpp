#include "cli/heuristics_json.hpp"

#include <ostream>

#include "cli/json.hpp"
#include "heuristics/names.hpp"
#include "types/types.hpp"
#include "verbs/query_table.hpp"

namespace mlgo::cli {
namespace {

Json query_fields(const Query& query) {
  Json json = {{"ip", query.ip}, {"dtype", types::name_of(query.dtype)}};
  json.update(fields_of(query.shape));
  return json;
}

Json path_fields(const Path& path) {
  Json branches = Json::array();
  for (const Branch& branch : path.branches) {
    branches.push_back({{"node", branch.node},
                        {"feature", branch.feature},
                        {"value", branch.value},
                        {"comparison", branch.comparison},
                        {"threshold", branch.threshold},
                        {"holds", branch.holds}});
  }
  return {{"index", to_string(path.index)}, {"branches", branches}, {"leaf", path.leaf}};
}

Json printed(const std::vector<Index>& indexes) {
  Json list = Json::array();
  for (const Index& index : indexes) list.push_back(to_string(index));
  return list;
}

}  // namespace

std::string file_json(const std::string& path, const Heuristics& trees) {
  Json trained_on = Json::array();
  for (const auto& [key, value] : trees.metadata()) {
    trained_on.push_back({{"key", key}, {"value", value}});
  }
  return text_of({{"file", path},
                  {"ip_type", heuristics::kIsForGpu[trees.is_for_gpu()]},
                  {"indexes", printed(trees.indexes())},
                  {"trained_on", trained_on},
                  {"warnings", trees.warnings()},
                  {"loads_in_acl", trees.acl_obstacles().empty()},
                  {"acl_obstacles", trees.acl_obstacles()}},
                 2);
}

std::string selection_json(const selection::Selection& selection, bool with_branches) {
  const Explanation& explanation = selection.explanation;
  Json json = query_fields(explanation.query);
  json["rhs"] = to_string(explanation.query.rhs);
  json["query"] = to_string(explanation.query);
  json["indexes"] = printed(explanation.indexes);
  json["gemm_type"] = to_string(explanation.choice.config.family);
  json.update(fields_of(explanation.choice));
  json["origin"] = explanation.origin;
  json["passed_over"] = explanation.passed_over;
  json["fell_back"] = selection.fell_back;
  if (with_branches) {
    for (const Path& path : selection.paths) json["paths"].push_back(path_fields(path));
  }
  return text_of(json, 2);
}

// Row by row, so that a long table is never held as a tree of values.
void write_answers_json(std::ostream& out, const Heuristics& trees,
                        const std::vector<Query>& queries) {
  out << '[';
  for (const Query& query : queries) {
    Json row = query_fields(query);
    const auto answers = answers_to(query, trees);
    for (std::size_t i = 0; i < answers.size(); ++i) {
      row[std::string(kAnswerColumns[i])] = answers[i] ? Json(*answers[i]) : Json();
    }
    out << (&query == queries.data() ? "\n  " : ",\n  ") << text_of(row, -1);
  }
  out << "\n]\n";
}

}  // namespace mlgo::cli
