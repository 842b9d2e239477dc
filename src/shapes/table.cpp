#include "shapes/table.hpp"

#include "base/arithmetic.hpp"
#include "mlgo/error.hpp"

namespace mlgo::shapes {

void check_shape_count(std::size_t shapes) {
  if (shapes > kMaxShapes) {
    throw Error(ErrorCode::Unsupported, "more shapes than the limit of 1,000,000");
  }
}

void Table::add(const Counted& entry) {
  const auto known = position_of_.find(call_of(entry));
  if (known != position_of_.end()) {
    std::uint64_t& count = entries_[known->second].count;
    count = plus(count, entry.count);
    return;
  }
  check_shape_count(entries_.size() + 1);
  position_of_.emplace(call_of(entry), entries_.size());
  entries_.push_back(entry);
}

}  // namespace mlgo::shapes
