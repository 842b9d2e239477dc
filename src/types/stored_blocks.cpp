#include "types/stored_blocks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <random>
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

/// A scale or a min, as its field holds it.
double float_of(std::uint32_t bits, const BitField& field) {
  if (field.bits == 8) return std::ldexp(1, static_cast<int>(bits) - 128);
  const std::array<unsigned char, 4> bytes{
      static_cast<unsigned char>(bits), static_cast<unsigned char>(bits >> 8),
      static_cast<unsigned char>(bits >> 16), static_cast<unsigned char>(bits >> 24)};
  return element(field.bits == 16 ? ElementType::F16 : ElementType::F32).read(bytes.data());
}

/// ±2^exponent·(1 + fraction), with as much of `random` for the sign and fraction as there is room
/// for.
std::uint32_t float_bits(int exponent, std::uint32_t random, const BitField& field) {
  if (field.bits == 8) return 128 + exponent;
  return field.bits == 16 ? (random & 0x83ffU) | (15 + exponent) << 10
                          : (random & 0x807fffffU) | (127 + exponent) << 23;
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

StoredBlocks::StoredBlocks(const Element& element, std::size_t rows, std::size_t k, unsigned seed,
                           Values values)
    : format_(&element.blocks.value()), k_(k) {
  const BlockFormat& format = *format_;
  for (std::size_t array = 0; array < format.arrays.size(); ++array) {
    starts_.push_back(bytes_.size());
    bytes_.resize(bytes_.size() + rows * format.row_bytes(array, k));
  }
  const int code_bits = format.table != nullptr ? 8 : static_cast<int>(format.code.bits);
  const int exponent = std::max(-13, 1 - code_bits - static_cast<int>(format.subscale.bits));
  for (std::uint32_t index = 0; index < format.arrays[format.code.array].weights; ++index) {
    for (std::uint32_t bit = 0; bit < format.code.bits; ++bit) {
      code_positions_.push_back(format.code.position(index, bit));
    }
  }
  std::mt19937 random(seed);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t array = 0; array < format.arrays.size(); ++array) {
      const std::size_t size = format.row_bytes(array, k);
      std::generate_n(bytes_.data() + starts_[array] + row * size, size,
                      [&] { return static_cast<unsigned char>(random()); });
    }
    for (const BitField* field : {&format.scale, &format.min}) {
      fill(*field, row, [&] {
        if (values == Values::Whole) return float_bits(0, 0, *field);
        const int size = exponent + static_cast<int>(random() % 3) - 1 +
                         (field == &format.min ? code_bits - 1 : 0);
        return float_bits(size, random(), *field);
      });
    }
    if (values != Values::Whole) continue;
    fill(format.subscale, row, [&] { return format.subscale_zero + 1 + random() % 2; });
    fill(format.submin, row, [&] { return random() % 16; });
  }
}

StoredBlocks::Entry StoredBlocks::entry_of(const BitField& field, std::size_t row,
                                           std::uint32_t k) const {
  const Record& record = format_->arrays[field.array];
  return {starts_[field.array] + row * format_->row_bytes(field.array, k_) +
              std::size_t{k / record.weights} * record.bytes,
          k % record.weights / field.period};
}

std::uint32_t StoredBlocks::get(const BitField& field, std::size_t row, std::uint32_t k) const {
  if (field.bits == 0) return 0;
  const Entry entry = entry_of(field, row, k);
  std::uint32_t value = 0;
  for (std::uint32_t bit = 0; bit < field.bits; ++bit) {
    const std::uint32_t at = field.position(entry.index, bit);
    value |= (bytes_[entry.record + at / 8] >> at % 8 & 1U) << bit;
  }
  return value;
}

void StoredBlocks::fill(const BitField& field, std::size_t row,
                        const std::function<std::uint32_t()>& value) {
  for (std::uint32_t k = 0; k < k_ && field.bits != 0; k += field.period) {
    const Entry entry = entry_of(field, row, k);
    const std::uint32_t bits = value();
    for (std::uint32_t bit = 0; bit < field.bits; ++bit) {
      const std::uint32_t at = field.position(entry.index, bit);
      unsigned char& byte = bytes_[entry.record + at / 8];
      byte = (byte & ~(1U << at % 8)) | (bits >> bit & 1U) << at % 8;
    }
  }
}

std::vector<double> StoredBlocks::weights(std::size_t row) const {
  // No format's factors or records change within this many weights.
  constexpr std::uint32_t kGroup = 16;
  const BlockFormat& format = *format_;
  const auto number = [&](const BitField& field, std::uint32_t k, int otherwise,
                          bool is_signed = false) {
    const auto bits = static_cast<int>(get(field, row, k));
    return field.bits == 0 ? otherwise : is_signed && bits >= 128 ? bits - 256 : bits;
  };
  std::vector<double> values(k_);
  for (std::uint32_t first = 0; first < k_; first += kGroup) {
    const double scale = float_of(get(format.scale, row, first), format.scale) *
                         (number(format.subscale, first, 1, true) - format.subscale_zero);
    const double min = format.min_sign == 0
                           ? 0
                           : format.min_sign * float_of(get(format.min, row, first), format.min) *
                                 number(format.submin, first, 1);
    const int zero = number(format.zero_point, first, format.code_zero);
    const Entry entry = entry_of(format.code, row, first);
    const unsigned char* record = &bytes_[entry.record];
    const std::uint32_t* at = &code_positions_[std::size_t{entry.index} * format.code.bits];
    for (std::size_t k = first; k < std::min<std::size_t>(first + kGroup, k_); ++k) {
      int code = 0;
      for (std::uint32_t bit = 0; bit < format.code.bits; ++bit, ++at) {
        code |= (record[*at / 8] >> *at % 8 & 1) << bit;
      }
      if (format.has_signed_codes && code >= 128) code -= 256;
      if (format.table != nullptr) code = int{format.table->at(code)};
      values[k] = scale * (code - zero) + min;
    }
  }
  return values;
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
