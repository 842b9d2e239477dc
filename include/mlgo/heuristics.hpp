#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mlgo/error.hpp"
#include "mlgo/export.hpp"
#include "mlgo/launch.hpp"
#include "mlgo/query.hpp"

namespace mlgo {

namespace heuristics {
struct Document;
struct Fault;
}  // namespace heuristics

/// A fault in a `.mlgo` file. `what()` reads `my.mlgo (Ln: 3, Col: 14): expected …`.
class MLGO_API ParseError : public Error {
 public:
  const std::string& file() const noexcept;    ///< Empty for text that was given no name.
  std::size_t line() const noexcept;           ///< From 1.
  std::size_t column() const noexcept;         ///< From 1, in characters.
  const std::string& reason() const noexcept;  ///< The message, without the place.
  /// The line at fault, shortened if it is long, and under it a caret.
  const std::string& excerpt() const noexcept;

 private:
  friend struct heuristics::Fault;
  explicit ParseError(std::shared_ptr<const heuristics::Fault> fault);
  std::shared_ptr<const heuristics::Fault> fault_;
};

enum class Dialect : std::uint8_t {
  Canonical,  ///< Keeps everything. Uses the extension only where the trees need it.
  Acl,        ///< What Arm Compute Library loads: its data types, and none of the extension.
};

/// What a file was trained on, as keys and free text, in order. A key may repeat.
using Metadata = std::vector<std::pair<std::string, std::string>>;

/// One branch on the way to a leaf.
struct Branch {
  std::uint32_t node = 0;       ///< Its id in the file.
  std::string_view feature;     ///< `r_mn`
  float value = 0;              ///< The feature, for the shape that was asked about.
  std::string_view comparison;  ///< `<=`
  float threshold = 0;
  bool holds = false;
};

MLGO_API std::string to_string(const Branch& branch);  ///< `node 0: m = 128 <= 16 is false`

/// One tree's way from its root to a leaf.
struct Path {
  Index index;
  std::vector<Branch> branches;
  std::uint32_t leaf = 0;  ///< Its id in the file.
};

/// The decision trees of one `.mlgo` file. Immutable, so any thread may ask it, and cheap to copy.
class MLGO_API Heuristics {
 public:
  /// Has no trees.
  Heuristics();
  // There is no move, which would leave an object that cannot be asked.
  Heuristics(const Heuristics&) = default;
  Heuristics& operator=(const Heuristics&) = default;

  /// All or nothing: these throw a ParseError, or an Error if the file cannot be read.
  static Heuristics load(const std::string& path);
  static Heuristics parse(std::string_view text, const std::string& name = {});

  // Queries take no lock and allocate nothing. The IP must match in all but letter case. Where
  // there is no tree for a changing RHS, the plain one answers. In a file with earlier trees, the
  // first layer whose scope has the query answers; outside every scope, the newest does.

  /// The gemm-type tree's answer.
  std::optional<GemmType> gemm_type(const Query& query) const noexcept;
  /// The answer of one family's config tree.
  std::optional<Choice> config(GemmType family, const Query& query) const noexcept;
  /// The family, then its config. A config tree that stands alone needs no gemm-type tree.
  std::optional<Choice> choose(const Query& query) const noexcept;

  /// The trees that `choose` walks, with every branch on the way.
  std::vector<Path> explain(const Query& query) const;

  std::vector<Index> indexes() const;  ///< In the order of the tree ids.
  /// The distinct leaves of a tree. Those of a gemm-type tree hold only `config.family`.
  std::vector<Choice> leaves(const Index& index) const;

  bool is_for_gpu() const noexcept;  ///< The header's `ip-type`.
  const Metadata& metadata() const noexcept;
  /// About leaves that load but cannot run.
  const std::vector<std::string>& warnings() const noexcept;

  /// Why Arm Compute Library would refuse or misread the text that was loaded. Empty if it would
  /// not.
  const std::vector<std::string>& acl_obstacles() const noexcept;
  /// What `Dialect::Acl` leaves out, and the trees and leaves that Arm Compute Library cannot use.
  std::vector<std::string> acl_warnings() const;

  /// With `Dialect::Acl`, these throw if the trees pass that library's limits.
  std::string text(Dialect dialect = Dialect::Canonical) const;
  void save(const std::string& path, Dialect dialect = Dialect::Canonical) const;  ///< Atomic.

 private:
  friend struct heuristics::Document;
  explicit Heuristics(std::shared_ptr<const heuristics::Document> document);
  std::shared_ptr<const heuristics::Document> document_;
};

}  // namespace mlgo
