#pragma once

#include <optional>
#include <string>

#include "mlgo/heuristics.hpp"

// The trees that `mlgo learn --install` keeps for a device.
namespace mlgo::selection {

/// `$XDG_DATA_HOME/mlgo/IP.mlgo`, whether it exists or not. Empty if the user has no home.
std::string installed_path(const std::string& ip);

struct Installed {
  std::string path;
  std::optional<Heuristics> trees;  ///< Unset if there are none, or `MLGO_INSTALLED` is 0.
  std::string fault;                ///< A warning, if there is a file that does not load.
};

Installed load_installed(const std::string& ip);

}  // namespace mlgo::selection
