#include "gemm/choice_traits.hpp"

#include <algorithm>

#include "base/environment.hpp"
#include "gemm/elements.hpp"
#include "gemm/format.hpp"
#include "gemm/sources.hpp"
#include "gemm/tiling.hpp"

namespace mlgo::gemm {
namespace {

// Every size is first held to these, so that no later product of them overflows.
constexpr std::uint32_t kMostWorkItems = 1024;
constexpr std::uint32_t kMostTile = 16384;
constexpr std::uint32_t kWidestPanel = 256;
// `cached` keeps its tiles on the stack of one of the driver's threads.
constexpr std::size_t kMostPrivateBytes = std::size_t{1} << 20;
// This many products of two bytes add up to less than 2^24.
constexpr std::uint32_t kExactBytesInFloat = 256;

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
      return {{4, 16}, {4, 16}, {4, 64}, true};
    case Kernel::Gemv:
      return {{1, 16}, {4, 16}, {4, 32}, true};
    case Kernel::Cached:
      return {{1, 32}, {4, 256}, {1, 4096}, false};
    case Kernel::Mma:
      return {{2, 16}, {4, 32}, {64, 128}, true};
    case Kernel::Wgmma:
      return {{2, 4}, {16, 64}, {64, 128}, true};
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
  rules.at_most(launch.stages, 16, "stages");
  rules.at_most(launch.resident, 32, "resident work-groups");

  const bool is_cached = launch.kernel == Kernel::Cached;
  const bool is_tiled = launch.kernel == Kernel::Tiled;
  const bool is_tensor = uses_tensor_cores(launch.kernel);
  rules.unset(!is_cached && (launch.tile[0] != 0 || launch.tile[1] != 0), "tile");
  rules.unset(!is_tiled && !is_tensor && launch.stages != 0, "stages");
  rules.unset((!abilities.splits_k || is_tensor) && launch.async, "async");
  rules.unset(!abilities.splits_k && (launch.split_k > 1 || launch.balance || launch.resident != 0),
              "split_k, balance or resident");
  rules.need(!launch.balance || launch.split_k <= 1, "split_k or balance, not both");
}

void check_formats(Requirements& rules, const Choice& choice, DataType dtype,
                   const Device& device) {
  const Config& config = choice.config;
  const PackFormat rhs = rhs_format(choice);
  if (uses_tensor_cores(choice.launch.kernel)) {
    rules.need(rhs.kind == PackFormat::Kind::Plain ||
                   (config.transpose_rhs && config.h0 == 1 && config.v0 == 1 &&
                    !config.interleave_lhs && !config.interleave_rhs && !config.export_cl_image),
               "transpose_rhs, with h0 and v0 of 1, no interleaving and no image");
  } else if (choice.launch.kernel != Kernel::Block) {
    for (const PackFormat& format : {lhs_format(choice), rhs}) {
      rules.need(format.kind != PackFormat::Kind::Blocks && format.width <= kWidestPanel,
                 "panels: interleaved, not transposed, no image, and n0·h0 and m0·v0 from 1 to " +
                     std::to_string(kWidestPanel));
    }
    rules.need(lhs_format(choice).width % 4 == 0 || lhs_format(choice).width <= 32,
               "m0·v0 to be a multiple of 4, or at most 32");
  } else if (rhs.image) {
    const std::uint32_t run = rhs.runs_along_k ? rhs.depth : rhs.width;
    rules.need(dtype != DataType::QASYMM8, "a float type for export_cl_image");
    rules.need(device.max_image_width != 0, "images for export_cl_image, and the device has none");
    rules.need(run == 4 || run == 8 || run == 16,
               std::string(rhs.runs_along_k ? "k0" : "n0") + " of 4, 8 or 16 for export_cl_image");
  }
}

std::size_t local_memory_limit(const Choice& choice, const Device& device) {
  // Hopper runs more than it reports. That is as undocumented as cp.async, so the two go together.
  const bool is_hopper = uses_ptx(choice.launch) && device.compute_capability == 90;
  return is_hopper ? std::size_t{224} << 10 : device.local_memory_bytes;
}

void check_tensor_tiling(Requirements& rules, const Choice& choice, const Tiling& tiling,
                         DataType dtype, const Device& device) {
  const bool is_wgmma = choice.launch.kernel == Kernel::Wgmma;
  const std::uint32_t line = kLineBytes / element_bytes(dtype);
  const std::uint32_t team_rows = is_wgmma ? 32 : 8;
  const std::uint32_t items = tiling.work_items();
  rules.need(dtype != DataType::F32, "F16 or QASYMM8");
  rules.need(choice.config.k0 == line,
             "a k0 of " + std::to_string(line) + " for " + to_string(dtype));
  rules.need(tiling.lws[0] % 4 == 0 && tiling.lws[1] % team_rows == 0 && tiling.lws[2] == 1 &&
                 (items == 64 || items == 128 || items == 256),
             "an lws that is a multiple of 4x" + std::to_string(team_rows) +
                 ", with 64, 128 or 256 work-items");
  rules.at_most(std::uint64_t{choice.config.m0} * choice.config.n0, 128, "sums in a work-item");
  rules.need(tiling.stages >= (is_wgmma ? 3 : 2),
             is_wgmma ? "3 stages or more" : "2 stages or more");
  rules.need(!is_wgmma || device.compute_capability == 90, "a Hopper GPU");
}

void check_tiling(Requirements& rules, const Choice& choice, DataType dtype, const Device& device) {
  const Launch& launch = choice.launch;
  const Tiling tiling = tiling_of(choice, device);
  rules.at_most(tiling.work_items(), device.max_work_group_size, "work-items in a group");
  rules.at_most(tiling.local_bytes, local_memory_limit(choice, device), "bytes of local memory");
  rules.need(!uses_ptx(launch) || device.compute_capability >= 80,
             std::string("an NVIDIA GPU of compute capability 8.0 or more") +
                 (launch.async ? " for async=1" : ""));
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
      rules.need(dtype != DataType::QASYMM8 || choice.config.k0 <= kExactBytesInFloat,
                 "a k0 of at most " + std::to_string(kExactBytesInFloat) + " for QASYMM8");
      break;
    case Kernel::Mma:
    case Kernel::Wgmma:
      check_tensor_tiling(rules, choice, tiling, dtype, device);
      break;
  }
}

}  // namespace

ChoiceTraits traits_of(const Choice& choice, DataType dtype, const Device& device) {
  Requirements rules(choice.launch.kernel);
  check_sizes(rules, choice);
  const Tiling tiling = rules.unmet() ? Tiling{} : tiling_of(choice, device);
  const PackFormat rhs = rhs_format(choice);
  return {to_string(rhs), !uses_ptx(choice.launch) && !rhs.image, tiling.local_bytes,
          tiling.work_items(), source_hash(choice.launch.kernel, dtype)};
}

bool ptx_is_allowed() { return environment("MLGO_INLINE_PTX") != "0"; }

std::optional<std::string> why_unsupported(const Choice& choice, DataType dtype,
                                           const Device& device) {
  Requirements rules(choice.launch.kernel);
  check_sizes(rules, choice);
  if (!rules.unmet()) check_formats(rules, choice, dtype, device);
  if (!rules.unmet()) check_tiling(rules, choice, dtype, device);
  return rules.unmet();
}

}  // namespace mlgo::gemm
