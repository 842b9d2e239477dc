#include <algorithm>

#include "kernels/block/arithmetic.hpp"
#include "kernels/candidates.hpp"

namespace mlgo::kernels {
namespace {

/// The lanes that each read one step of A.
constexpr std::uint32_t kSharers = 8;

// Intel's GPUs hold 32 sums in registers for each of 8 lanes. The last suits any sub-group.
constexpr Designs kShuffleDesigns = {
    {Mode::Rapid, 8, 4, 4, {8, 8, 1}, 0, 0},
    {Mode::Normal, 4, 4, 4, {64, 1, 1}, 0, 0},
};

// Bytes and block-quantised weights would spill with these.
constexpr Designs kFloatShuffleDesigns = {
    {Mode::Rapid, 4, 4, 2, {16, 4, 1}, 0, 0},
    {Mode::Normal, 4, 8, 4, {8, 8, 1}, 0, 0},
};

bool has_intel_sub_groups(const Device& device) { return device.has("cl_intel_subgroups"); }

bool can_require_sub_group(const Device& device, std::uint32_t size) {
  const auto& sizes = device.sub_group_sizes;
  return device.has("cl_intel_required_subgroup_size") &&
         std::find(sizes.begin(), sizes.end(), size) != sizes.end();
}

class ShuffleKernel : public Description {
 public:
  // OpenCL C has a function `shuffle`, so the entry point cannot have that name.
  ShuffleKernel() : Description({"block/shuffle.cl", "shuffle_blocks", Packing::Any}) {}

  void require(Requirements& rules, const Target& target) const override {
    const Device& device = target.device;
    rules.need(has_intel_sub_groups(device) ||
                   (device.opencl_c_version >= 300 && device.has("cl_khr_subgroups")),
               "sub-groups: Intel's, or Khronos's with OpenCL C 3.0");
  }

  Fields fields(const types::Types& /*types*/) const override {
    return {{1, 16}, {1, 16}, {1, 16}, {Range{kSharers, kAnyLws.most}, kAnyLws, kOnlyOne}};
  }

  void constrain(Requirements& rules, const Choice& /*choice*/, const Tiling& tiling,
                 const Target& target) const override {
    rules.need(tiling.lws[1] == 1 || can_require_sub_group(target.device, tiling.lws[0]),
               "an lws along M of 1, or one along N that it can require as its sub-group size");
  }

  Choice fallback_of(Choice choice, const types::Types& /*types*/) const override {
    choice.launch.kernel = Kernel::Block;
    return choice;
  }

  Lws default_lws(const Config& /*config*/, std::uint32_t /*m*/) const override {
    return {32, 1, 1};
  }

  void define(BuildOptions& options, const Choice& /*choice*/, const Tiling& tiling,
              const Target& target) const override {
    const std::uint32_t lanes = tiling.lws[0];
    options.define("SUB_GROUP", can_require_sub_group(target.device, lanes) ? lanes : 0);
    if (!has_intel_sub_groups(target.device)) options.use_opencl_c_3();
    define_arithmetic(options, target);
  }

  void offer(const Candidates& candidates) const override {
    if (!candidates.target.device.is_gpu) return;
    const auto offer = [&](Designs designs) {
      for (const Design& design : designs) {
        Choice choice = candidates.choice(design, candidates.likeliest_family(), false);
        choice.launch.balance = false;
        if (design.tier == candidates.tier) candidates.offer(choice);
      }
    };
    offer(kShuffleDesigns);
    const types::Types& types = candidates.target.types;
    if (!types.is_integer() && !types.has_blocks()) offer(kFloatShuffleDesigns);
  }
};

}  // namespace

const Description& shuffle_description() {
  static const auto* const description = new ShuffleKernel;
  return *description;
}

}  // namespace mlgo::kernels
