#pragma once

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
};

/// Every device of every platform, in the order that an index refers to.
/// Throws an Error that says what to install if there is none.
MLGO_API std::vector<Device> list_devices();

/// Finds `gpu`, `cpu`, an index or part of a name. Empty text means `MLGO_DEVICE`, and without
/// that the best GPU, else the CPU.
MLGO_API Device find_device(std::string_view wanted = {});

}  // namespace mlgo
