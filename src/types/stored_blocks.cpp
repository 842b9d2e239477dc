#include "types/stored_blocks.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace mlgo::types {
namespace {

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

}  // namespace mlgo::types
