#pragma once

#include <cstddef>
#include <cstdint>

#include "types/element.hpp"

namespace mlgo::types {

/// The description of these weights' elements. Throws if there can be no such weights.
const Element& element_of(const BlockWeights& weights);
/// The reverse.
BlockWeights weights_of(const Element& element, std::size_t n, std::size_t k,
                        std::size_t batch = 1);

/// Throws unless a row of this type can hold `k` weights.
void require_whole_blocks(const Element& element, std::uint64_t k);

}  // namespace mlgo::types
