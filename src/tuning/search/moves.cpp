#include "tuning/search/moves.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "base/arithmetic.hpp"
#include "heuristics/names.hpp"
#include "kernels/candidates.hpp"
#include "kernels/registry.hpp"

namespace mlgo::tuning {
namespace {

using kernels::Packing;
using kernels::Range;

// A description gives no ranges for these.
constexpr Range kResidentRange{1, 32};
constexpr Range kSplitRange{1, 64};
constexpr Range kBlocksInARow{1, 64};

/// Mostly twice or half the value, since hardware comes in powers of two.
std::uint32_t value_near(std::uint32_t value, Range range, Random& random) {
  constexpr double kFactors[] = {2, 2, 2, 1.5, 4.0 / 3, 1};  // 1 stands for one step.
  const double factor = kFactors[random.below(std::size(kFactors))];
  const double steps = 1.0 * value / range.step;
  const double next = random.below(2) == 0 ? std::max(steps * factor, steps + 1)
                                           : std::min(steps / factor, steps - 1);
  const double most = std::floor(1.0 * range.most / range.step);
  return range.step * static_cast<std::uint32_t>(std::clamp(std::round(next), 1.0, most));
}

Config without_foreign_fields(const Config& config) { return parse_config(to_string(config)); }

/// After a change of `m0` or `n0`, keeps the panels as wide and the tiles as large as they were.
void follow_block(Choice& choice, const Config& before, const kernels::Fields& fields) {
  Config& config = choice.config;
  if (config.interleave_rhs && !config.transpose_rhs && before.h0 != 0) {
    config.h0 = std::max(before.n0 * before.h0 / config.n0, 1U);
  }
  if (config.interleave_lhs && before.v0 > 1) {
    config.v0 = std::max(before.m0 * before.v0 / config.m0, 1U);
  }
  auto& [rows, columns] = choice.launch.tile;
  const auto whole_blocks = [&](std::uint32_t size, std::uint32_t block) {
    return static_cast<std::uint32_t>(
        std::min<std::uint64_t>(round_up(size, block), fields.tile.most / block * block));
  };
  rows = rows == before.m0 ? config.m0 : whole_blocks(rows, config.m0);
  columns = whole_blocks(columns, config.n0);
}

void move_split(Launch& launch, Random& random) {
  const std::size_t way = random.below(4);
  launch.balance = way == 0;
  launch.split_k = way <= 1 ? 0 : value_near(std::max(launch.split_k, 2U), kSplitRange, random);
}

void move_packing(Config& config, Packing packing, Random& random) {
  const bool has_lhs = config.family == GemmType::Reshaped && random.below(3) == 0;
  const std::size_t way = packing == Packing::Any ? random.below(4) : 0;
  if (way == 0) {
    std::uint32_t& blocks = has_lhs ? config.v0 : config.h0;
    blocks = value_near(blocks, kBlocksInARow, random);
    return;
  }
  bool& flag = has_lhs    ? config.interleave_lhs
               : way == 1 ? config.interleave_rhs
               : way == 2 ? config.transpose_rhs
                          : config.export_cl_image;
  flag = !flag;
}

}  // namespace

Choice moved(Choice choice, const kernels::Target& target, Random& random) {
  const kernels::Description& description = kernels::description_of(choice.launch.kernel);
  const kernels::Fields fields = description.fields(target.types);
  const kernels::Tiling tiling = kernels::tiling_of(choice, target);
  const Config before = choice.config;
  Config& config = choice.config;
  Launch& launch = choice.launch;

  std::vector<std::function<void()>> moves;
  const auto add_size = [&](std::uint32_t& field, std::uint32_t value, Range range) {
    if (range.most < 2 * range.step) return;
    moves.emplace_back(
        [&random, &field, value, range] { field = value_near(value, range, random); });
  };
  add_size(config.m0, config.m0, fields.m0);
  add_size(config.n0, config.n0, fields.n0);
  add_size(config.k0, config.k0, fields.k0);
  for (std::size_t i = 0; i < launch.lws.size(); ++i) {
    add_size(launch.lws[i], tiling.lws[i], fields.lws[i]);
  }
  add_size(launch.tile[0], tiling.rows, fields.tile);
  add_size(launch.tile[1], tiling.columns, fields.tile);
  if (launch.async || !fields.has_async) add_size(launch.stages, tiling.stages, fields.stages);
  if (fields.splits_k) {
    add_size(launch.resident, std::max(launch.resident, 1U), kResidentRange);
    moves.emplace_back([&] { move_split(launch, random); });
  }
  if (fields.has_async && target.device.compute_capability != 0) {
    moves.emplace_back([&] {
      launch.async = !launch.async;
      launch.stages = 0;
    });
  }
  // Block-quantised weights are packed in one way.
  if (!target.types.has_blocks() && !fields.is_reshaped_only) {
    moves.emplace_back([&] {
      const GemmType family = heuristics::kFamilies[random.below(heuristics::kFamilies.size())];
      config = kernels::Candidates{launch.kernel, target}.config(family, config.m0, config.n0,
                                                                 config.k0);
    });
    if (config.family != GemmType::Native && description.facts.packing != Packing::Lines) {
      moves.emplace_back([&] { move_packing(config, description.facts.packing, random); });
    }
  }
  moves[random.below(moves.size())]();

  // A leaf gives all of its work-group's sizes or none, and so with its tile's.
  for (std::size_t i = 0; i < launch.lws.size() && launch.lws != kernels::Lws{}; ++i) {
    if (launch.lws[i] == 0) launch.lws[i] = tiling.lws[i];
  }
  if (fields.tile.most != 0) {
    if (launch.tile[0] == 0) launch.tile[0] = tiling.rows;
    if (launch.tile[1] == 0) launch.tile[1] = tiling.columns;
  }
  const bool block_moved = config.m0 != before.m0 || config.n0 != before.n0;
  follow_block(choice, block_moved ? before : Config(config), fields);
  config = without_foreign_fields(config);
  return choice;
}

std::optional<Choice> with_layout_of(Choice choice, const Choice& other,
                                     const kernels::Target& target) {
  const kernels::PackFormat wanted = kernels::rhs_format(other, target.types);
  if (kernels::rhs_format(choice, target.types) == wanted) return choice;
  Config& config = choice.config;
  const Config& model = other.config;
  if (model.family == GemmType::Native) {
    config.family = GemmType::Native;
  } else if (config.family == GemmType::Native) {
    config.family = GemmType::ReshapedOnlyRhs;
  }
  config.interleave_rhs = model.interleave_rhs;
  config.transpose_rhs = model.transpose_rhs;
  config.export_cl_image = model.export_cl_image;
  config.h0 =
      wanted.kind == kernels::PackFormat::Kind::Panels ? wanted.width / config.n0 : model.h0;
  config = without_foreign_fields(config);
  if (kernels::why_unsupported(choice, target) ||
      !(kernels::rhs_format(choice, target.types) == wanted)) {
    return std::nullopt;
  }
  return choice;
}

}  // namespace mlgo::tuning
