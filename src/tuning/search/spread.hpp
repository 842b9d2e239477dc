#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "mlgo/query.hpp"

namespace mlgo::tuning {

enum class Networks : bool {
  Any,
  LanguageModels,  ///< Only their weights' products, with a K that every block format takes.
};

/// Distinct shapes such as neural networks run, drawn from those that `accept` allows. The draws
/// are the same on every machine, and a longer spread starts with the shorter one. It falls short
/// of `count` only if `accept` allows too few.
std::vector<Shape> spread(std::size_t count, const std::function<bool(const Shape&)>& accept,
                          Networks networks = Networks::Any);

}  // namespace mlgo::tuning
