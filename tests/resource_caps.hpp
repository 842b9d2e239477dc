#pragma once

#ifdef _WIN32

namespace mlgo::testing {

/// Windows has no such limits.
struct LinearWorkCaps {
  static constexpr bool kCapsMemory = false;
};

}  // namespace mlgo::testing

#else

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <stdexcept>

namespace mlgo::testing {

/// Lowers one of the process's limits while it lives.
class ResourceCap {
 public:
  ResourceCap(int resource, rlim_t most) : resource_(resource) {
    const bool is_known = getrlimit(resource, &before_) == 0;
    const rlimit capped{std::min(most, before_.rlim_cur), before_.rlim_max};
    if (!is_known || setrlimit(resource, &capped) != 0)
      throw std::runtime_error("setrlimit failed");
  }
  ResourceCap(const ResourceCap&) = delete;
  ResourceCap& operator=(const ResourceCap&) = delete;
  ~ResourceCap() { setrlimit(resource_, &before_); }

 private:
  int resource_;
  rlimit before_{};
};

/// Room for work in proportion to the largest input that we take. Quadratic work passes the cap on
/// time, and recursion 10,000 deep passes the one on the stack.
class LinearWorkCaps {
 public:
  static constexpr rlim_t kMoreBytes = rlim_t{512} << 20;
  // A sanitizer maps memory of its own, and dies if it cannot.
#if defined(MLGO_SANITIZED)
  static constexpr bool kCapsMemory = false;
#else
  static constexpr bool kCapsMemory = true;
#endif

 private:
  static rlim_t bytes_mapped() {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return pages * static_cast<rlim_t>(getpagesize());
  }

  ResourceCap memory_{RLIMIT_AS, kCapsMemory ? bytes_mapped() + kMoreBytes : RLIM_INFINITY};
  ResourceCap seconds_{RLIMIT_CPU, static_cast<rlim_t>(std::clock() / CLOCKS_PER_SEC + 120)};
  ResourceCap stack_{RLIMIT_STACK, 256 << 10};
};

}  // namespace mlgo::testing

#endif
