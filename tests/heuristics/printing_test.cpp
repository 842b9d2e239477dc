#include "heuristics/samples.hpp"

namespace mlgo::testing {
namespace {

TEST(Printing, ConfigsPrintAsInAclAndReadBack) {
  const std::pair<Config, const char*> cases[] = {
      {{GemmType::Native, 1, 2, 3}, "Native:{m0: 1, n0: 2, k0: 3, }"},
      {{GemmType::ReshapedOnlyRhs, 4, 8, 16, 1, 2, false, true},
       "ReshapedOnlyRHS:{m0: 4, n0: 8, k0: 16, h0: 2, interleave_rhs: 1, transpose_rhs: 0, "
       "export_cl_image: 0}"},
      {{GemmType::Reshaped, 4, 8, 16, 3, 2, true, false, true, true},
       "Reshaped:{m0: 4, n0: 8, k0: 16, v0: 3, h0: 2, interleave_lhs: 1, interleave_rhs: 0, "
       "transpose_rhs: 1, export_cl_image: 1}"},
  };
  for (const auto& [config, text] : cases) {
    EXPECT_EQ(to_string(config), text);
    EXPECT_EQ(parse_config(text), config);
  }
  EXPECT_EQ(parse_config(" native : {K0:3,m0:1,n0:2} "), cases[0].first);
}

TEST(Printing, ABadConfigNamesItsFault) {
  const std::pair<const char*, const char*> cases[] = {
      {"4,4,4", "expected the form"},
      {"Quick:{m0: 1}", "saw 'Quick'"},
      {"Native:{m0: 1, n0: 2}", "'k0' is missing"},
      {"Native:{m0: 1, m0: 2}", "given twice"},
      {"Native:{h0: 1}", "its fields are m0, n0 and k0"},
      {"Native:{m0: -1}", "an integer from 0"},
      {"Reshaped:{transpose_rhs: 2}", "0 or 1"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT(error_of([&] { parse_config(bad.first); }), HasSubstr(bad.second));
  }
}

TEST(Printing, LaunchesPrintWhatIsSetAndReadBack) {
  const std::pair<Launch, const char*> cases[] = {
      {{}, "kernel=block"},
      {{Kernel::Gemv, {8, 1, 32}}, "kernel=gemv, lws=8x1x32"},
      {{Kernel::Cached, {}, {192, 256}}, "kernel=cached, tile=192x256"},
      {{Kernel::Tiled, {16, 8, 1}, {}, 3, 2, 4, true, true},
       "kernel=tiled, lws=16x8, stages=3, resident=2, split_k=4, balance=1, async=1"},
  };
  for (const auto& [launch, text] : cases) {
    EXPECT_EQ(to_string(launch), text);
    EXPECT_EQ(parse_launch(text), launch);
  }
  EXPECT_EQ(parse_launch(""), Launch{});
  EXPECT_EQ(parse_launch("LWS = 8X1X32 Kernel=GEMV"), cases[1].first);
  for (const char* bad : {"tiled", "kernel=", "kernel=fast", "lws=8", "lws=1x2x3x4", "tile=1x2x3",
                          "async=2", "split_k=-1", "=1"}) {
    EXPECT_THROW(parse_launch(bad), Error) << bad;
  }
}

TEST(Printing, IndexesQueriesAndNames) {
  EXPECT_EQ(to_string(Index{HeuristicType::GemmType, "g76"}),
            "Index(HeuristicType=GEMM_Type,IP=g76,DataType=F32)");
  EXPECT_EQ(to_string(Index{HeuristicType::ConfigNative, "g76", DataType::F16, RhsUse::Changing}),
            "Index(HeuristicType=GEMM_Config_Native,IP=g76,DataType=F16) rhs=changing");
  EXPECT_EQ(to_string(g76({128, 768, 64})), "Query(IP=g76,DataType=F32,M=128,N=768,K=64,B=1)");
  EXPECT_EQ(to_string(HeuristicType::ConfigReshapedOnlyRhs), "GEMM_Config_Reshaped_Only_RHS");
  EXPECT_EQ(to_string(GemmType::ReshapedOnlyRhs), "Reshaped_Only_RHS");
  EXPECT_EQ(to_string(parse_data_type("qAsymm8")), "QASYMM8");
  EXPECT_THAT(error_of([] { parse_data_type("f64"); }), HasSubstr("(f32, f16, qasymm8, bf16, "));
}

TEST(Printing, ANameCannotPutControlCharactersOnATerminal) {
  EXPECT_THAT(to_string(Query{"g\x1b[2J\xff"}), HasSubstr("IP=g\\x1b[2J\\xff,"));
}

}  // namespace
}  // namespace mlgo::testing
