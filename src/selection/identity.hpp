#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mlgo::selection {

/// What a driver says about a device.
struct DeviceFacts {
  std::string name;
  std::string vendor;
  std::string version;  ///< CL_DEVICE_VERSION, where Adreno keeps its model.
  bool is_gpu = false;
  std::uint32_t compute_capability = 0;  ///< NVIDIA's, as in 90; else 0.
  std::uint32_t vector_width = 1;        ///< Floats in a native vector.
};

/// The names under which a device looks for trees.
struct Identity {
  std::string ip;
  std::string family;
  bool is_gpu = false;
};

Identity identify(const DeviceFacts& facts);

/// For an IP name with no device at hand. A name that we do not know is a GPU of its own family.
Identity identity_of(std::string_view ip);

}  // namespace mlgo::selection
