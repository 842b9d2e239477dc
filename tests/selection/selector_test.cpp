#include "selection/selector.hpp"

#include <set>
#include <thread>

#include "heuristics/samples.hpp"

namespace mlgo::testing {
namespace {

using selection::Selection;
using selection::Selector;
using ::testing::Contains;

/// A lone Native tree, told from the others by its m0.
TreeText native(const std::string& ip, int m0, const std::string& row_end = "") {
  return {"gemm-config-native", "l, 0, gemm-config-native, [" + std::to_string(m0) + ",4,4]", ip,
          row_end};
}

TreeText reshaped(const std::string& ip, int m0) {
  return {"gemm-config-reshaped",
          "l, 0, gemm-config-reshaped, [" + std::to_string(m0) + ",4,4,1,1,0,0,1,0]", ip};
}

TreeText picks(const std::string& ip, const std::string& family) {
  return {"gemm-type", "l, 0, gemm-type, " + family, ip};
}

class Selecting : public ::testing::Test {
 protected:
  void ship(const std::string& name, std::string text) {
    shipped_.emplace_back(name, std::string_view(texts_.emplace_back(std::move(text))));
  }
  std::vector<std::string> use(const std::vector<TreeText>& trees, const char* ip_type = "gpu") {
    return selector_.use(Heuristics::parse(file_of(trees, ip_type)), "my.mlgo");
  }
  Selection select(const selection::Objection& objection = {}, RhsUse rhs = RhsUse::Constant) {
    return selector_.select({8, 16, 32}, DataType::F32, rhs, objection);
  }
  static std::uint32_t m0(const Selection& selection) {
    return selection.answered ? selection.explanation.choice.config.m0 : 0;
  }

