#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "mlgo/explanation.hpp"
#include "mlgo/heuristics.hpp"
#include "selection/identity.hpp"
#include "selection/installed.hpp"
#include "selection/tree_file.hpp"

namespace mlgo::selection {

/// Returns why a choice cannot be used, or nothing if it can. An empty one objects to nothing.
using Objection = std::function<std::optional<std::string>(const Choice&)>;

struct Selection {
  Explanation explanation;
  bool answered = false;    ///< If not, only `query` and `passed_over` are filled in.
  bool fell_back = false;   ///< A leaf was refused, or the user's file had no tree to ask.
  std::vector<Path> paths;  ///< The way through each of `explanation.indexes`.
};

/// Walks the fallback chain for one device: the user's file, the installed one, then the shipped
/// files; in each the exact IP, then its family, and last the cross-device default. Thread-safe.
class Selector {
 public:
  /// `shipped` must outlive the selector.
  explicit Selector(Identity identity, const TreeFiles& shipped = shipped_files());

  /// Replaces the user's trees, and returns warnings about them.
  std::vector<std::string> use(const Heuristics& heuristics, const std::string& name);

  /// The same for the installed trees. Call it before the selector is shared.
  std::vector<std::string> use_installed(const Installed& installed);

  /// Changes whenever `use` is called, so that remembered answers can be dropped. Takes no lock.
  /// Read it before `select`: the answer then comes from these trees or from newer ones.
  std::uint64_t generation() const { return generation_.load(std::memory_order_acquire); }

  /// Holds no lock while it calls `objection`, which may take its time and build kernels.
  Selection select(const Shape& shape, DataType dtype, RhsUse rhs,
                   const Objection& objection) const;

  /// The distinct leaves that the sources for this use can reach, up to the first that answers
  /// for every shape.
  std::vector<Choice> leaves(DataType dtype, RhsUse rhs) const;

 private:
  std::shared_ptr<const TreeFiles> users_file() const;
  std::vector<std::string> warnings_about(const Heuristics& heuristics,
                                          const std::string& name) const;

  Identity identity_;
  const TreeFiles& shipped_;
  TreeFiles installed_;
  mutable std::mutex mutex_;  ///< Guards the pointer alone: the file that it names never changes.
  std::shared_ptr<const TreeFiles> users_file_ = std::make_shared<const TreeFiles>();
  std::atomic<std::uint64_t> generation_{0};
};

}  // namespace mlgo::selection
