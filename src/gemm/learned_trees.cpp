#include "gemm/learned_trees.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "base/text.hpp"
#include "gemm/sources.hpp"
#include "opencl/devices.hpp"
#include "selection/chain.hpp"

namespace mlgo::gemm {
namespace {

std::vector<std::string> values_of(const Heuristics& layer, std::string_view wanted) {
  std::vector<std::string> values;
  for (const auto& [key, value] : layer.metadata()) {
    if (key == wanted) values.push_back(value);
  }
  return values;
}

/// Trees from another device are shared on purpose, so only this device's driver is compared.
std::optional<std::string> other_driver(const Heuristics& layer, const Device& device) {
  const std::string start = printable(device.name + " (driver ");
  std::optional<std::string> other;
  for (const std::string& value : values_of(layer, "device")) {
    if (value == start + printable(device.driver) + ")") return std::nullopt;
    if (starts_with(value, start) && value.back() == ')') {
      other = value.substr(start.size(), value.size() - start.size() - 1);
    }
  }
  return other;
}

bool has_other_kernels(const Heuristics& layer) {
  std::set<std::string> unknown;
  for (const std::string& value : values_of(layer, "kernel-sources")) {
    std::istringstream words(value);
    for (std::string hash; words >> hash;) unknown.insert(hash);
  }
  if (unknown.empty()) return false;

  std::set<DataType> dtypes;
  std::set<std::pair<Kernel, DataType>> in_leaves;
  for (const Index& index : layer.indexes()) {
    dtypes.insert(index.dtype);
    if (index.type == HeuristicType::GemmType) continue;
    for (const Choice& leaf : layer.leaves(index))
      in_leaves.emplace(leaf.launch.kernel, index.dtype);
  }
  // Each hash costs a kernel's text, so the likely ones go first.
  for (const auto& [kernel, dtype] : in_leaves) {
    unknown.erase(source_hash(kernel, types::types_of(dtype)));
  }
  for (const DataType dtype : dtypes) {
    for (const Kernel kernel : kernels::all_kernels()) {
      if (!unknown.empty()) unknown.erase(source_hash(kernel, types::types_of(dtype)));
    }
  }
  return !unknown.empty();
}

bool is_asked_by(const Device& device, const Heuristics& layer) {
  const selection::TreeFile file("", layer);
  const std::vector<Index>& indexes = file.outline().indexes;
  return std::any_of(indexes.begin(), indexes.end(), [&](const Index& index) {
    return selection::is_meant_for(opencl::identity_of(device), file, index.ip);
  });
}

}  // namespace

std::vector<std::string> changes_since_learning(const Heuristics& trees, const Device& device) {
  std::set<std::string> changes;
  for (const Heuristics& layer : heuristics::layers_of(trees)) {
    if (!is_asked_by(device, layer)) continue;
    if (const auto driver = other_driver(layer, device)) {
      changes.insert("the driver has changed from " + printable(*driver) + " to " +
                     printable(device.driver));
    }
    if (has_other_kernels(layer)) changes.insert("mlgo's kernels have changed");
  }
  return {changes.begin(), changes.end()};
}

std::vector<std::string> changes_since_installing(const Heuristics& trees, const Device& device) {
  std::vector<std::string> changes = changes_since_learning(trees, device);
  // A new driver may rename its device, and machines with one IP may share a home folder.
  const std::vector<std::string> names = values_of(trees, "device");
  if (!names.empty() && !starts_with(names.front(), printable(device.name + " (driver ")) &&
      names.front() != printable(device.name)) {
    changes.push_back("the device has changed from " + printable(names.front()));
  }
  const std::vector<std::string> poses = values_of(trees, "pose");
  if (!names.empty() && (poses.empty() ? "" : poses.front()) != printable(device.pose)) {
    changes.emplace_back("MLGO_POSE has changed");
  }
  return changes;
}

std::vector<std::string> use_trees(selection::Selector& selector, const Heuristics& trees,
                                   const std::string& name, const Device& device) {
  std::vector<std::string> warnings = selector.use(trees, name);
  if (const auto changes = changes_since_learning(trees, device); !changes.empty()) {
    warnings.push_back(join(changes, " and ") + " since " +
                       (name.empty() ? "the given heuristics were" : printable(name) + " was") +
                       " learned. The trees still serve, but may no longer be the fastest");
  }
  return warnings;
}

std::vector<std::string> use_installed_trees(selection::Selector& selector, const Device& device) {
  const selection::Installed installed = selection::load_installed(device.ip);
  std::vector<std::string> warnings = selector.use_installed(installed);
  if (!installed.trees) return warnings;
  if (const auto changes = changes_since_installing(*installed.trees, device); !changes.empty()) {
    warnings.push_back(join(changes, " and ") + " since " + printable(installed.path) +
                       " was installed. The trees still serve, but may no longer be the fastest: "
                       "run `mlgo learn --install` again, or `mlgo learn --uninstall`");
  }
  return warnings;
}

}  // namespace mlgo::gemm
