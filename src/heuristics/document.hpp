#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "heuristics/tree.hpp"
#include "mlgo/heuristics.hpp"

namespace mlgo::heuristics {

/// Version 2 added the data types after QASYMM8, and the kernels after `wgmma`.
inline constexpr std::uint32_t kFormatVersion = 2;
inline constexpr std::size_t kMaxFileBytes = std::size_t{64} << 20;

/// All that a `.mlgo` file holds.
struct Document {
  std::array<std::uint32_t, 3> gemm_version{1, 2, 1};
  bool is_for_gpu = true;
  Metadata metadata;
  std::vector<Tree> trees;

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

  /// Freezes a document whose trees are linked, and distinct in id and in index.
  static Heuristics seal(Document document);
  /// The way to a file's nodes.
  static const Document& of(const Heuristics& sealed) noexcept { return *sealed.document_; }
};

/// The way to make trees in code: fill each Tree's index, call `add_branch` and `add_leaf`, and
/// pass them here. Trees are numbered in order. Throws an Error for all that a load would refuse.
Heuristics assemble(Document document);

}  // namespace mlgo::heuristics
