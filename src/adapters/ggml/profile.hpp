#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "adapters/ggml/encoder.hpp"

namespace mlgo::ggml {

/// Times each step on the device, for `GGML_MLGO_PROFILE`, and prints the totals at its end.
class Profile {
 public:
  ~Profile();

  void run(Engine& engine, const std::vector<Step>& steps);

 private:
  struct Total {
    std::uint64_t runs = 0;
    std::uint64_t last_kernel_ns = 0;
    std::uint64_t elapsed_ns = 0;  ///< Since the step before ended, so with any wait for the host.
  };

  std::map<std::string, Total> totals_;
};

}  // namespace mlgo::ggml
