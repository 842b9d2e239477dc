#include "opencl/devices.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <tuple>
#include <utility>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "mlgo/error.hpp"
#include "opencl/driver_use.hpp"
#include "opencl/pose.hpp"
#include "opencl/status.hpp"

namespace mlgo {
namespace opencl {
namespace {

struct Survey {
  std::vector<Device> devices;        ///< With no pose.
  std::vector<std::string> left_out;  ///< Each says which device or driver, and why.
};

Device usable_device(cl_device_id id) {
  Device device = query_device(id);
  if (const std::string reason = why_unusable(device); !reason.empty()) {
    throw Error(ErrorCode::Unsupported, "mlgo cannot run on " + device.name + ": " + reason);
  }
  return device;
}

void add_devices(cl_platform_id platform, const std::string& place, Survey& survey) {
  const auto attempt = [&](const std::string& what, const auto& action) {
    try {
      action();
    } catch (const Error& error) {
      survey.left_out.push_back(what + " is left out: " + error.what());
    }
  };
  std::vector<cl_device_id> ids;
  attempt(place, [&] {
    cl_uint count = 0;
    const cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    // A driver whose hardware is absent is no fault.
    if (status == CL_DEVICE_NOT_FOUND || (status == CL_SUCCESS && count == 0)) return;
    check(status, "clGetDeviceIDs");
    std::vector<cl_device_id> found(count);
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, found.data(), nullptr),
          "clGetDeviceIDs");
    ids = std::move(found);
  });
  for (std::size_t i = 0; i < ids.size(); ++i) {
    attempt("device " + std::to_string(i) + " of " + place,
            [&] { survey.devices.push_back(usable_device(ids[i])); });
  }
}

Survey survey_platforms() {
  const DriverUse use;
  // Some drivers, PoCL among them, answer wrongly while another thread makes the first call.
  static std::mutex first_call;
  const std::lock_guard lock(first_call);

  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) return {};
  check(status, "clGetPlatformIDs");
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");

  Survey survey;
  for (std::size_t i = 0; i < platforms.size(); ++i) {
    add_devices(platforms[i], "OpenCL platform " + std::to_string(i), survey);
  }
  return survey;
}

std::string with_hint(const std::string& message) {
  const std::string hint = unregistered_driver_hint();
  return hint.empty() ? message : message + "\n" + hint;
}

bool matches(const Device& device, std::size_t index, const std::string& wanted) {
  if (wanted.empty()) return true;
  if (wanted == "gpu") return device.is_gpu;
  if (wanted == "cpu") return !device.is_gpu && !device.is_accelerator;
  if (wanted.size() <= 2 && to_integer(wanted)) return wanted == std::to_string(index);
  return to_lower(device.name).find(wanted) != std::string::npos;
}

std::vector<Device> real_devices(const Warn& warn) {
  Survey survey = survey_platforms();
  if (survey.devices.empty()) {
    survey.left_out.insert(survey.left_out.begin(),
                           "there is no OpenCL platform with a device. Install your GPU's OpenCL "
                           "driver, or PoCL to run on the CPU: apt install pocl-opencl-icd");
    std::string message;
    for (const std::string& line : survey.left_out) message.append(line).append("\n");
    throw Error(ErrorCode::NoDevice, with_hint(std::string(trim(message))));
  }
  if (warn) std::for_each(survey.left_out.begin(), survey.left_out.end(), warn);
  return std::move(survey.devices);
}

Device with_pose(Device device) { return posed(std::move(device), environment("MLGO_POSE")); }

/// For ranking alone. Vendors mean very different things by a compute unit.
std::uint64_t lanes_in_a_unit(const Device& device) {
  if (!device.is_gpu) return device.vector_width;
  if (device.compute_capability != 0) return device.compute_capability >= 86 ? 128 : 64;
  return device.family == "intel" ? 8 : 64;
}

auto strength(const Device& device) {
  return std::tuple(device.is_gpu, !device.is_accelerator, device.is_gpu && device.has_own_memory,
                    lanes_in_a_unit(device) * device.compute_units * device.clock_mhz);
}

}  // namespace

Device describe_device(cl_device_id id) { return with_pose(usable_device(id)); }

const char* type_of(const Device& device) {
  return device.is_gpu ? "gpu" : device.is_accelerator ? "accelerator" : "cpu";
}

selection::Identity identity_of(const Device& device) {
  return {device.ip, device.family, device.is_gpu || device.is_accelerator, device.kind,
          device.former_names};
}

std::vector<Device> list_devices(const Warn& warn) {
  std::vector<Device> devices = real_devices(warn);
  for (Device& device : devices) device = with_pose(std::move(device));
  return devices;
}

Device find_device(std::string_view wanted, const Warn& warn) {
  // The pose comes last, so that `cpu` still finds a CPU that poses as a GPU.
  return with_pose(pick_device(real_devices(warn),
                               wanted.empty() ? environment("MLGO_DEVICE") : std::string(wanted)));
}

Device pick_device(const std::vector<Device>& devices, std::string_view wanted) {
  const std::string lower = to_lower(trim(wanted));
  const Device* best = nullptr;
  std::string listing;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const Device& device = devices[index];
    listing += "\n  " + std::to_string(index) + ": " + device.name + " (" + type_of(device) + ")";
    if (!matches(device, index, lower)) continue;
    if (best == nullptr || strength(device) > strength(*best)) best = &device;
  }
  if (best != nullptr) return *best;
  throw Error(ErrorCode::NoDevice, with_hint("no OpenCL device matches '" + std::string(wanted) +
                                             "'. The devices are:" + listing));
}

std::string unregistered_driver_hint() {
  const auto installed = [](const char* folder) {
    std::error_code ignored;
    return std::filesystem::exists(std::string(folder) + "/libnvidia-opencl.so.1", ignored);
  };
  const auto folders = {"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64",
                        "/usr/lib", "/usr/local/nvidia/lib64"};
  if (std::none_of(folders.begin(), folders.end(), installed)) return {};
  for (const Device& device : survey_platforms().devices) {
    if (device.compute_capability != 0) return {};
  }
  return "NVIDIA's OpenCL driver is installed, but not registered. To use it, run:\n"
         "  mkdir -p icd && echo libnvidia-opencl.so.1 > icd/nvidia.icd && "
         "export OCL_ICD_VENDORS=$PWD/icd/";
}

}  // namespace opencl

std::vector<Device> list_devices() { return opencl::list_devices({}); }

Device find_device(std::string_view wanted) { return opencl::find_device(wanted, {}); }

}  // namespace mlgo
