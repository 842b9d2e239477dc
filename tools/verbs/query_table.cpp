#include "verbs/query_table.hpp"

#include <ostream>

#include "base/text.hpp"
#include "heuristics/names.hpp"
#include "types/types.hpp"

namespace mlgo::cli {

std::array<std::optional<std::string>, 4> answers_to(const Query& query, const Heuristics& trees) {
  std::array<std::optional<std::string>, 4> answers;
  if (const auto family = trees.gemm_type(query)) answers[0] = to_string(*family);
  for (std::size_t i = 0; i < heuristics::kFamilies.size(); ++i) {
    if (const auto choice = trees.config(heuristics::kFamilies[i], query)) {
      answers[i + 1] = to_string(choice->config);
    }
  }
  return answers;
}

void write_answers(std::ostream& out, const Heuristics& trees, const std::vector<Query>& queries) {
  for (const std::string_view name : kQueryColumns) out << name << '\t';
  for (const std::string_view name : kAnswerColumns) {
    out << name << (name == kAnswerColumns.back() ? '\n' : '\t');
  }
  for (const Query& query : queries) {
    const auto [m, n, k, b] = query.shape;
    out << printable(query.ip) << '\t' << types::name_of(query.dtype);
    for (const std::uint32_t size : {m, n, k, b}) out << '\t' << std::to_string(size);
    for (const auto& answer : answers_to(query, trees)) out << '\t' << answer.value_or("-");
    out << '\n';
  }
}

}  // namespace mlgo::cli
