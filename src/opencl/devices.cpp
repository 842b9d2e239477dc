#include "opencl/devices.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "mlgo/error.hpp"
#include "opencl/driver_use.hpp"
#include "opencl/status.hpp"
#include "selection/identity.hpp"

namespace mlgo {
namespace opencl {
namespace {

template <typename Value>
Value number_of(cl_device_id id, cl_device_info what) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
  check(clGetDeviceInfo(id, what, sizeof(Value), &value, nullptr), "clGetDeviceInfo");
  return value;
}

template <typename Ask, typename Id>
std::string text_from(Ask ask, const char* call, Id id, cl_uint what) {
  std::size_t size = 0;
  check(ask(id, what, 0, nullptr, &size), call);
  std::string text(size + 1, '\0');
  check(ask(id, what, size, text.data(), nullptr), call);
  return std::string(trim(text.c_str()));
}

std::string text_of(cl_device_id id, cl_device_info what) {
  return text_from(clGetDeviceInfo, "clGetDeviceInfo", id, what);
}

std::vector<Device> devices_of_all_platforms() {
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

  std::vector<Device> devices;
  for (cl_platform_id platform : platforms) {
    // A driver whose hardware is absent must not hide the others.
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    std::vector<cl_device_id> ids(count);
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr),
          "clGetDeviceIDs");
    for (cl_device_id id : ids) devices.push_back(describe_device(id));
  }
  return devices;
}

std::string with_hint(const std::string& message) {
  const std::string hint = unregistered_driver_hint();
  return hint.empty() ? message : message + "\n" + hint;
}

bool matches(const Device& device, std::size_t index, const std::string& wanted) {
  if (wanted.empty()) return true;
  if (wanted == "gpu" || wanted == "cpu") return device.is_gpu == (wanted == "gpu");
  if (wanted.size() <= 2 && to_integer(wanted)) return wanted == std::to_string(index);
  return to_lower(device.name).find(wanted) != std::string::npos;
}

}  // namespace

std::string platform_text(cl_device_id id, cl_platform_info what) {
  const DriverUse use;
  return text_from(clGetPlatformInfo, "clGetPlatformInfo",
                   number_of<cl_platform_id>(id, CL_DEVICE_PLATFORM), what);
}

Device describe_device(cl_device_id id) {
  const DriverUse use;
  note_driver_started();
  Device device;
  device.id = id;
  device.name = text_of(id, CL_DEVICE_NAME);
  device.vendor = text_of(id, CL_DEVICE_VENDOR);
  device.driver = text_of(id, CL_DRIVER_VERSION);
  device.platform = platform_text(id, CL_PLATFORM_NAME);
  device.is_gpu = (number_of<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  device.compute_units = std::max(1U, number_of<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS));
  device.clock_mhz = number_of<cl_uint>(id, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  device.vector_width = number_of<cl_uint>(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  // PoCL reports the processor's width even when it compiles for AVX2, which it calls haswell.
  if (device.name.find("-haswell-") != std::string::npos) {
    device.vector_width = std::min(device.vector_width, 8U);
  }
  device.max_work_group_size = number_of<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  device.local_memory_bytes = number_of<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE);
  device.global_memory_bytes = number_of<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE);
  device.max_buffer_bytes = number_of<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  device.cache_bytes = number_of<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  if (number_of<cl_bool>(id, CL_DEVICE_IMAGE_SUPPORT) == CL_TRUE) {
    device.max_image_width = number_of<std::size_t>(id, CL_DEVICE_IMAGE2D_MAX_WIDTH);
    device.max_image_height = number_of<std::size_t>(id, CL_DEVICE_IMAGE2D_MAX_HEIGHT);
  }
  const std::string extensions = text_of(id, CL_DEVICE_EXTENSIONS);
  if (extensions.find("cl_nv_device_attribute_query") != std::string::npos) {
    device.compute_capability = 10 * number_of<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                                number_of<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  }

  const selection::Identity identity =
      selection::identify({device.name, device.vendor, text_of(id, CL_DEVICE_VERSION),
                           device.is_gpu, device.compute_capability, device.vector_width});
  device.ip = identity.ip;
  device.family = identity.family;
  return device;
}

Device pick_device(const std::vector<Device>& devices, std::string_view wanted) {
  const std::string lower = to_lower(trim(wanted));
  const auto strength = [](const Device& device) {
    return std::pair(device.is_gpu, std::uint64_t{device.compute_units} * device.clock_mhz);
  };
  const Device* best = nullptr;
  std::string listing;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const Device& device = devices[index];
    listing +=
        "\n  " + std::to_string(index) + ": " + device.name + (device.is_gpu ? " (gpu)" : " (cpu)");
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
  for (const Device& device : devices_of_all_platforms()) {
    if (device.compute_capability != 0) return {};
  }
  return "NVIDIA's OpenCL driver is installed, but not registered. To use it, run:\n"
         "  mkdir -p icd && echo libnvidia-opencl.so.1 > icd/nvidia.icd && "
         "export OCL_ICD_VENDORS=$PWD/icd";
}

}  // namespace opencl

std::vector<Device> list_devices() {
  std::vector<Device> devices = opencl::devices_of_all_platforms();
  if (!devices.empty()) return devices;
  throw Error(ErrorCode::NoDevice,
              opencl::with_hint("there is no OpenCL platform with a device. Install your GPU's "
                                "OpenCL driver, or PoCL to run on the CPU: apt install "
                                "pocl-opencl-icd"));
}

Device find_device(std::string_view wanted) {
  return opencl::pick_device(list_devices(),
                             wanted.empty() ? environment("MLGO_DEVICE") : std::string(wanted));
}

}  // namespace mlgo
