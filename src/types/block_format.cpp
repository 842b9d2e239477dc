#include "types/block_format.hpp"

#include "base/arithmetic.hpp"
#include "base/refuse.hpp"

namespace mlgo::types {
namespace {

using Index = std::uint32_t;

constexpr std::array<std::int8_t, 16> kIq4Levels{-127, -104, -83, -65, -49, -35, -22, -10,
                                                 1,    13,   25,  38,  53,  69,  89,  113};
// Twice the values of a 4-bit float, so that they are whole.
constexpr std::array<std::int8_t, 16> kFp4Levels{0, 1,  2,  3,  4,  6,  8,  12,
                                                 0, -1, -2, -3, -4, -6, -8, -12};

/// Fields of `Bits` bits that follow one another from byte `Start`.
template <Index Start, Index Bits>
Index in_order(Index i, Index bit) {
  return 8 * Start + Bits * i + bit;
}

/// From byte `Start`, runs of `Run` bytes. Neighbouring fields of `Bits` bits go to neighbouring
/// bytes, and fill a run from its low bits up before the next run begins.
template <Index Start, Index Run, Index Bits>
Index dealt(Index i, Index bit) {
  constexpr Index kInRun = Run * 8 / Bits;
  return 8 * (Start + i / kInRun * Run + i % Run) + i % kInRun / Run * Bits + bit;
}

/// A field whose `LowBits` low bits lie apart from its others.
template <Index LowBits, Index (*Low)(Index, Index), Index (*High)(Index, Index)>
Index split(Index i, Index bit) {
  return bit < LowBits ? Low(i, bit) : High(i, bit - LowBits);
}

/// The 6-bit subscales (`Which` 0) and submins (1) of Q4_K and Q5_K share 12 bytes.
template <Index Which>
Index six_of_twelve(Index i, Index bit) {
  if (i < 4) return 8 * (4 + 4 * Which + i) + bit;
  return bit < 4 ? 8 * (8 + i) + 4 * Which + bit : 8 * (4 * Which + i) + 2 + bit;
}

template <Index Start>
BitField half_at(Index period) {
  return {16, period, in_order<Start, 16>};
}

BlockFormat gguf(Index weights, Index bytes, BitField code, BitField scale, int code_zero = 0) {
  return {weights, {{weights, bytes}}, code, scale, code_zero};
}

BlockFormat with_min(BlockFormat format, BitField min, BitField submin = {}) {
  format.min = min;
  format.submin = submin;
  format.min_sign = submin.bits != 0 ? -1 : 1;
  return format;
}

BlockFormat with_subscale(BlockFormat format, BitField subscale, int zero = 0) {
  format.subscale = subscale;
  format.subscale_zero = zero;
  return format;
}

BlockFormat with_table(BlockFormat format, const std::array<std::int8_t, 16>& table) {
  format.table = &table;
  return format;
}

BlockFormat with_six_bit_groups(Index bytes, BitField code) {
  return with_min(with_subscale(gguf(256, bytes, code, half_at<0>(256)), {6, 32, six_of_twelve<0>}),
                  half_at<2>(256), {6, 32, six_of_twelve<1>});
}

}  // namespace

std::uint64_t BlockFormat::row_bytes(std::size_t array, std::uint64_t k) const {
  return ceil_div(round_up(k, block) * arrays[array].bytes, arrays[array].weights);
}

BlockFormat gguf_format(ElementType type) {
  switch (type) {
    case ElementType::Q4_0:
      return gguf(32, 18, {4, 1, dealt<2, 16, 4>}, half_at<0>(32), 8);
    case ElementType::Q4_1:
      return with_min(gguf(32, 20, {4, 1, dealt<4, 16, 4>}, half_at<0>(32)), half_at<2>(32));
    case ElementType::Q5_0:
      return gguf(32, 22, {5, 1, split<4, dealt<6, 16, 4>, in_order<2, 1>>}, half_at<0>(32), 16);
    case ElementType::Q5_1:
      return with_min(
          gguf(32, 24, {5, 1, split<4, dealt<8, 16, 4>, in_order<4, 1>>}, half_at<0>(32)),
          half_at<2>(32));
    case ElementType::Q8_0: {
      BlockFormat format = gguf(32, 34, {8, 1, in_order<2, 8>}, half_at<0>(32));
      format.has_signed_codes = true;
      return format;
    }
    case ElementType::Q2_K:
      return with_min(with_subscale(gguf(256, 84, {2, 1, dealt<16, 32, 2>}, half_at<80>(256)),
                                    {4, 16, in_order<0, 8>}),
                      half_at<82>(256),
                      {4, 16, [](Index i, Index bit) { return 8 * i + 4 + bit; }});
    case ElementType::Q3_K:
      return with_subscale(
          gguf(256, 110, {3, 1, split<2, dealt<32, 32, 2>, dealt<0, 32, 1>>}, half_at<108>(256), 4),
          {6, 16, split<4, dealt<96, 8, 4>, dealt<104, 4, 2>>}, 32);
    case ElementType::Q4_K:
      return with_six_bit_groups(144, {4, 1, dealt<16, 32, 4>});
    case ElementType::Q5_K:
      return with_six_bit_groups(176, {5, 1, split<4, dealt<48, 32, 4>, dealt<16, 32, 1>>});
    case ElementType::Q6_K:
      return with_subscale(gguf(256, 210, {6, 1, split<4, dealt<0, 64, 4>, dealt<128, 32, 2>>},
                                half_at<208>(256), 32),
                           {8, 16, in_order<192, 8>});
    case ElementType::IQ4_NL:
      return with_table(gguf(32, 18, {4, 1, dealt<2, 16, 4>}, half_at<0>(32)), kIq4Levels);
    case ElementType::IQ4_XS:
      return with_subscale(
          with_table(gguf(256, 136, {4, 1, dealt<8, 16, 4>}, half_at<0>(256)), kIq4Levels),
          {6, 32, split<4, in_order<4, 4>, in_order<2, 2>>}, 32);
    case ElementType::MXFP4:
      return with_table(gguf(32, 17, {4, 1, dealt<1, 16, 4>}, {8, 32, in_order<0, 8>}), kFp4Levels);
    default:
      refuse("GGUF has no blocks of type " + std::to_string(static_cast<int>(type)));
  }
}

BlockFormat nbits_format(Index bits, Index group_size, Index scale_bytes, bool has_zero_points) {
  const auto position = bits == 4 ? in_order<0, 4> : in_order<0, 8>;
  BlockFormat format{group_size,
                     {{32, 4 * bits}, {group_size, scale_bytes}},
                     {bits, 1, position},
                     {8 * scale_bytes, group_size, in_order<0, 32>, 1},
                     1 << (bits - 1)};
  format.pads_rows = true;
  if (has_zero_points) {
    format.arrays.push_back({group_size * 8 / bits, 1});
    format.zero_point = {bits, group_size, position, 2};
  }
  return format;
}

}  // namespace mlgo::types
