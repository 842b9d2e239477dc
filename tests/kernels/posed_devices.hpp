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
  device.ptx_local_memory_bytes = 224 << 10;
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
