#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "mlgo/query.hpp"

namespace mlgo::heuristics {

/// A box of shapes for one data type and use of the RHS, and who answers for them.
struct ScopeRow {
  DataType dtype = DataType::F32;
  RhsUse rhs = RhsUse::Constant;
  std::array<std::array<std::uint32_t, 2>, 4> ranges{};  ///< The least and most m, n, k and b.
  bool trees_answer = false;                             ///< If not, the earlier trees do.

  bool holds(const Query& query) const noexcept {
    const std::array sizes{query.shape.m, query.shape.n, query.shape.k, query.shape.b};
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] < ranges[i][0] || sizes[i] > ranges[i][1]) return false;
    }
    return dtype == query.dtype && rhs == query.rhs;
  }
};

/// Where learned trees answer. The first row that holds a query decides.
struct Scope {
  std::vector<ScopeRow> rows;

  /// Null for a query that is far from all that was learned.
  const ScopeRow* row_for(const Query& query) const noexcept {
    for (const ScopeRow& row : rows) {
      if (row.holds(query)) return &row;
    }
    return nullptr;
  }

  bool covers(const Query& query) const noexcept {
    const ScopeRow* row = row_for(query);
    return row != nullptr && row->trees_answer;
  }
};

}  // namespace mlgo::heuristics
