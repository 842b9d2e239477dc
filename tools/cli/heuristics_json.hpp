#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "mlgo/heuristics.hpp"
#include "selection/selector.hpp"

// What `mlgo check` and `mlgo query` print with `--json`.
namespace mlgo::cli {

std::string file_json(const std::string& path, const Heuristics& trees);
std::string selection_json(const selection::Selection& selection, bool with_branches);
void write_answers_json(std::ostream& out, const Heuristics& trees,
                        const std::vector<Query>& queries);

}  // namespace mlgo::cli
