#pragma once

#include "mlgo/device.hpp"

// Descriptions of devices that a test machine need not have.
namespace mlgo::testing {

inline Device posed_hopper(Device device = {}) {
  device.is_gpu = true;
  device.compute_capability = 90;
  device.compute_units = 132;
  device.max_work_group_size = 1024;
  device.local_memory_bytes = 48 << 10;
  device.ptx_local_memory_bytes = 225 << 10;
  return device;
}

/// A GPU with sub-groups, integer dot products and F16 arithmetic.
inline Device posed_intel() {
  Device device;
  device.is_gpu = true;
  device.kind = "intel";
  device.compute_units = 96;
  device.max_work_group_size = 512;
  device.local_memory_bytes = 64 << 10;
  device.opencl_c_version = 300;
  device.extensions = {"cl_intel_subgroups", "cl_intel_required_subgroup_size", "cl_khr_fp16",
                       "cl_khr_integer_dot_product"};
  device.sub_group_sizes = {8, 16, 32};
  return device;
}

inline Device posed_amd() {
  Device device;
  device.is_gpu = true;
  device.compute_units = 40;
  device.max_work_group_size = 256;
  device.local_memory_bytes = 64 << 10;
  return device;
}

inline Device posed_cpu() {
  Device device;
  device.is_gpu = false;
  device.compute_units = 2;
  device.vector_width = 16;
  device.max_work_group_size = 1024;
  device.local_memory_bytes = 1 << 20;
  return device;
}

}  // namespace mlgo::testing
