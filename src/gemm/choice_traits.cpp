#include "gemm/choice_traits.hpp"

#include <algorithm>

#include "gemm/format.hpp"
#include "gemm/product.hpp"
#include "gemm/sources.hpp"
#include "gemm/tiling.hpp"
#include "mlgo/error.hpp"

namespace mlgo::gemm {
namespace {

// Every size is first held to these, so that no later product of them overflows.
constexpr std::uint32_t kMostWorkItems = 1024;
constexpr std::uint32_t kMostTile = 16384;
constexpr std::uint32_t kWidestPanel = 256;
// `cached` keeps its tiles on the stack of one of the driver's threads.
constexpr std::size_t kMostPrivateBytes = std::size_t{1} << 20;

/// The values of one config field that a kernel takes.
struct Range {
  std::uint32_t multiple;
  std::uint32_t most;
};

struct Abilities {
  Range m0, n0, k0;
  bool splits_k;
};

Abilities abilities_of(Kernel kernel) {
  switch (kernel) {
    case Kernel::Tiled:
      return {{4, 16}, {4, 16}, {8, 64}, true};
    case Kernel::Gemv:
      return {{1, 16}, {4, 16}, {4, 32}, true};
    case Kernel::Cached:
      return {{1, 32}, {4, 256}, {1, 4096}, false};
    case Kernel::Block:
      break;
  }
  return {{1, 16}, {1, 32}, {1, 16}, false};
}

/// Keeps the first requirement that is not met.
class Requirements {
 public:
  explicit Requirements(Kernel kernel) : kernel_(kernel) {}

  void need(bool met, const std::string& what) {
    if (!met && !unmet_) unmet_ = "the " + to_string(kernel_) + " kernel needs " + what;
  }
  void within(const char* field, std::uint32_t value, Range range) {
    need(value != 0 && value % range.multiple == 0 && value <= range.most,
         field + (range.multiple > 1 ? " in steps of " + std::to_string(range.multiple) : "") +
             " from " + std::to_string(range.multiple) + " to " + std::to_string(range.most) +
             ", not " + std::to_string(value));
  }
  void at_most(std::uint64_t value, std::uint64_t limit, const char* unit) {
    need(value <= limit,
         std::to_string(value) + " " + unit + " here, and the limit is " + std::to_string(limit));
  }
  void unset(bool is_set, const char* field) {
    need(!is_set, "no " + std::string(field) + ": it would have no effect");
  }

  const std::optional<std::string>& unmet() const { return unmet_; }

 private:
  Kernel kernel_;
  std::optional<std::string> unmet_;
};

void check_sizes(Requirements& rules, const Choice& choice) {
  const Launch& launch = choice.launch;
  const Abilities abilities = abilities_of(launch.kernel);
  rules.within("m0", choice.config.m0, abilities.m0);
  rules.within("n0", choice.config.n0, abilities.n0);
  rules.within("k0", choice.config.k0, abilities.k0);
  for (const std::uint32_t size : launch.lws) rules.at_most(size, kMostWorkItems, "work-items");
  for (const std::uint32_t size : launch.tile) rules.at_most(size, kMostTile, "lines in a tile");
  rules.at_most(launch.stages, 8, "stages");
  rules.at_most(launch.resident, 32, "resident work-groups");

  const bool is_cached = launch.kernel == Kernel::Cached;
  const bool is_tiled = launch.kernel == Kernel::Tiled;
  rules.unset(!is_cached && (launch.tile[0] != 0 || launch.tile[1] != 0), "tile");
  rules.unset(!is_tiled && launch.stages != 0, "stages");
  rules.unset(!abilities.splits_k && launch.async, "async");
  rules.unset(!abilities.splits_k && (launch.split_k > 1 || launch.balance || launch.resident != 0),
              "split_k, balance or resident");
  rules.need(!launch.balance || launch.split_k <= 1, "split_k or balance, not both");
}

void check_formats(Requirements& rules, const Choice& choice, const Device& device) {
  const Format rhs = rhs_format(choice);
  if (choice.launch.kernel != Kernel::Block) {
    for (const Format& format : {lhs_format(choice), rhs}) {
      rules.need(format.kind != Format::Kind::Blocks && format.width <= kWidestPanel,
                 "panels: interleaved, not transposed, no image, and n0·h0 and m0·v0 from 1 to " +
                     std::to_string(kWidestPanel));
    }
    rules.need(lhs_format(choice).width % 4 == 0 || lhs_format(choice).width <= 32,
               "m0·v0 to be a multiple of 4, or at most 32");
  } else if (rhs.image) {
    const std::uint32_t run = rhs.runs_along_k ? rhs.depth : rhs.width;
    rules.need(device.max_image_width != 0, "images for export_cl_image, and the device has none");
    rules.need(run == 4 || run == 8 || run == 16,
               std::string(rhs.runs_along_k ? "k0" : "n0") + " of 4, 8 or 16 for export_cl_image");
  }
}

std::size_t local_memory_limit(const Choice& choice, const Device& device) {
  // Hopper runs more than it reports. That is as undocumented as cp.async, so the two go together.
  const bool is_hopper = choice.launch.async && device.compute_capability == 90;
  return is_hopper ? std::size_t{224} << 10 : device.local_memory_bytes;
}

void check_tiling(Requirements& rules, const Choice& choice, const Device& device) {
  const Launch& launch = choice.launch;
  const Tiling tiling = tiling_of(choice, device);
  rules.at_most(tiling.work_items(), device.max_work_group_size, "work-items in a group");
  rules.at_most(tiling.local_bytes, local_memory_limit(choice, device), "bytes of local memory");
  rules.need(!launch.async || device.compute_capability >= 80,
             "an NVIDIA GPU of compute capability 8.0 or more for async=1");
  switch (launch.kernel) {
    case Kernel::Block:
      rules.need(tiling.lws[2] == 1, "an lws of two sizes");
      break;
    case Kernel::Tiled:
      rules.need(launch.async ? tiling.stages >= 2 : tiling.stages == 2,
                 "2 stages, or more with async=1");
      break;
    case Kernel::Gemv:
      rules.need(tiling.lws[1] == 1, "an lws of 1 along M");
      break;
    case Kernel::Cached:
      rules.need(!device.is_gpu, "a CPU");
      rules.need(tiling.work_items() == 1, "a work-group of one");
      rules.need(tiling.rows % choice.config.m0 == 0 && tiling.columns % choice.config.n0 == 0,
                 "a tile that is a multiple of m0 x n0");
      rules.at_most(tiling.private_bytes, kMostPrivateBytes, "bytes for its tiles");
      break;
  }
}

}  // namespace

ChoiceTraits traits_of(const Choice& choice, DataType dtype, const Device& device) {
  require_kernels_for(dtype);
  Requirements rules(choice.launch.kernel);
  check_sizes(rules, choice);
  const Tiling tiling = rules.unmet() ? Tiling{} : tiling_of(choice, device);
  const Format rhs = rhs_format(choice);
  return {to_string(rhs), !choice.launch.async && !rhs.image, tiling.local_bytes,
          tiling.work_items(), source_hash(choice.launch.kernel)};
}

std::optional<std::string> objection_to(const Choice& choice, DataType dtype,
                                        const Device& device) {
  if (dtype != DataType::F32) return "this version has no kernels for " + to_string(dtype);
  Requirements rules(choice.launch.kernel);
  check_sizes(rules, choice);
  if (!rules.unmet()) check_formats(rules, choice, device);
  if (!rules.unmet()) check_tiling(rules, choice, device);
  return rules.unmet();
}

}  // namespace mlgo::gemm
