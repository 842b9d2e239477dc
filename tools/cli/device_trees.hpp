#pragma once

#include <memory>
#include <string>

#include "cli/device_options.hpp"
#include "opencl/devices.hpp"
#include "selection/selector.hpp"

namespace mlgo::cli {

/// The trees that a runtime on this device would ask, with no context made.
inline std::unique_ptr<selection::Selector> trees_for(const Device& device,
                                                      const std::string& mlgo_file) {
  auto selector = std::make_unique<selection::Selector>(opencl::identity_of(device));
  if (!mlgo_file.empty()) {
    for (const std::string& warning : selector->use(Heuristics::load(mlgo_file), mlgo_file))
      warn(warning);
  }
  return selector;
}

/// Which of them answers for an ordinary shape.
inline std::string origin_of(const selection::Selector& trees, DataType dtype) {
  const selection::Selection selection = trees.select({256, 256, 256}, dtype, RhsUse::Changing, {});
  return selection.answered ? selection.explanation.origin : "none";
}

}  // namespace mlgo::cli
