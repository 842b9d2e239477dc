#pragma once

#include "kernels/build_options.hpp"
#include "mlgo/device.hpp"

// The host's side of common/dot_product.cl.
namespace mlgo::kernels {

inline bool has_khronos_dot_product(const Device& device) {
  return device.opencl_c_version >= 300 && device.has("cl_khr_integer_dot_product");
}

inline bool has_dot_product(const Device& device) {
  return has_khronos_dot_product(device) || device.has("cl_arm_integer_dot_product_int8");
}

/// Lets a program see the device's dot product, if it has one.
inline void allow_dot_product(BuildOptions& options, const Device& device) {
  if (has_khronos_dot_product(device)) options.use_opencl_c_3().define("HAS_KHRONOS_DOT", 1);
}

}  // namespace mlgo::kernels
