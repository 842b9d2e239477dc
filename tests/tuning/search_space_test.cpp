#include "tuning/search/search_space.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "kernels/posed_devices.hpp"
#include "kernels/registry.hpp"
#include "tuning/search/space.hpp"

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
  for (const Device& device :
       {testing::posed_hopper(), small_gpu(), testing::posed_intel(), testing::posed_cpu()}) {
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

TEST(Space, WalksEndOnChoicesThatRunAndPrintAsTheyAre) {
  Random random(0);
  for_each_target([&](const kernels::Target& target, RhsUse rhs) {
    const std::vector<Choice> listed = space_of(target, rhs, Mode::Rapid);
    const Space space(target.device, target.types.dtype, {false, listed.front()});
    for (std::size_t walk = 0; walk < 12; ++walk) {
      const auto drawn = space.draw_near(listed[walk % listed.size()], rhs, random);
      if (!drawn) continue;
      EXPECT_EQ(kernels::why_unsupported(*drawn, target), std::nullopt);
      EXPECT_EQ(parse_config(to_string(drawn->config)), drawn->config);
      EXPECT_EQ(parse_launch(to_string(drawn->launch)), drawn->launch);
      EXPECT_EQ(space.admitted(*drawn, rhs), drawn);
      if (rhs == RhsUse::Changing) continue;
      EXPECT_EQ(space.layout_of(*drawn), space.layout_of(listed.front()));
    }
  });
}

TEST(Space, WalksChangeEveryFieldOfALeaf) {
  Random random(0);
  std::string seen;
  Device device = testing::posed_hopper();
  device.max_image_width = 4096;
  const Space space(device, DataType::F32, {});
  for (const Choice& centre : {Choice{{GemmType::Native, 4, 4, 8}, {Kernel::Tiled}},
                               Choice{{GemmType::Reshaped, 4, 4, 4}, {}}}) {
    for (int walk = 0; walk < 300; ++walk) {
      if (const auto drawn = space.draw_near(centre, RhsUse::Changing, random)) {
        seen += to_string(drawn->config) + to_string(drawn->launch);
      }
    }
  }
  for (const char* field : {"m0: 8", "n0: 8", "k0: 16", "v0: 2", "h0: 2", "interleave_lhs: 1",
                            "transpose_rhs: 1", "export_cl_image: 1",
                            "lws=", "stages=", "resident=", "split_k=4", "balance=1", "async=1"}) {
    EXPECT_NE(seen.find(field), std::string::npos) << field;
  }
}

}  // namespace
}  // namespace mlgo::tuning
