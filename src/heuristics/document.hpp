#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "heuristics/scope.hpp"
#include "heuristics/tree.hpp"
#include "mlgo/heuristics.hpp"

namespace mlgo::heuristics {

/// Version 2 added the data types after QASYMM8, and the kernels after `wgmma`. Version 3 added
/// scopes and earlier trees, and version 4 the features of alignment.
inline constexpr std::uint32_t kFormatVersion = 4;
inline constexpr std::size_t kMaxLayers = 64;
inline constexpr std::size_t kMaxFileBytes = std::size_t{64} << 20;

/// All that a `.mlgo` file holds.
struct Document {
  std::array<std::uint32_t, 3> gemm_version{1, 2, 1};
  bool is_for_gpu = true;
  Metadata metadata;
  std::vector<Tree> trees;
  std::optional<Scope> scope;  ///< Without one, the trees answer for every shape.
  /// The layers under this one, which answer outside its scope. The newest comes first, and none
  /// has earlier ones of its own.
  std::vector<Heuristics> earlier;

  // The rest is filled in by the parser and by `seal`.
  std::vector<std::string> warnings;
  std::vector<std::string> acl_obstacles;
  std::vector<std::uint32_t> by_index;  ///< Positions in `trees`, sorted for `find`.

  /// The tree with exactly this index, or null.
  const Tree* find(HeuristicType type, std::string_view ip, DataType dtype,
                   RhsUse rhs) const noexcept;
  bool has_trees(std::string_view ip, DataType dtype, RhsUse rhs) const noexcept;
  /// As `find`, but the plain tree stands in for a missing one for a changing RHS.
  const Tree* serving(HeuristicType type, const Query& query) const noexcept;

  /// Where a query starts: a gemm-type tree, a config tree that stands alone, or null.
  const Tree* first_tree(const Query& query) const noexcept;

  /// The first layer whose trees answer the query. Outside every scope, the first that has trees.
  const Document& layer_for(const Query& query) const noexcept;

  /// Freezes a document whose trees are linked, and distinct in id and in index.
  static Heuristics seal(Document document);
  /// The way to a file's nodes.
  static const Document& of(const Heuristics& sealed) noexcept { return *sealed.document_; }
};

/// A file's layers, the newest first, each without those under it.
std::vector<Heuristics> layers_of(const Heuristics& file);
/// The reverse. There must be at least one.
Heuristics stacked(const std::vector<Heuristics>& layers);

/// The way to make trees in code: fill each Tree's index, call `add_branch` and `add_leaf`, and
/// pass them here. Trees are numbered in order. Throws an Error for all that a load would refuse.
Heuristics assemble(Document document);

}  // namespace mlgo::heuristics
