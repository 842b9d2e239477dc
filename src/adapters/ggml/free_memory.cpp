#include "adapters/ggml/free_memory.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdio>

namespace mlgo::ggml {
namespace {

// Queries of the vendors' extensions. Any other driver refuses them.
constexpr cl_device_info kAmdFreeKibibytes = 0x4039;
constexpr cl_device_info kNvidiaPciBus = 0x4008;
constexpr cl_device_info kNvidiaPciSlot = 0x4009;
constexpr cl_device_info kNvidiaPciDomain = 0x400A;

template <typename Value>
bool ask(const Device& device, cl_device_info query, Value& value) {
  return clGetDeviceInfo(device.id, query, sizeof value, &value, nullptr) == CL_SUCCESS;
}

/// Calls a function of NVML, the management library in NVIDIA's driver.
template <typename... Arguments>
bool call_nvml(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

std::optional<std::uint64_t> free_memory_by_nvml(const Device& device) {
  cl_uint domain = 0, bus = 0, slot = 0;
  if (!ask(device, kNvidiaPciDomain, domain) || !ask(device, kNvidiaPciBus, bus) ||
      !ask(device, kNvidiaPciSlot, slot)) {
    return std::nullopt;
  }
  std::array<char, 32> address{};
  std::snprintf(address.data(), address.size(), "%08x:%02x:%02x.0", domain, bus, slot);
  static const bool is_ready = call_nvml("nvmlInit_v2");
  void* handle = nullptr;
  struct {
    std::uint64_t total, free, used;
  } memory{};
  if (is_ready && call_nvml("nvmlDeviceGetHandleByPciBusId_v2", address.data(), &handle) &&
      call_nvml("nvmlDeviceGetMemoryInfo", handle, &memory)) {
    return memory.free;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::uint64_t> free_memory_by_driver(const Device& device) {
  if (!device.is_gpu) return std::nullopt;
  std::array<std::size_t, 4> kibibytes{};  // The total comes first.
  if (ask(device, kAmdFreeKibibytes, kibibytes)) return std::uint64_t{kibibytes[0]} << 10;
  return free_memory_by_nvml(device);
}

}  // namespace mlgo::ggml
