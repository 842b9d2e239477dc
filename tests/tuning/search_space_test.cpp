#include "tuning/search/search_space.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "kernels/posed_devices.hpp"
#include "kernels/registry.hpp"

namespace mlgo::tuning {
namespace {

Device small_gpu() {
  Device device = testing::posed_hopper();
  device.compute_capability = 0;
  device.max_work_group_size = 64;
  device.local_memory_bytes = 16 << 10;
  return device;
}

/// Calls `check(target, rhs)` for each device, data type and use of the RHS.
template <typename Check>
void for_each_target(Check check) {
  for (const Device& device : {testing::posed_hopper(), small_gpu(), testing::posed_cpu()}) {
    for (const DataType dtype : types::data_types()) {
      const kernels::Target target{device, types::types_of(dtype)};
      SCOPED_TRACE(to_string(dtype));
      check(target, RhsUse::Constant);
      if (!target.types.has_blocks()) check(target, RhsUse::Changing);
    }
  }
}

std::vector<Choice> space_of(const kernels::Target& target, RhsUse rhs, Mode mode) {
  return search_space(target.device, target.types.dtype, rhs, mode);
}

TEST(SearchSpace, EachModeStartsWithTheQuickerOne) {
  for_each_target([](const kernels::Target& target, RhsUse rhs) {
    std::vector<Choice> quicker;
    for (const Mode mode : {Mode::Rapid, Mode::Normal, Mode::Exhaustive}) {
      const std::vector<Choice> space = space_of(target, rhs, mode);
      ASSERT_GE(space.size(), std::max<std::size_t>(quicker.size(), 1));
      EXPECT_TRUE(std::equal(quicker.begin(), quicker.end(), space.begin()));
      quicker = space;
    }
  });
}

TEST(SearchSpace, EveryCandidateCanRunAndSetsNoIdleField) {
  for_each_target([](const kernels::Target& target, RhsUse rhs) {
    const std::vector<Choice> space = space_of(target, rhs, Mode::Normal);
    for (const Choice& choice : space) {
      EXPECT_EQ(kernels::why_unsupported(choice, target), std::nullopt);
      EXPECT_EQ(std::count(space.begin(), space.end(), choice), 1);
      if (target.device.compute_capability != 0) continue;
      EXPECT_FALSE(kernels::uses_ptx(choice.launch));
      EXPECT_TRUE(choice.launch.balance || choice.launch.resident == 0);
    }
  });
}

TEST(SearchSpace, TheQuickestModeHasACandidateForAnyShape) {
  for_each_target([](const kernels::Target& target, RhsUse rhs) {
    const std::vector<Choice> space = space_of(target, rhs, Mode::Rapid);
    for (const Shape& shape :
         {Shape{1, 1, 256}, {1, 4096, 4096}, {24, 512, 512}, {4096, 1, 256}, {4096, 4096, 4096}}) {
      const auto is_suited = [&](const Choice& choice) { return suits(choice, shape); };
      EXPECT_TRUE(std::any_of(space.begin(), space.end(), is_suited)) << shape.m << "x" << shape.n;
    }
  });
}

TEST(SearchSpace, OneRowOfWeightsHasACandidateOfOneRow) {
  for_each_target([](const kernels::Target& target, RhsUse rhs) {
    if (rhs != RhsUse::Constant) return;
    const std::vector<Choice> space = space_of(target, rhs, Mode::Normal);
    EXPECT_TRUE(std::any_of(space.begin(), space.end(), [](const Choice& choice) {
      return choice.config.m0 == 1 && choice.launch.kernel != Kernel::Block;
    }));
  });
}

TEST(SearchSpace, EveryKernelIsOfferedSomewhere) {
  std::set<Kernel> offered;
  for_each_target([&](const kernels::Target& target, RhsUse rhs) {
    for (const Choice& choice : space_of(target, rhs, Mode::Normal))
      offered.insert(choice.launch.kernel);
  });
  EXPECT_EQ(offered.size(), kernels::all_kernels().size());
}

}  // namespace
}  // namespace mlgo::tuning
