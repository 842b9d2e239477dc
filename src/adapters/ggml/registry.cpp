// The entry point, which ggml calls after loading the file that GGML_BACKEND_PATH names.

#include <ggml-backend-impl.h>

#include <cstdlib>
#include <deque>
#include <memory>
#include <vector>

#include "adapters/ggml/device_context.hpp"
#include "adapters/ggml/errors.hpp"
#include "adapters/ggml/version.hpp"

namespace mlgo::ggml {
namespace {

/// The library's choice comes first. Unless the user made it, the like devices of its platform
/// follow. Another platform may offer the same hardware again.
std::vector<Device> devices_to_offer() {
  std::vector<Device> devices = {find_device()};
  const char* wanted = std::getenv("MLGO_DEVICE");
  if (wanted != nullptr && *wanted != '\0') return devices;
  for (const Device& other : list_devices()) {
    if (other.id != devices[0].id && other.platform == devices[0].platform &&
        other.is_gpu == devices[0].is_gpu) {
      devices.push_back(other);
    }
  }
  return devices;
}

struct Registry {
  Registry() {
    entry.api_version = GGML_BACKEND_API_VERSION;
    entry.context = this;
    entry.iface.get_name = [](ggml_backend_reg_t) { return "MLGO"; };
    entry.iface.get_device_count = [](ggml_backend_reg_t it) { return of(it).devices.size(); };
    entry.iface.get_device = [](ggml_backend_reg_t it, std::size_t index) {
      return &of(it).devices[index].entry;
    };
    for (const Device& device : devices_to_offer())
      devices.emplace_back(device, devices.size(), &entry);
  }

  static Registry& of(ggml_backend_reg_t it) { return *static_cast<Registry*>(it->context); }

  ggml_backend_reg entry{};
  std::deque<DeviceContext> devices;
};

}  // namespace
}  // namespace mlgo::ggml

extern "C" __attribute__((visibility("default"))) ggml_backend_reg_t ggml_backend_init() {
  ggml_backend_reg_t entry = nullptr;
  mlgo::ggml::attempt("load the back end", [&] {
    mlgo::ggml::require_matching_ggml();
    // Never destroyed: by then the driver may be gone, and programs may still hold buffers.
    static auto* const registry = new mlgo::ggml::Registry;
    entry = &registry->entry;
  });
  return entry;
}
