#pragma once

#include <cstdio>
#include <cstdlib>

namespace mlgo::fuzz {

/// Stops the fuzzer, which then keeps the input.
inline void require(bool holds, const char* invariant) {
  if (holds) return;
  std::fprintf(stderr, "broken invariant: %s\n", invariant);
  std::abort();
}

}  // namespace mlgo::fuzz
