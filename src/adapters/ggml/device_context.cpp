#include "adapters/ggml/device_context.hpp"

#include <algorithm>
#include <utility>

#include "adapters/ggml/backend.hpp"
#include "adapters/ggml/buffer.hpp"
#include "adapters/ggml/errors.hpp"
#include "adapters/ggml/free_memory.hpp"
#include "adapters/ggml/operations/operations.hpp"

namespace mlgo::ggml {
namespace {

using Entry = ggml_backend_dev_t;

/// Null where the device works in the host's memory anyway.
ggml_backend_buffer_type_t pinned_type_of(Entry entry) {
  DeviceContext& context = DeviceContext::of(entry);
  cl_bool is_unified = CL_TRUE;
  clGetDeviceInfo(context.device.id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified,
                  nullptr);
  return is_unified == CL_TRUE ? nullptr : &context.pinned_type;
}

void report_memory(Entry entry, std::size_t* free, std::size_t* total) {
  *free = DeviceContext::of(entry).free_bytes();
  *total = DeviceContext::of(entry).device.global_memory_bytes;
}

void report_properties(Entry entry, ggml_backend_dev_props* properties) {
  *properties = {};
  properties->name = entry->iface.get_name(entry);
  properties->description = entry->iface.get_description(entry);
  properties->type = entry->iface.get_type(entry);
  report_memory(entry, &properties->memory_free, &properties->memory_total);
  properties->caps.host_buffer = pinned_type_of(entry) != nullptr;
#if GGML_BACKEND_API_VERSION >= 3
  properties->caps.mmap_support = true;
#endif
}

ggml_backend_device_i device_interface() {
  ggml_backend_device_i interface {};
  interface.get_name = [](Entry entry) { return DeviceContext::of(entry).name.c_str(); };
  interface.get_description = [](Entry entry) {
    return DeviceContext::of(entry).device.name.c_str();
  };
  interface.get_memory = report_memory;
  // Even for a CPU, since llama.cpp gives layers to no other type.
  interface.get_type = [](Entry) { return GGML_BACKEND_DEVICE_TYPE_GPU; };
  interface.get_props = report_properties;
  interface.init_backend = [](Entry entry, const char*) {
    return make_backend(DeviceContext::of(entry));
  };
  interface.get_buffer_type = [](Entry entry) { return &DeviceContext::of(entry).buffer_type; };
  interface.get_host_buffer_type = pinned_type_of;
  interface.supports_op = [](Entry entry, const ggml_tensor* node) {
    bool answer = false;
    attempt("examine an operation",
            [&] { answer = supports(DeviceContext::of(entry).device, *node); });
    return answer;
  };
  interface.supports_buft = [](Entry entry, ggml_backend_buffer_type_t type) {
    return type == &DeviceContext::of(entry).buffer_type;
  };
  return interface;
}

}  // namespace

DeviceContext::DeviceContext(Device found, std::size_t index, ggml_backend_reg_t registry)
    : device(std::move(found)),
      name("MLGO" + std::to_string(index)),
      entry{device_interface(), registry, this},
      buffer_type{device_buffer_interface(), &entry, this},
      pinned_type{pinned_buffer_interface(), &entry, this} {}

Engine& DeviceContext::engine() {
  const std::lock_guard lock(mutex_);
  if (!engine_) engine_ = std::make_unique<Engine>(device);
  return *engine_;
}

std::size_t DeviceContext::free_bytes() {
  const std::lock_guard lock(mutex_);
  const std::uint64_t total = device.global_memory_bytes;
  const std::uint64_t left = total - std::min(total, engine_ ? engine_->allocated_bytes() : 0);
  return std::min(left, free_memory_by_driver(device).value_or(left));
}

}  // namespace mlgo::ggml
