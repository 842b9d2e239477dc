#include "types/block_element.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "base/arithmetic.hpp"
#include "base/refuse.hpp"
#include "base/text.hpp"

namespace mlgo {
namespace types {
namespace {

// Kernels count the bytes of 16 rows in 32 bits.
constexpr std::uint64_t kLongestRow = 1 << 26;
constexpr std::uint64_t kMostRows = 1 << 30;
constexpr std::size_t kLargestGroup = 1 << 20;

const Element& nbits_element(const Element& usual, const BlockWeights& weights) {
  const std::size_t group = weights.group_size != 0 ? weights.group_size : usual.blocks->block;
  if (group < 16 || group > kLargestGroup || (group & (group - 1)) != 0) {
    refuse("the group size is " + std::to_string(group) + ", not a power of two from 16 to " +
           std::to_string(kLargestGroup));
  }
  const ElementType scale =
      weights.scale_type != ElementType::Default ? weights.scale_type : ElementType::F32;
  if (scale != ElementType::F32 && scale != ElementType::F16) {
    refuse("scales can be F32 or F16, not " + to_string(scale));
  }
  // Never freed, so that an address names a format for as long as the process lives.
  static auto* const known =
      new std::map<std::tuple<ElementType, std::size_t, ElementType, bool>, Element>;
  static auto* const mutex = new std::mutex;
  const std::lock_guard lock(*mutex);
  const auto [entry, is_new] =
      known->try_emplace({usual.type, group, scale, weights.has_zero_points}, usual);
  if (is_new) {
    entry->second.blocks =
        nbits_format(usual.blocks->code.bits, group, element(scale).bytes, weights.has_zero_points);
  }
  return entry->second;
}

}  // namespace

const Element& element_of(const BlockWeights& weights) {
  const auto is_wanted = [&](const Element& known) {
    return known.blocks && known.type == weights.type;
  };
  const auto found = std::find_if(elements().begin(), elements().end(), is_wanted);
  if (found == elements().end()) {
    std::vector<std::string> names;
    for (const Element& known : elements()) {
      if (known.blocks) names.emplace_back(known.name);
    }
    refuse("block-quantised weights can be " + join(names, " or ") + ", not " +
           to_string(weights.type));
  }
  require_whole_blocks(*found, weights.k);
  if (std::max(weights.n, weights.batch) > kMostRows) {
    refuse("N is " + std::to_string(weights.n) + " and the batch " + std::to_string(weights.batch) +
           ", but the limit is " + std::to_string(kMostRows));
  }
  if (found->blocks->pads_rows) return nbits_element(*found, weights);
  if (weights.group_size != 0 || weights.scale_type != ElementType::Default ||
      weights.has_zero_points) {
    refuse(
        found->printed_name() +
        " has its own groups and scales: group_size, scale_type and has_zero_points cannot be set");
  }
  return *found;
}

BlockWeights weights_of(const Element& element, std::size_t n, std::size_t k, std::size_t batch) {
  const BlockFormat& format = element.blocks.value();
  if (!format.pads_rows) return {element.type, n, k, batch};
  return {element.type,
          n,
          k,
          batch,
          format.block,
          format.scale.bits == 16 ? ElementType::F16 : ElementType::F32,
          format.zero_point.bits != 0};
}

void require_whole_blocks(const Element& element, std::uint64_t k) {
  const BlockFormat& format = element.blocks.value();
  if (k > kLongestRow) {
    refuse("K is " + std::to_string(k) + ", above the limit of " + std::to_string(kLongestRow) +
           " for block-quantised weights");
  }
  if (format.pads_rows || k % format.block == 0) return;
  refuse("K is " + std::to_string(k) + ", but " + element.printed_name() + " needs a multiple of " +
         std::to_string(format.block) + ", such as " + std::to_string(round_up(k, format.block)) +
         ": each block holds " + std::to_string(format.block) + " weights in " +
         std::to_string(format.arrays[0].bytes) + " bytes");
}

}  // namespace types

std::size_t stored_bytes(const BlockWeights& weights) {
  const types::BlockFormat& format = types::element_of(weights).blocks.value();
  std::uint64_t row = 0;
  for (std::size_t array = 0; array < format.arrays.size(); ++array)
    row += format.row_bytes(array, weights.k);
  return times(times(row, weights.n), weights.batch);
}

}  // namespace mlgo
