#include "selection/installed.hpp"

#include <algorithm>
#include <filesystem>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "os/process.hpp"

namespace mlgo::selection {

std::string installed_path(const std::string& ip) {
  const std::string folder = os::user_data_folder();
  if (folder.empty()) return {};
  std::string name = to_lower(ip);
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
  return (std::filesystem::u8path(folder) / "mlgo" / (name + ".mlgo")).u8string();
}

Installed load_installed(const std::string& ip) {
  Installed installed{installed_path(ip)};
  const auto path = std::filesystem::u8path(installed.path);
  std::error_code ignored;
  if (environment("MLGO_INSTALLED") == "0" || !std::filesystem::exists(path, ignored)) {
    return installed;
  }
  try {
    // Opening a pipe would wait for ever.
    if (!std::filesystem::is_regular_file(path, ignored)) {
      throw Error(ErrorCode::Io, printable(installed.path) + " is not a file");
    }
    installed.trees = Heuristics::load(installed.path);
  } catch (const Error& error) {
    installed.fault = std::string("the installed trees do not load, so the shipped ones serve: ") +
                      error.what() +
                      ". `mlgo learn --install` replaces them, and `--uninstall` removes them";
  }
  return installed;
}

}  // namespace mlgo::selection
