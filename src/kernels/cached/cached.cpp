#include <algorithm>

#include "base/arithmetic.hpp"
#include "kernels/cached/blockings.hpp"
#include "kernels/weight_planes.hpp"

namespace mlgo::kernels {
namespace {

// The tiles lie on the stack of one of the driver's threads.
constexpr std::size_t kMostPrivateBytes = std::size_t{1} << 20;
// This many products of two bytes add up to less than 2^24.
constexpr std::uint32_t kExactBytesInFloat = 256;

bool host_has_vnni() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx512vnni");
#else
  return false;
#endif
}

class CachedKernel : public Description {
 public:
  CachedKernel() : Description({"cached/cached.cl", "cached", Packing::Panels}) {}

  void require(Requirements& rules, const Target& target) const override {
    rules.need(!target.device.is_gpu, "a CPU");
  }

  Fields fields(const types::Types& types) const override {
    Fields fields{
        {1, 32},
        {4, 256},
        {types.has_blocks() ? kChunkK : 1, types.is_integer() ? kExactBytesInFloat : 4096},
        {kOnlyOne, kOnlyOne, kOnlyOne}};
    fields.tile = {1, 16384};
    return fields;
  }

  void constrain(Requirements& rules, const Choice& choice, const Tiling& tiling,
                 const Target& target) const override {
    const Config& config = choice.config;
    rules.need(tiling.rows % config.m0 == 0 && tiling.columns % config.n0 == 0,
               "a tile that is a multiple of m0 x n0");
    // One block of rows takes block-quantised weights straight into registers, with no strips.
    const bool has_strips = !target.types.has_blocks() || tiling.rows != config.m0;
    const std::size_t floats =
        std::size_t{tiling.rows} * tiling.columns +
        std::size_t{config.k0} * (has_strips ? tiling.columns : config.n0 + config.m0);
    rules.at_most(floats * types::kSumBytes, kMostPrivateBytes, "bytes for its tiles");
  }

  Lws default_lws(const Config& /*config*/, std::uint32_t /*m*/) const override {
    return {1, 1, 1};
  }

  void plan(Tiling& tiling, const Choice& choice, const Target& /*target*/) const override {
    const auto& tile = choice.launch.tile;
    tiling.rows = tile[0] != 0 ? tile[0] : round_up(96, choice.config.m0);
    tiling.columns = tile[1] != 0 ? tile[1] : round_up(256, choice.config.n0);
  }

  /// Evens out the tiles, and makes enough of them to give each core the same work.
  TileSize tile_size(const Config& config, const Tiling& tiling, const Shape& shape,
                     std::uint32_t cores) const override {
    TileSize tile{tiling.rows, tiling.columns};
    // Below this many products, waking another core takes longer than it saves.
    constexpr double kWorthACore = 1 << 17;
    const double products = 1.0 * std::max(shape.m, 8U) * shape.n * shape.k * shape.b;
    cores = static_cast<std::uint32_t>(std::clamp(products / kWorthACore, 1.0, 1.0 * cores));

    std::uint64_t down = ceil_div(shape.m, tile.rows);
    std::uint64_t across = ceil_div(shape.n, tile.columns);
    for (;;) {
      tile.rows = round_up(ceil_div(shape.m, down), config.m0);
      tile.columns = round_up(ceil_div(shape.n, across), config.n0);
      const std::uint64_t tiles =
          times(ceil_div(shape.m, tile.rows) * ceil_div(shape.n, tile.columns), shape.b);
      const bool can_narrow = tile.columns > config.n0;
      const bool can_shorten = tile.rows > config.m0;
      if (tiles % cores == 0 || tiles >= 8ULL * cores || !(can_narrow || can_shorten)) return tile;
      // Tiles that share columns each copy them, so narrowing is the cheaper cut.
      ++(can_narrow && (!can_shorten || 2 * tile.columns >= tile.rows) ? across : down);
    }
  }

  void define(BuildOptions& options, const Choice& choice, const Tiling& tiling,
              const Target& target) const override {
    std::uint32_t vector = 16;
    while (vector > 4 && (vector > target.device.vector_width || choice.config.n0 % vector != 0))
      vector /= 2;
    options.define("TILE_M", tiling.rows).define("TILE_N", tiling.columns).define("VECTOR", vector);
    if (target.types.is_integer()) options.define("HOST_HAS_VNNI", host_has_vnni());
  }

  void offer(const Candidates& candidates) const override { offer_blockings(candidates); }

  bool suits(const Choice& choice, const Shape& shape) const override {
    // A tile of one block of rows reads all of B again for each.
    const std::uint32_t m0 = choice.config.m0;
    return choice.launch.tile[0] != m0 || shape.m <= 8 * m0 || shape.n <= 64;
  }
};

}  // namespace

const Description& cached_description() {
  static const auto* const description = new CachedKernel;
  return *description;
}

}  // namespace mlgo::kernels
