#include <numeric>

#include "gemm/fixture.hpp"
#include "gemm/saved/format.hpp"

namespace mlgo::testing {
namespace {

using SavedWeights = Watched;

std::string saved_by(const Runtime& runtime, const PackedRhs& weights) {
  std::string bytes(weights.saved_bytes(), '\0');
  runtime.save_packed(runtime.queue(), weights, bytes.data(), bytes.size());
  return bytes;
}

/// A matrix of 1 × 2 bytes, as version 1 of the format holds it.
const std::string kVersionOne = "mlgo weights 1\nqasymm8 1x2\nab78b22ce1c2f98c88";

TEST_F(SavedWeights, HoldTheValuesWhateverTheLayout) {
  const Runtime runtime = new_runtime();
  const Problem problem{1, 21, 19, 2};
  std::vector<float> values(problem.n * problem.k * problem.batch);
  std::iota(values.begin(), values.end(), 1.0F);
  const DeviceArray b(runtime, ElementType::F32, {values.begin(), values.end()});
  const std::string only_rhs = "gemm-config-reshaped-only-rhs, ";
  std::vector<std::string> leaves{kPlainLeaf, kPanelsLeaf, only_rhs + "[2,3,2,2,0,0,0]",
                                  only_rhs + "[2,4,4,1,0,1,0], kernel=gemv, lws=2x1x2"};
  if (runtime.device().max_image_width != 0) leaves.push_back(only_rhs + "[2,4,4,2,1,1,1]");
  for (const std::string& leaf : leaves) {
    const PackedRhs weights = runtime.pack(runtime.queue(), problem, b.get(), {}, choice_of(leaf));
    const std::string bytes = saved_by(runtime, weights);
    EXPECT_THAT(bytes, ::testing::StartsWith("mlgo weights 1\nf32 2x19x21\n"));
    EXPECT_TRUE(gemm::parse_saved(bytes).values ==
                std::string_view(reinterpret_cast<const char*>(values.data()), values.size() * 4))
        << weights.layout();
  }
}

TEST_F(SavedWeights, ArePackedForTheTreesThatLoadThem) {
  const Runtime first = new_runtime(file_with(kPlainLeaf));
  const Runtime second = new_runtime(file_with(kPanelsLeaf));
  const PackedRhs weights = first.pack(first.queue(), kSmall, Trial(first, {kSmall}).operands.b);
  std::string bytes = saved_by(first, weights);
  const PackedRhs loaded = second.load_packed(second.queue(), bytes.data(), bytes.size());
  EXPECT_EQ(loaded.layout(), "panels8");
  EXPECT_TRUE(multiplies(second, kSmall, &loaded));
  EXPECT_THAT(said_, IsEmpty());
  EXPECT_THAT(error_of([&] { first.save_packed(first.queue(), weights, bytes.data(), 7); }),
              HasSubstr("take " + std::to_string(bytes.size()) + " bytes, not 7"));
}

TEST(SavedFormat, VersionOneIsReadAndAnyDamageIsRefused) {
  EXPECT_EQ(gemm::parse_saved(kVersionOne).values, "ab");
  const auto error_in = [](const std::string& bytes) {
    return error_of([&] { gemm::parse_saved(bytes); });
  };
  for (std::size_t i = 0; i < kVersionOne.size(); ++i) {
    EXPECT_NE(error_in(kVersionOne.substr(0, i)), kNothingThrown);
    for (int flipped = 1; flipped < 256; flipped += 7) {
      std::string bytes = kVersionOne;
      bytes[i] = static_cast<char>(bytes[i] ^ flipped);
      ASSERT_NE(error_in(bytes), kNothingThrown) << bytes;
    }
  }
  EXPECT_THAT(error_in("GGUF"), HasSubstr("not weights that mlgo saved"));
  EXPECT_THAT(error_in("mlgo weights 2\n"), HasSubstr("saved in version 2"));
  EXPECT_THAT(error_in("mlgo weights 1\r\n"), HasSubstr("line ends were changed"));
  EXPECT_THAT(error_in(kVersionOne + "\n"), HasSubstr("46 bytes, and should have 45"));
  EXPECT_THAT(error_in("mlgo weights 1\nf32 2147483647x2147483647x2147483647\n"),
              HasSubstr("should have 18446744073709551615"));
}

}  // namespace
}  // namespace mlgo::testing
