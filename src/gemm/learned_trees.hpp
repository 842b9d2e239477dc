#pragma once

#include <string>
#include <vector>

#include "mlgo/device.hpp"
#include "mlgo/heuristics.hpp"
#include "selection/selector.hpp"

// Learned trees hold for the driver and the kernels that they were measured with.
namespace mlgo::gemm {

/// What differs now from what a file's `<trained-on>` says, for the trees that this device asks.
std::vector<std::string> changes_since_learning(const Heuristics& trees, const Device& device);
/// The same for installed trees, which are for one device alone.
std::vector<std::string> changes_since_installing(const Heuristics& trees, const Device& device);

/// These give the selector a file, and return all the warnings about it.
std::vector<std::string> use_trees(selection::Selector& selector, const Heuristics& trees,
                                   const std::string& name, const Device& device);
std::vector<std::string> use_installed_trees(selection::Selector& selector, const Device& device);

}  // namespace mlgo::gemm
