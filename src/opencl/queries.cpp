#include "opencl/queries.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <iterator>
#include <sstream>
#include <vector>

#include "base/text.hpp"
#include "opencl/driver_use.hpp"
#include "opencl/status.hpp"
#include "selection/identity.hpp"

namespace mlgo::opencl {
namespace {

// Queries that OpenCL 1.2's headers do not name.
constexpr cl_device_info kOpenClCAllVersions = 0x1066;
constexpr cl_device_info kOpenClCFeatures = 0x106F;
constexpr cl_device_info kSubGroupSizesIntel = 0x4108;

/// OpenCL 3.0's `cl_name_version`.
struct NameVersion {
  cl_uint version;  ///< 10 bits each of major and minor, then 12 of patch.
  char name[64];
};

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

/// Empty if the driver does not know the query.
template <typename Value>
std::vector<Value> list_of(cl_device_id id, cl_device_info what) {
  std::size_t size = 0;
  const cl_int status = clGetDeviceInfo(id, what, 0, nullptr, &size);
  if (status == CL_INVALID_VALUE) return {};
  check(status, "clGetDeviceInfo");
  std::vector<Value> values(size / sizeof(Value));
  if (values.empty()) return values;
  check(clGetDeviceInfo(id, what, values.size() * sizeof(Value), values.data(), nullptr),
        "clGetDeviceInfo");
  return values;
}

/// 120 from `OpenCL C 1.2 PoCL`, and 0 if there is no such number.
std::uint32_t version_in(const std::string& text) {
  const std::size_t dot = text.find('.');
  if (dot == std::string::npos || dot == 0 || !is_digit(text[dot - 1]) || !is_digit(text[dot + 1]))
    return 0;
  return 100 * (text[dot - 1] - '0') + 10 * (text[dot + 1] - '0');
}

void query_language(Device& device) {
  const cl_device_id id = device.id;
  std::istringstream words(text_of(id, CL_DEVICE_EXTENSIONS));
  device.extensions.assign(std::istream_iterator<std::string>(words), {});
  // An OpenCL 3.0 driver answers 1.2 here unless it has all of 2.0.
  device.opencl_c_version = version_in(text_of(id, CL_DEVICE_OPENCL_C_VERSION));
  if (version_in(device.version) >= 300) {
    for (const NameVersion& each : list_of<NameVersion>(id, kOpenClCAllVersions)) {
      const std::uint32_t version = 100 * (each.version >> 22) + 10 * (each.version >> 12 & 1023);
      device.opencl_c_version = std::max(device.opencl_c_version, version);
    }
    for (const NameVersion& feature : list_of<NameVersion>(id, kOpenClCFeatures)) {
      device.extensions.emplace_back(feature.name,
                                     std::find(feature.name, std::end(feature.name), '\0'));
    }
  }
  if (device.has("cl_intel_required_subgroup_size")) {
    for (const std::size_t size : list_of<std::size_t>(id, kSubGroupSizesIntel)) {
      // PoCL lists every number from 0 to 4095.
      const bool is_useful = size >= 4 && size <= 128 && (size & (size - 1)) == 0;
      if (is_useful) device.sub_group_sizes.push_back(static_cast<std::uint32_t>(size));
    }
    std::sort(device.sub_group_sizes.begin(), device.sub_group_sizes.end());
  }
}

}  // namespace

std::string platform_text(cl_device_id id, cl_platform_info what) {
  const DriverUse use;
  return text_from(clGetPlatformInfo, "clGetPlatformInfo",
                   number_of<cl_platform_id>(id, CL_DEVICE_PLATFORM), what);
}

Device query_device(cl_device_id id) {
  const DriverUse use;
  note_driver_started();
  Device device;
  device.id = id;
  device.name = text_of(id, CL_DEVICE_NAME);
  device.vendor = text_of(id, CL_DEVICE_VENDOR);
  device.driver = text_of(id, CL_DRIVER_VERSION);
  device.platform = platform_text(id, CL_PLATFORM_NAME);
  device.version = text_of(id, CL_DEVICE_VERSION);
  const auto type = number_of<cl_device_type>(id, CL_DEVICE_TYPE);
  device.is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  device.is_accelerator = !device.is_gpu && (type & CL_DEVICE_TYPE_CPU) == 0;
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
  const auto sizes = list_of<std::size_t>(id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(sizes.begin(), std::min(sizes.size(), device.max_work_item_sizes.size()),
              device.max_work_item_sizes.begin());
  device.has_local_memory =
      number_of<cl_device_local_mem_type>(id, CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL;
  // This query is deprecated, so a driver may have dropped it.
  const auto is_unified = list_of<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY);
  device.has_own_memory = !is_unified.empty() && is_unified.front() == CL_FALSE;
  query_language(device);
  if (device.has("cl_nv_device_attribute_query")) {
    device.compute_capability = 10 * number_of<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                                number_of<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
    device.ptx_local_memory_bytes = ptx_local_memory_bytes(device.compute_capability);
  }

  const selection::Identity identity =
      selection::identify({device.name, device.vendor, device.version, device.is_gpu,
                           device.compute_capability, device.vector_width, device.has_local_memory,
                           device.local_memory_bytes, device.is_accelerator});
  device.ip = identity.ip;
  device.family = identity.family;
  device.kind = identity.kind;
  device.former_names = identity.former_names;
  return device;
}

std::size_t ptx_local_memory_bytes(std::uint32_t compute_capability) {
  // That OpenCL allows this much is undocumented, and we have seen it only on Hopper. Where it does
  // not, the build fails and the runtime falls back.
  const auto is = [&](std::uint32_t one, std::uint32_t other) {
    return compute_capability == one || compute_capability == other;
  };
  const std::size_t kib = compute_capability < 80 ? 0 : is(90, 100) ? 225 : is(80, 87) ? 163 : 99;
  return kib << 10;
}

std::string why_unusable(const Device& device) {
  const DriverUse use;
  if (device.opencl_c_version != 0 && device.opencl_c_version < 120) {
    return "its compiler is older than OpenCL C 1.2";
  }
  if (text_of(device.id, CL_DEVICE_PROFILE) != "EMBEDDED_PROFILE") return {};
  if (!device.has("cles_khr_int64") && !device.has("__opencl_c_int64")) {
    return "it has no 64-bit integers";
  }
  const auto bytes = number_of<std::size_t>(device.id, CL_DEVICE_MAX_PARAMETER_SIZE);
  if (bytes >= kArgumentBytes) return {};
  return "it takes " + std::to_string(bytes) + " bytes of kernel arguments, and ours have up to " +
         std::to_string(kArgumentBytes);
}

}  // namespace mlgo::opencl
