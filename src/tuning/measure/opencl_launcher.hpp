#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shapes/shape.hpp"
#include "tuning/measure/opencl_testbed.hpp"
#include "tuning/measure/trial_runner.hpp"

namespace mlgo::tuning {

/// Runs candidates as a user would: through a runtime's plans.
class OpenClLauncher : public Launcher {
 public:
  OpenClLauncher(OpenClTestbed& testbed, Options options)
      : testbed_(testbed), options_(std::move(options)) {}

  void build(const Trial& trial) override;
  Call prepare(const Trial& trial) override;

 private:
  OpenClTestbed& testbed_;
  Options options_;
  std::optional<Runtime> compiler_;

  // The last shape's weights are kept for the candidates that share their layout.
  shapes::Key packed_shape_{};
  std::map<std::string, std::vector<PackedRhs>> weights_by_layout_;
};

}  // namespace mlgo::tuning
