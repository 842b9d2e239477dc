#pragma once

#include <memory>
#include <string>

#include "base/text.hpp"
#include "cli/device_options.hpp"
#include "cli/json.hpp"
#include "gemm/learned_trees.hpp"
#include "opencl/devices.hpp"

namespace mlgo::cli {

/// The trees that a runtime on this device would ask, with no context made.
inline std::unique_ptr<selection::Selector> trees_for(const Device& device,
                                                      const std::string& mlgo_file) {
  auto selector = std::make_unique<selection::Selector>(opencl::identity_of(device));
  for (const std::string& warning : gemm::use_installed_trees(*selector, device)) warn(warning);
  if (!mlgo_file.empty()) {
    for (const std::string& warning :
         gemm::use_trees(*selector, Heuristics::load(mlgo_file), mlgo_file, device))
      warn(warning);
  }
  return selector;
}

/// Where the device's installed trees are kept, and whether they are `none`, `damaged`, `stale` or
/// `current`.
inline Json installed_fields(const Device& device) {
  const selection::Installed installed = selection::load_installed(device.ip);
  Json fields = {{"path", installed.path}, {"state", installed.fault.empty() ? "none" : "damaged"}};
  if (!installed.trees) return fields;
  fields["changes"] = gemm::changes_since_installing(*installed.trees, device);
  fields["state"] = fields["changes"].empty() ? "current" : "stale";
  return fields;
}

/// The same as a line of `mlgo devices`, or nothing.
inline std::string installed_line(const Json& fields) {
  const auto state = fields["state"].get<std::string>();
  if (state == "none") return {};
  return "   Installed:  " + printable(fields["path"].get<std::string>()) + " (" + state + ")\n";
}

/// Which of them answers for an ordinary shape.
inline std::string origin_of(const selection::Selector& trees, DataType dtype) {
  const selection::Selection selection = trees.select({256, 256, 256}, dtype, RhsUse::Changing, {});
  return selection.answered ? selection.explanation.origin : "none";
}

}  // namespace mlgo::cli
