#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mlgo/explanation.hpp"
#include "selection/identity.hpp"

namespace mlgo {
class Heuristics;
}

namespace mlgo::selection {

/// Returns why a choice cannot be used, or nothing if it can.
using Objection = std::function<std::optional<std::string>(const Choice&)>;

struct Selection {
  Explanation explanation;
  bool answered = false;  ///< If not, only `query` and `passed_over` are filled in.
  bool fell_back = false;  ///< A leaf was refused, or the user's file had no tree to ask.
};

/// Walks the fallback chain for one device: the user's file, then the shipped files; in each the
/// exact IP, then its family; last, the cross-device default. Thread-safe.
class Selector {
 public:
  explicit Selector(Identity identity);

  /// Replaces the user's trees, and returns warnings about them.
  std::vector<std::string> use(const Heuristics& heuristics, const std::string& name);

  /// Changes whenever `use` is called, so that remembered answers can be dropped. Takes no lock.
  std::uint64_t generation() const;

  Selection select(const Shape& shape, DataType dtype, RhsUse rhs,
                   const Objection& objection) const;

  /// The distinct leaves that the first source with trees for this use can reach.
  std::vector<Choice> leaves(DataType dtype, RhsUse rhs) const;
};

}  // namespace mlgo::selection