  std::deque<std::string> texts_;
  selection::TreeFiles shipped_;
  Selector selector_{{"g76", "bifrost", true}, shipped_};
};

TEST_F(Selecting, WalksTheChainInOrderAndGivesEachReason) {
  ship("cpus", file_of({native("default", 9)}, "cpu"));
  ship("gpus", file_of({native("default", 6)}));
  ship("mali", file_of({native("bifrost", 5), native("g76", 4), native("g71", 9)}));
  use({native("default", 3), native("bifrost", 2), native("g76", 1)});
  const char* const origins[] = {"my.mlgo, trees for the IP g76",
                                 "my.mlgo, trees for the family bifrost",
                                 "my.mlgo, trees for any GPU",
                                 "mali, trees for the IP g76",
                                 "mali, trees for the family bifrost",
                                 "gpus, trees for any GPU",
                                 ""};
  for (std::uint32_t refused = 0; refused <= 6; ++refused) {
    const Selection selection = select([&](const Choice& choice) -> std::optional<std::string> {
      if (choice.config.m0 > refused) return std::nullopt;
      return "too small";
    });
    EXPECT_EQ(m0(selection), refused < 6 ? refused + 1 : 0);
    EXPECT_EQ(selection.explanation.origin, origins[refused]);
    EXPECT_EQ(selection.fell_back, refused > 0);
    ASSERT_EQ(selection.explanation.passed_over.size(), refused);
    for (std::uint32_t i = 0; i < refused; ++i) {
      EXPECT_THAT(selection.explanation.passed_over[i],
                  AllOf(HasSubstr(origins[i]), HasSubstr("cannot run: too small")));
    }
  }
}

TEST_F(Selecting, PrintsTheWholeExplanation) {
  use({picks("bifrost", "native"),
       {"gemm-config-native", "l, 0, gemm-config-native, [8,8,4], kernel=tiled, lws=16x16",
        "bifrost"}});
  const Selection selection = select();
  EXPECT_FALSE(selection.fell_back);
  EXPECT_EQ(to_string(selection.explanation),
            "Query(IP=g76,DataType=F32,M=8,N=16,K=32,B=1)\n"
            "Index(HeuristicType=GEMM_Type,IP=bifrost,DataType=F32)\n"
            "Index(HeuristicType=GEMM_Config_Native,IP=bifrost,DataType=F32)\n"
            "Native:{m0: 8, n0: 8, k0: 4, }\n"
            "kernel=tiled, lws=16x16\n"
            "rhs: constant\n"
            "origin: my.mlgo, trees for the family bifrost\n"
            "passed over: my.mlgo has no F32 trees for the IP g76");
}

TEST_F(Selecting, ShippedTreesAreNoFallbackWithoutAUsersFile) {
  ship("gpus", file_of({native("default", 6)}));
  ship("cpus", file_of({native("default", 7)}, "cpu"));
  EXPECT_FALSE(select().fell_back);
  const Selector on_cpu({"cpu256", "cpu", false}, shipped_);
  EXPECT_EQ(m0(on_cpu.select({1, 1, 1}, DataType::F32, RhsUse::Constant, {})), 7U);
  EXPECT_FALSE(on_cpu.select({1, 1, 1}, DataType::F16, RhsUse::Constant, {}).answered);
}

TEST_F(Selecting, AFileForOtherDevicesGetsAWarningThatListsThem) {
  ship("gpus", file_of({native("default", 6)}));
  EXPECT_THAT(use({native("g71", 1), native("default", 1), native("g710", 1)}, "cpu"),
              ElementsAre(AllOf(HasSubstr("no trees for g76 or bifrost"),
                                HasSubstr("default (ip-type cpu), g71 and g710"))));
  EXPECT_EQ(m0(select()), 6U);
  EXPECT_TRUE(select().fell_back);
  EXPECT_THAT(use({native("bifrost", 1)}), IsEmpty());
}

TEST_F(Selecting, ALeafThatNoDeviceCanRunFallsBack) {
  ship("gpus", file_of({native("default", 6)}));
  EXPECT_THAT(use({native("g76", 0)}), ElementsAre(HasSubstr("my.mlgo: node 0 of tree 0")));
  EXPECT_EQ(m0(select()), 6U);
  EXPECT_THAT(select().explanation.passed_over, Contains(HasSubstr("must be at least 1")));
}

TEST_F(Selecting, EachUseOfTheRhsHasItsTrees) {
  ship("mali", file_of({native("g76", 4), native("g76", 5, ", rhs=changing")}));
  EXPECT_EQ(m0(select({}, RhsUse::Changing)), 5U);
  use({native("g76", 1)});
  EXPECT_EQ(m0(select({}, RhsUse::Changing)), 1U) << "a plain file serves both";
  use({native("g76", 2, ", rhs=changing")});
  EXPECT_EQ(m0(select({}, RhsUse::Changing)), 2U);
  EXPECT_EQ(m0(select()), 4U);
  EXPECT_THAT(select().explanation.passed_over, Contains(HasSubstr("with a constant RHS")));
}

TEST_F(Selecting, AMissingTreeComesFromFurtherDownTheChain) {
  ship("mali", file_of({picks("g76", "native"), native("g76", 4), reshaped("g76", 5)}));
  use({picks("g76", "reshaped")});
  EXPECT_EQ(m0(select()), 5U);
  EXPECT_TRUE(select().fell_back);
  EXPECT_THAT(select().explanation.origin, HasSubstr("the missing tree from mali"));
  EXPECT_THAT(select().explanation.passed_over,
              ElementsAre(HasSubstr("no GEMM_Config_Reshaped tree")));

  use({native("g76", 1), reshaped("g76", 2)});
  EXPECT_EQ(m0(select()), 1U);
  EXPECT_THAT(select().explanation.passed_over, ElementsAre(HasSubstr("no GEMM_Type tree")));

  use({picks("g76", "reshaped-only-rhs")});
  EXPECT_EQ(m0(select()), 4U) << "nobody has that family's tree";
}

TEST_F(Selecting, ListsOnlyTheLeavesThatCanBeReached) {
  ship("mali", file_of({picks("g76", "reshaped"), native("g76", 4), reshaped("g76", 5)}));
  const auto m0s = [&] {
    std::vector<std::uint32_t> all;
    for (const Choice& leaf : selector_.leaves(DataType::F32, RhsUse::Constant)) {
      all.push_back(leaf.config.m0);
    }
    return all;
  };
  EXPECT_THAT(m0s(), ElementsAre(5));
  selector_.use(Heuristics::parse(one_branch("m, <, num, 2.")), "my.mlgo");
  EXPECT_THAT(m0s(), ElementsAre(1, 2));
  EXPECT_THAT(selector_.leaves(DataType::F16, RhsUse::Constant), IsEmpty());
}

TEST_F(Selecting, ReadsNoTreesThatItDoesNotAsk) {
  ship("other", file_of({{"gemm-type", "broken", "g71"}}));
  ship("gpus", file_of({{"gemm-type", "broken", "default"}}));
  ship("mali", file_of({native("g76", 4)}));
  EXPECT_EQ(m0(select()), 4U);
}

TEST_F(Selecting, AReloadIsSafeWhileOthersAsk) {
  ship("mali", file_of({native("g76", 1)}));
  constexpr std::uint32_t kReloads = 100;
  std::vector<std::thread> askers;
  for (int i = 0; i < 8; ++i) {
    askers.emplace_back([&] {
      // Generation g answers with m0 = g + 1.
      for (std::uint64_t generation = 0; generation < kReloads; std::this_thread::yield()) {
        generation = selector_.generation();
        EXPECT_GE(m0(select()), generation + 1);
      }
    });
  }
  for (std::uint32_t reload = 1; reload <= kReloads; ++reload) use({native("g76", reload + 1)});
  for (std::thread& asker : askers) asker.join();
  EXPECT_EQ(m0(select()), kReloads + 1);
}

TEST(ShippedFiles, EachKindOfGpuGetsKernelsThatSuitIt) {
  const auto kernels_of = [](const char* ip, DataType dtype) {
    std::set<Kernel> kernels;
    const selection::Selector selector(selection::identity_of(ip));
    for (const Choice& leaf : selector.leaves(dtype, RhsUse::Constant))
      kernels.insert(leaf.launch.kernel);
    return kernels;
  };
  for (const DataType dtype : {DataType::F16, DataType::BF16, DataType::QASYMM8}) {
    EXPECT_EQ(kernels_of("g76", dtype), (std::set{Kernel::Block, Kernel::Gemv}));
    EXPECT_EQ(kernels_of("intel", dtype), (std::set{Kernel::Shuffle, Kernel::Gemv}));
    std::set<Kernel> ampere = kernels_of("sm86", dtype);
    ampere.erase(Kernel::Gemv);  // It may win on a row or two.
    EXPECT_EQ(ampere, std::set{Kernel::Mma});
  }
}

TEST(ShippedFiles, AllLoadWithoutWarnings) {
  for (const selection::TreeFile& file : selection::shipped_files()) {
    for (const Index& index : file.outline().indexes) {
      const heuristics::Document& trees = file.document(index.dtype);
      EXPECT_THAT(trees.warnings, IsEmpty()) << file.name();
      EXPECT_NE(trees.find(index.type, index.ip, index.dtype, index.rhs), nullptr) << file.name();
    }
  }
}

TEST(TreeFile, ReadsOnlyTheTreesOfTheTypeThatIsAskedFor) {
  TreeText halves = native("g76", 2);
  halves.dtype = "f16";
  const std::string text = file_of({native("g76", 1), halves, reshaped("g76", 3)});
  const selection::TreeFile file("two types", std::string_view(text));
  const auto rows_of = [&](DataType dtype) {
    std::vector<std::uint32_t> rows;
    for (const auto& tree : file.document(dtype).trees) rows.push_back(tree.leaves.at(0).config.m0);
    return rows;
  };
  EXPECT_THAT(rows_of(DataType::F16), ElementsAre(2));
  EXPECT_THAT(rows_of(DataType::F32), ElementsAre(1, 3));
  EXPECT_THAT(rows_of(DataType::QASYMM8), IsEmpty());
}

}  // namespace
}  // namespace mlgo::testing
