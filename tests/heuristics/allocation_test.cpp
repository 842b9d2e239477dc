#include <cstdlib>
#include <new>

#include "heuristics/samples.hpp"

namespace {
thread_local std::size_t allocations = 0;
}

// Out of line, or GCC takes `free` after `new` for a mismatch.
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  ++allocations;
  return std::malloc(size == 0 ? 1 : size);
}
[[gnu::noinline]] void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace mlgo::testing {
namespace {

TEST(Query, AllocatesNothing) {
  const std::string ip = "a-name-too-long-to-fit-inside-a-string-object";
  const std::size_t at_start = allocations;
  const Heuristics trees =
      Heuristics::parse(file_of({{"gemm-type", "l, 0, gemm-type, native", ip},
                                 {"gemm-config-native", "l, 0, gemm-config-native, [1,4,4]", ip}}));
  const Query query{ip, DataType::F32, {8, 8, 8}, RhsUse::Changing};
  ASSERT_GT(allocations, at_start) << "allocations are not being counted";

  const std::size_t before = allocations;
  const bool answers =
      trees.choose(query) && trees.gemm_type(query) && !trees.config(GemmType::Reshaped, query);
  EXPECT_EQ(allocations - before, 0U);
  EXPECT_TRUE(answers);
}

}  // namespace
}  // namespace mlgo::testing
