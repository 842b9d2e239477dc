#include <gmock/gmock.h>

#include <cstdlib>

#include "error_of.hpp"
#include "resource_caps.hpp"
#include "scratch_folder.hpp"
#include "shapes/large_file.hpp"
#include "shapes/reader.hpp"

namespace mlgo::testing {
namespace {

class ShapesLimits : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!LinearWorkCaps::kCapsMemory) GTEST_SKIP() << "memory cannot be capped under a sanitizer";
  }

  LinearWorkCaps caps_;
};

TEST_F(ShapesLimits, TheCapOnMemoryHolds) {
  void* volatile too_much = std::malloc(2 * LinearWorkCaps::kMoreBytes);
  EXPECT_TRUE(too_much == nullptr);
  std::free(too_much);
}

// The refusal comes at the 1,000,001st shape, so all those before it were read.
TEST_F(ShapesLimits, AMillionShapes) {
  const ScratchFolder folder;
  const std::string path = folder.write("s.csv", shapes_file(1'000'001));
  EXPECT_THAT(
      error_of([&] { shapes::load({path}); }),
      ::testing::HasSubstr("(Ln: 1000002, Col: 1): more shapes than the limit of 1,000,000"));
}

TEST_F(ShapesLimits, AFileWithNoEnd) {
  EXPECT_THAT(error_of([] { shapes::load({"/dev/zero"}); }),
              ::testing::HasSubstr("limit of 256 MiB"));
}

}  // namespace
}  // namespace mlgo::testing
