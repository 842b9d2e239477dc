#pragma once

#include <string>
#include <vector>

#include "mlgo/export.hpp"
#include "mlgo/launch.hpp"
#include "mlgo/query.hpp"

namespace mlgo {

/// What was chosen for a query, and why.
struct Explanation {
  Query query;
  std::vector<Index> indexes;  ///< The trees that answered: the family's, then the config's.
  Choice choice;
  std::string origin;                    ///< The file that answered, and how its IP matched.
  std::vector<std::string> passed_over;  ///< Why each earlier source did not answer.
};

/// One line for each part, as `MLGO_LOG` prints it.
MLGO_API std::string to_string(const Explanation& explanation);

}  // namespace mlgo
