#include "opencl/binary_cache.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <thread>
#include <vector>

#include "base/digest.hpp"
#include "mlgo/error.hpp"
#include "scratch_folder.hpp"

namespace mlgo::opencl {
namespace {

class BinaryCaching : public ::testing::Test {
 protected:
  static std::string file_of(const std::string& key) { return digest(key) + ".mlgo-kernel"; }

  const testing::ScratchFolder folder_;
  const BinaryCache cache_{folder_.path("")};
  const std::string binary_{"\177ELF\0\r\n\xff and more", 17};
};

TEST_F(BinaryCaching, ReturnsWhatWasStoredUnderThatKeyAlone) {
  cache_.store("driver 1", binary_);
  EXPECT_EQ(cache_.find("driver 1"), binary_);
  EXPECT_EQ(cache_.find("driver 2"), std::nullopt);
  folder_.write(file_of("driver 2"), folder_.read(file_of("driver 1")));
  EXPECT_EQ(cache_.find("driver 2"), std::nullopt);
}

TEST_F(BinaryCaching, NeverReturnsADamagedFile) {
  cache_.store("key", binary_);
  const std::string sound = folder_.read(file_of("key"));
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string flipped = sound;
    flipped[at] ^= 1;
    for (const std::string& damaged : {sound.substr(0, at), flipped, sound + sound[at]}) {
      folder_.write(file_of("key"), damaged);
      ASSERT_EQ(cache_.find("key"), std::nullopt) << at;
    }
  }
  cache_.store("key", binary_);
  EXPECT_EQ(cache_.find("key"), binary_);
}

TEST_F(BinaryCaching, DropsWhatWasUsedLongestAgoAndNothingElse) {
  const BinaryCache small(folder_.path(""), 2500);
  const std::string large(1000, 'x');
  folder_.write("notes.txt", large + large + large);
  auto time = std::filesystem::file_time_type::clock::now() - std::chrono::hours(3);
  for (const char* key : {"first", "second"}) {
    small.store(key, large);
    std::filesystem::last_write_time(folder_.path(file_of(key)), time += std::chrono::hours(1));
  }
  ASSERT_TRUE(small.find("first"));
  small.store("third", large);
  EXPECT_TRUE(small.find("first"));
  EXPECT_FALSE(small.find("second"));
  EXPECT_TRUE(small.find("third"));
  EXPECT_EQ(folder_.read("notes.txt").size(), 3000U);
}

TEST_F(BinaryCaching, SharedByWritersGivesOnlyWholeBinaries) {
  std::vector<std::thread> writers;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    writers.emplace_back([this, letter] {
      const BinaryCache own(folder_.path(""));
      for (int turn = 0; turn < 10; ++turn) {
        own.store("key", std::string(20000, letter));
        const std::string found = own.find("key").value_or("?");
        EXPECT_EQ(found, std::string(20000, found[0]));
      }
    });
  }
  for (std::thread& writer : writers) writer.join();
}

TEST_F(BinaryCaching, MissesWhereItCannotWriteOrIsOff) {
  const BinaryCache blocked(folder_.write("file", "") + "/cache");
  EXPECT_THROW(blocked.store("key", binary_), Error);
  EXPECT_EQ(blocked.find("key"), std::nullopt);
  const BinaryCache off("");
  off.store("key", binary_);
  EXPECT_EQ(off.find("key"), std::nullopt);
}

TEST_F(BinaryCaching, LivesWhereTheEnvironmentSays) {
  unsetenv("MLGO_CACHE_DIR");
  unsetenv("XDG_CACHE_HOME");
  unsetenv("HOME");
  EXPECT_EQ(BinaryCache::default_folder(), "");
  setenv("HOME", "/home/me", 1);
  EXPECT_EQ(BinaryCache::default_folder(), "/home/me/.cache/mlgo");
  setenv("XDG_CACHE_HOME", "/xdg", 1);
  EXPECT_EQ(BinaryCache::default_folder(), "/xdg/mlgo");
  setenv("MLGO_CACHE_DIR", "", 1);
  EXPECT_EQ(BinaryCache::default_folder(), "");
}

}  // namespace
}  // namespace mlgo::opencl
