#include "tuning/search/spread.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <random>
#include <set>

#include "shapes/shape.hpp"

namespace mlgo::tuning {
namespace {

using Size = std::uint32_t;

/// Uses the generator's raw output, since the standard distributions differ between libraries.
/// Each draw is a statement of its own or in a braced list, where the order is fixed too.
class Dice {
 public:
  bool one_in(Size odds) { return random_() % odds == 0; }

  Size pick(std::initializer_list<Size> sizes) { return sizes.begin()[random_() % sizes.size()]; }

  /// Every doubling is as likely as any other.
  Size between(Size low, Size high) {
    const double fraction = std::ldexp(static_cast<double>(random_()), -32);
    return static_cast<Size>(low * std::pow((high + 1.0) / low, fraction));
  }

  /// The same, with only the leading bits set, as in 384, 1024 and 2560.
  Size round(Size low, Size high) {
    const Size size = between(low, high + high / 4);
    const Size leading_values = pick({2, 2, 4, 8});
    Size unit = 1;
    while (size / unit >= leading_values) unit *= 2;
    return std::clamp(size / unit * unit, low, high);
  }

  Size mostly_round(Size low, Size high) {
    return one_in(4) ? between(low, high) : round(low, high);
  }

 private:
  std::mt19937 random_{1};
};

/// `rows` times a transformer's weights: a projection, either half of the MLP, or the vocabulary.
Shape transformer_layer(Dice& dice, Size rows) {
  const Size width = dice.round(256, 8192);
  if (dice.one_in(10)) return {rows, dice.between(1000, 130'000), width};
  const Size other = width * dice.pick({1, 4, 4, 6, 11, 12, 14, 16, 16}) / 4;
  return dice.one_in(3) ? Shape{rows, width, other} : Shape{rows, other, width};
}

Shape decode(Dice& dice) {
  const Size rows = dice.pick({1, 1, 1, 1, 2, 2, 3, 4, 4, 6, 8, 8, 12, 16, 16});
  if (dice.one_in(3)) return {rows, dice.mostly_round(32, 8192), dice.mostly_round(64, 8192)};
  return transformer_layer(dice, rows);
}

Shape prefill(Dice& dice) { return transformer_layer(dice, dice.mostly_round(32, 4096)); }

Shape attention(Dice& dice) {
  const Size keys = dice.mostly_round(32, 4096);
  const Size queries = dice.one_in(3) ? dice.pick({1, 1, 1, 4, 8, 32}) : std::min<Size>(keys, 2048);
  const Size head = dice.pick({32, 64, 64, 64, 80, 96, 128, 128});
  const Size heads = dice.pick({4, 8, 12, 16, 20, 32});
  const Size batch = heads * dice.pick({1, 1, 1, 2, 4, 8});
  return dice.one_in(2) ? Shape{queries, keys, head, batch} : Shape{queries, head, keys, batch};
}

/// Many small matrices, as in attention over windows of an image or over short sequences.
Shape small_batch(Dice& dice) {
  const Size tokens = dice.between(8, 256);
  const Size head = dice.round(16, 128);
  const Size batch = dice.round(16, 4096);
  return dice.one_in(2) ? Shape{tokens, tokens, head, batch} : Shape{tokens, head, tokens, batch};
}

/// As im2col. Channels grow as the image shrinks.
Shape convolution(Dice& dice) {
  const Size side = dice.between(6, 240);
  const Size rows = side * side * dice.pick({1, 1, 1, 2, 4, 8, 16});
  const auto channels = [&] {
    const Size count = dice.round(std::max<Size>(1024 / side, 16), 16'384 / side);
    return (count + 7) / 8 * 8;
  };
  const Size outputs = channels();
  if (side > 100 && dice.one_in(3)) return {rows, outputs, 3 * dice.pick({9, 25, 49})};
  const Size taps = dice.pick({1, 1, 1, 1, 3, 7, 9, 9, 9, 25});
  return {rows, outputs, taps * channels()};
}

/// A small batch through a wide layer, or many rows through a narrow one.
Shape skinny(Dice& dice) {
  Shape shape{dice.mostly_round(24, 192), dice.mostly_round(512, 12'288),
              dice.mostly_round(256, 8192)};
  if (dice.one_in(3)) std::swap(shape.m, shape.n);
  return shape;
}

Shape large(Dice& dice) {
  return {dice.mostly_round(512, 49'152), dice.mostly_round(512, 12'288),
          dice.mostly_round(512, 8192)};
}

/// As in a weight's gradient.
Shape long_sum(Dice& dice) {
  return {dice.mostly_round(1, 512), dice.mostly_round(32, 1024), dice.mostly_round(8192, 1 << 20)};
}

Shape ragged(Dice& dice) {
  return {dice.between(4, 4096), dice.between(4, 4096), dice.between(4, 4096)};
}

/// Models with quantised weights spend most of their time on one row, or on some hundreds.
Shape language_model(Dice& dice) {
  const Size rows =
      dice.pick({1, 1, 1, 1, 2, 4, 8, 12, 16, 24, 32, 64, 128, 256, 512, 512, 1024, 2048});
  const Size width = (dice.round(512, 8192) + 255) / 256 * 256;
  if (dice.one_in(12)) return {rows, dice.between(30'000, 160'000), width};
  // The experts that a few tokens have picked.
  if (dice.one_in(14))
    return {1, (dice.round(512, 4096) + 255) / 256 * 256, width, dice.round(2, 256)};
  const Size other =
      (width * dice.pick({1, 2, 4, 4, 6, 11, 12, 14, 16, 24, 28}) / 4 + 255) / 256 * 256;
  return dice.one_in(3) ? Shape{rows, width, other} : Shape{rows, other, width};
}

using Kind = Shape (*)(Dice&);

/// Taken in turn, so that even a short spread has every kind.
constexpr Kind kKinds[] = {decode,      prefill,   convolution, attention,   skinny,  large,
                           ragged,      long_sum,  decode,      convolution, prefill, decode,
                           skinny,      attention, convolution, decode,      prefill, large,
                           convolution, skinny,    small_batch};

}  // namespace

std::vector<Shape> spread(std::size_t count, const std::function<bool(const Shape&)>& accept,
                          Networks networks) {
  constexpr std::size_t kTries = 200;
  Dice dice;
  std::vector<Shape> shapes;
  std::set<shapes::Key> seen;
  for (std::size_t turn = 0, barren = 0; shapes.size() < count && barren < std::size(kKinds);
       ++turn) {
    ++barren;
    for (std::size_t i = 0; i < kTries; ++i) {
      const Shape shape = networks == Networks::LanguageModels
                              ? language_model(dice)
                              : kKinds[turn % std::size(kKinds)](dice);
      if (!accept(shape) || !seen.insert(shapes::key_of(shape)).second) continue;
      shapes.push_back(shape);
      barren = 0;
      break;
    }
  }
  return shapes;
}

}  // namespace mlgo::tuning
