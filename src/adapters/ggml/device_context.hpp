#pragma once

#include <ggml-backend-impl.h>

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>

#include "adapters/ggml/engine.hpp"

namespace mlgo::ggml {

/// One entry in ggml's list of devices.
class DeviceContext {
 public:
  DeviceContext(Device found, std::size_t index, ggml_backend_reg_t registry);

  static DeviceContext& of(ggml_backend_dev_t entry) {
    return *static_cast<DeviceContext*>(entry->context);
  }
  static DeviceContext& of(ggml_backend_buffer_type_t type) {
    return *static_cast<DeviceContext*>(type->context);
  }

  /// Made on first use, since a context takes time and memory, and llama.cpp may not want this one.
  Engine& engine();
  std::size_t free_bytes();

  const Device device;
  const std::string name;  ///< `MLGO0`
  ggml_backend_device entry{};
  ggml_backend_buffer_type buffer_type{};
  ggml_backend_buffer_type pinned_type{};

 private:
  std::mutex mutex_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace mlgo::ggml
