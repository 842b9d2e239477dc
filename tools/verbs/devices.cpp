#include "opencl/devices.hpp"

#include <fmt/core.h>

#include <iostream>

#include "cli/device_facts.hpp"
#include "cli/device_trees.hpp"
#include "cli/json.hpp"

namespace mlgo::cli {
namespace {

class DevicesVerb : public Verb {
 public:
  void declare(CLI::App& command) override {
    options_.declare(command);
    add_json(command, json_);
  }

  ExitStatus run() override {
    const std::vector<Device> devices =
        opencl::list_devices([](const std::string& line) { warn(line); });
    const cl_device_id chosen = chosen_device();
    Json list = Json::array();
    std::string text;
    for (std::size_t index = 0; index < devices.size(); ++index) {
      const Device& device = devices[index];
      const std::string origin =
          origin_of(*trees_for(device, options_.runtime.mlgo_file), options_.dtype);
      list.push_back(device_fields(device));
      list.back().update(
          {{"index", index}, {"selected", device.id == chosen}, {"heuristics", origin}});
      text += fmt::format("{}: {}{}\n{}   Heuristics: {}\n", index, device.name,
                          device.id == chosen ? " (selected)" : "", device_lines(device), origin);
      text += installed_line(list.back()["installed"] = installed_fields(device));
    }
    std::cout << (json_ ? text_of(list) + '\n' : text);
    if (const std::string hint = opencl::unregistered_driver_hint(); !hint.empty()) warn(hint);
    return kDone;
  }

 private:
  /// A user whose choice matches nothing needs the list all the more.
  cl_device_id chosen_device() const {
    try {
      return find_device(options_.runtime.device).id;
    } catch (const Error& error) {
      warn(error.what());
      return nullptr;
    }
  }

  DeviceOptions options_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_devices() { return std::make_unique<DevicesVerb>(); }

}  // namespace mlgo::cli
