#include "kernels/weight_planes.hpp"

#include <algorithm>
#include <string>

#include "base/arithmetic.hpp"

namespace mlgo::kernels {
namespace {

// Vectors of columns read this far beyond a narrow last panel.
constexpr std::uint64_t kOverreadBytes = 256;

/// A power of two, so that no code straddles two words.
std::uint32_t low_bits(const types::BlockFormat& format) {
  return format.code.bits == 8 ? 8 : format.code.bits >= 4 ? 4 : 2;
}

}  // namespace

std::uint32_t WeightPlane::position(std::uint32_t index, std::uint32_t bit) const {
  if (field->period != 1) return index * stored_bits + bit;
  const std::uint32_t in_word = index % (32 / bits);
  const std::uint32_t byte = index % 2 * 2 + index / 2 % 2;
  return index / (32 / bits) * 32 + byte * 8 + in_word / 4 * bits + bit;
}

std::uint32_t padded_depth(const types::BlockFormat& format, std::uint32_t k) {
  return round_up(k, std::max(format.block, kChunkK));
}

std::vector<WeightPlane> planes_of(const types::BlockFormat& format, std::uint32_t k) {
  const std::uint32_t depth = padded_depth(format, k);
  std::vector<WeightPlane> planes;
  const auto add = [&](const types::BitField& field, std::uint32_t first_bit, std::uint32_t bits) {
    if (bits == 0) return;
    const bool is_code = field.period == 1;
    const std::uint32_t stored = is_code ? bits : round_up(bits, 8);
    // Whole records, so that the padding of a file's last one is kept too.
    const std::uint32_t count = round_up(depth, format.arrays[field.array].weights) / field.period;
    planes.push_back(
        {&field, first_bit, bits, stored, is_code ? 4 * std::min(bits, 4U) : stored / 8,
         planes.empty() ? 0 : planes.back().start + planes.back().length, count * stored / 8});
  };
  add(format.code, 0, low_bits(format));
  add(format.code, low_bits(format), format.code.bits - low_bits(format));
  for (const types::BitField* field :
       {&format.scale, &format.min, &format.subscale, &format.submin, &format.zero_point}) {
    add(*field, 0, field->bits);
  }
  return planes;
}

std::uint32_t column_bytes(const types::BlockFormat& format, std::uint32_t k) {
  const WeightPlane last = planes_of(format, k).back();
  return last.start + last.length;
}

std::uint64_t matrix_bytes(const types::BlockFormat& format, std::uint32_t n, std::uint32_t k) {
  return round_up(std::uint64_t{n} * column_bytes(format, k), kPackedAlignment) +
         (n % kPackedRows != 0 && k != 0 ? kOverreadBytes : 0);
}

void define_format(BuildOptions& options, const types::BlockFormat& format) {
  // Flipping its top bit makes a signed code an unsigned one with a zero point.
  const std::uint32_t flip = format.has_signed_codes ? 1U << (format.code.bits - 1) : 0;
  options.define("LOW_BITS", low_bits(format))
      .define("HIGH_BITS", format.code.bits - low_bits(format));
  options.define("CODE_ZERO", format.code_zero + flip).define("CODE_FLIP", flip);
  options.define("SCALE_BYTES", format.scale.bits / 8).define("SCALE_PERIOD", format.scale.period);
  options.define("MIN_SIGN", std::to_string(format.min_sign));
  options.define("SUB_PERIOD", format.subscale.bits != 0 ? format.subscale.period : 0);
  options.define("SUBSCALE_ZERO", format.subscale_zero);
  options.define("HAS_ZERO_POINTS", format.zero_point.bits != 0)
      .define("HAS_TABLE", format.table != nullptr);
  for (std::uint32_t word = 0; word < 4 && format.table != nullptr; ++word) {
    std::uint32_t bytes = 0;
    for (std::uint32_t i = 0; i < 4; ++i) {
      bytes |= std::uint32_t{static_cast<std::uint8_t>(format.table->at(4 * word + i))} << 8 * i;
    }
    options.define("TABLE_" + std::to_string(word), std::to_string(bytes) + "u");
  }
}

}  // namespace mlgo::kernels
