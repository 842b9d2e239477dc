#include "cli/device_facts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "opencl/devices.hpp"

namespace mlgo::cli {
namespace {

std::string language_of(const Device& device) {
  return fmt::format("{}.{}", device.opencl_c_version / 100, device.opencl_c_version / 10 % 10);
}

std::string abilities_of(const Device& device) {
  std::string text = "OpenCL C " + language_of(device);
  if (device.has("cl_intel_subgroups") || device.has("cl_khr_subgroup_shuffle")) {
    text += ", sub-group shuffles";
  }
  if (!device.sub_group_sizes.empty()) {
    text += fmt::format(", sub-groups of {}", fmt::join(device.sub_group_sizes, "/"));
  }
  if (device.has("cl_khr_integer_dot_product") || device.has("cl_arm_integer_dot_product_int8")) {
    text += ", integer dot products";
  }
  return device.has("cl_khr_fp16") ? text + ", half arithmetic" : text;
}

}  // namespace

Json device_fields(const Device& device) {
  return {{"name", device.name},
          {"type", opencl::type_of(device)},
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
          {"images", device.max_image_width > 0},
          {"kind", device.kind},
          {"former_names", device.former_names},
          {"pose", device.pose},
          {"version", device.version},
          {"opencl_c_version", language_of(device)},
          {"max_work_item_sizes", device.max_work_item_sizes},
          {"has_local_memory", device.has_local_memory},
          {"has_own_memory", device.has_own_memory},
          {"sub_group_sizes", device.sub_group_sizes},
          {"extensions", device.extensions}};
}

std::string device_lines(const Device& device) {
  const std::string images =
      device.max_image_width == 0
          ? "no images"
          : fmt::format("images to {} x {}", device.max_image_width, device.max_image_height);
  return fmt::format(
      "   Type:       {}, IP {}, family {}{}\n{}"
      "   Driver:     {} {}\n"
      "   Language:   {}\n"
      "   Compute:    {} units at {} MHz, vectors of {} floats, work-groups to {}\n"
      "   Memory:     {} MiB, buffers to {} MiB, {} KiB local{}, {}\n",
      opencl::type_of(device), device.ip, device.family,
      device.kind.empty() ? "" : ", kind " + device.kind,
      device.pose.empty() ? "" : "   Posing as:  " + device.pose + "\n", device.platform,
      device.driver, abilities_of(device), device.compute_units, device.clock_mhz,
      device.vector_width, device.max_work_group_size, device.global_memory_bytes >> 20,
      device.max_buffer_bytes >> 20, device.local_memory_bytes >> 10,
      device.has_local_memory ? "" : " (in global memory)", images);
}

}  // namespace mlgo::cli
