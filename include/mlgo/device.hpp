#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mlgo/export.hpp"
#include "mlgo/opencl.hpp"

namespace mlgo {

/// An OpenCL device: what it is, which trees it looks for, and what it can do.
struct Device {
  cl_device_id id = nullptr;
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver;
  bool is_gpu = false;
  std::string ip;      ///< `h100`, `g76`, `cpu512`
  std::string family;  ///< `sm90`, `bifrost`, `cpu`

  std::uint32_t compute_units = 1;
  std::uint32_t clock_mhz = 0;
  std::uint32_t vector_width = 1;        ///< Floats in a native vector.
  std::uint32_t compute_capability = 0;  ///< NVIDIA's, as in 90; else 0.
  std::size_t max_work_group_size = 1;
  std::size_t local_memory_bytes = 0;
  std::uint64_t global_memory_bytes = 0;
  std::uint64_t max_buffer_bytes = 0;
  std::uint64_t cache_bytes = 0;    ///< The global memory cache, as the driver reports it.
  std::size_t max_image_width = 0;  ///< 0 where there are no images.
  std::size_t max_image_height = 0;

  std::string kind;  ///< Wider than the family: `nolocal`, `intel`, `sm80plus`, or empty.
  std::vector<std::string> former_names;  ///< The IP and family in release 0.1, where they differ.
  std::string pose;                       ///< `MLGO_POSE`, if that has changed any of these fields.

  std::string version;                         ///< As in `OpenCL 3.0 v1.r44p0`.
  std::uint32_t opencl_c_version = 120;        ///< The highest, as in 300 for OpenCL C 3.0.
  std::vector<std::string> extensions;         ///< With the optional features of OpenCL C 3.0.
  std::vector<std::uint32_t> sub_group_sizes;  ///< Those that a kernel may require, ascending.
  std::array<std::size_t, 3> max_work_item_sizes{SIZE_MAX, SIZE_MAX, SIZE_MAX};
  /// What an NVIDIA GPU gives a kernel with inline PTX. It is more than the driver reports.
  std::size_t ptx_local_memory_bytes = 0;
  bool has_local_memory = true;  ///< False where local memory is a part of global memory.
  bool has_own_memory = false;   ///< False where it shares the host's.
  bool is_accelerator = false;   ///< Neither a GPU nor a CPU.

  bool has(std::string_view extension) const {
    return std::find(extensions.begin(), extensions.end(), extension) != extensions.end();
  }
};

/// Every device of every platform, in the order that an index refers to.
/// Throws an Error that says what to install if there is none.
MLGO_API std::vector<Device> list_devices();

/// Finds `gpu`, `cpu`, an index or part of a name. Empty text means `MLGO_DEVICE`, and without
/// that the best GPU, else the CPU.
MLGO_API Device find_device(std::string_view wanted = {});

}  // namespace mlgo
