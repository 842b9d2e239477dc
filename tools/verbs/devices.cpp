#include "opencl/devices.hpp"

#include <fmt/core.h>

#include <iostream>

#include "cli/device_trees.hpp"
#include "cli/json.hpp"

namespace mlgo::cli {
namespace {

Json device_fields(const Device& device) {
  return {{"name", device.name},
          {"type", device.is_gpu ? "gpu" : "cpu"},
          {"ip", device.ip},
          {"family", device.family},
          {"vendor", device.vendor},
          {"platform", device.platform},
          {"driver", device.driver},
          {"compute_units", device.compute_units},
          {"clock_mhz", device.clock_mhz},
          {"vector_width", device.vector_width},
          {"max_work_group_size", device.max_work_group_size},
          {"local_memory_bytes", device.local_memory_bytes},
          {"global_memory_bytes", device.global_memory_bytes},
          {"max_buffer_bytes", device.max_buffer_bytes},
          {"images", device.max_image_width > 0}};
}

std::string describe(const Device& device) {
  const std::string images =
      device.max_image_width == 0
          ? "no images"
          : fmt::format("images to {} x {}", device.max_image_width, device.max_image_height);
  return fmt::format(
      "   Type:       {}, IP {}, family {}\n"
      "   Driver:     {} {}\n"
      "   Compute:    {} units at {} MHz, vectors of {} floats, work-groups to {}\n"
      "   Memory:     {} MiB, buffers to {} MiB, {} KiB local, {}\n",
      device.is_gpu ? "gpu" : "cpu", device.ip, device.family, device.platform, device.driver,
      device.compute_units, device.clock_mhz, device.vector_width, device.max_work_group_size,
      device.global_memory_bytes >> 20, device.max_buffer_bytes >> 20,
      device.local_memory_bytes >> 10, images);
}

class DevicesVerb : public Verb {
 public:
  void declare(CLI::App& command) override {
    options_.declare(command);
    add_json(command, json_);
  }

  ExitStatus run() override {
    const std::vector<Device> devices = list_devices();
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
                          device.id == chosen ? " (selected)" : "", describe(device), origin);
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
