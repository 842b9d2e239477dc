#include "adapters/ggml/buffer.hpp"

#include <cstring>
#include <string_view>

#include "adapters/ggml/device_context.hpp"
#include "adapters/ggml/errors.hpp"
#include "adapters/ggml/operations/operations.hpp"
#include "adapters/ggml/storage.hpp"

namespace mlgo::ggml {
namespace {

Storage& storage_in(ggml_backend_buffer_t buffer) {
  return *static_cast<Storage*>(buffer->context);
}

template <typename Work>
bool transfer(ggml_backend_buffer_t buffer, const char* what, const Work& work) {
  Storage& storage = storage_in(buffer);
  if (attempt(what, [&] { work(storage); })) return true;
  storage.mark_damaged();
  return false;
}

void free_storage(ggml_backend_buffer_t buffer) { delete &storage_in(buffer); }

/// llama.cpp puts its cache here without asking, and would abort on finding that we cannot write
/// it.
ggml_status admit_tensor(ggml_backend_buffer_t, ggml_tensor* tensor) {
  if (!ggml_is_quantized(tensor->type) || is_cache_type(tensor->type) ||
      std::string_view(tensor->name).substr(0, 6) != "cache_") {
    return GGML_STATUS_SUCCESS;
  }
  log_error(std::string("cannot keep a cache of ") + ggml_type_name(tensor->type) +
            ": use f16, bf16, q8_0 or q4_0, or --no-kv-offload");
  return GGML_STATUS_FAILED;
}

void fill_tensor(ggml_backend_buffer_t buffer, ggml_tensor* tensor, std::uint8_t value,
                 std::size_t offset, std::size_t bytes) {
  transfer(buffer, "fill a tensor", [&](Storage& to) { to.fill(*tensor, offset, value, bytes); });
}

void write_tensor(ggml_backend_buffer_t buffer, ggml_tensor* tensor, const void* data,
                  std::size_t offset, std::size_t bytes) {
  transfer(buffer, "write a tensor", [&](Storage& to) { to.write(*tensor, offset, data, bytes); });
}

void read_tensor(ggml_backend_buffer_t buffer, const ggml_tensor* tensor, void* data,
                 std::size_t offset, std::size_t bytes) {
  const auto read = [&](Storage& from) { from.read(*tensor, offset, data, bytes); };
  // NaNs, since what was there before could pass for a result.
  if (!transfer(buffer, "read a tensor", read)) std::memset(data, 0xff, bytes);
}

/// Where this declines, ggml copies by way of the host.
bool copy_tensor(ggml_backend_buffer_t buffer, const ggml_tensor* from, ggml_tensor* to) {
  if (!is_device_buffer(from->buffer) || from->buffer->buft != buffer->buft ||
      ggml_is_quantized(from->type) || ggml_is_empty(from)) {
    return false;
  }
  transfer(buffer, "copy a tensor", [&](Storage& storage) {
    check(clEnqueueCopyBuffer(storage.engine().queue(), Storage::of(*from).memory(),
                              storage.memory(), Storage::offset_of(*from), Storage::offset_of(*to),
                              ggml_nbytes(from), 0, nullptr, nullptr),
          "clEnqueueCopyBuffer");
  });
  return true;
}

void clear_storage(ggml_backend_buffer_t buffer, std::uint8_t value) {
  transfer(buffer, "clear a buffer", [&](Storage& storage) { storage.clear(value); });
}

ggml_backend_buffer_t allocate_storage(ggml_backend_buffer_type_t type, std::size_t bytes) {
  ggml_backend_buffer_i interface {};
  interface.free_buffer = free_storage;
  interface.get_base = [](ggml_backend_buffer_t) { return Storage::base(); };
  interface.init_tensor = admit_tensor;
  interface.memset_tensor = fill_tensor;
  interface.set_tensor = write_tensor;
  interface.get_tensor = read_tensor;
  interface.cpy_tensor = copy_tensor;
  interface.clear = clear_storage;
  interface.reset = [](ggml_backend_buffer_t buffer) { storage_in(buffer).forget_tensors(); };

  Storage* storage = nullptr;
  attempt("allocate a buffer",
          [&] { storage = new Storage(DeviceContext::of(type).engine(), bytes); });
  return storage != nullptr ? ggml_backend_buffer_init(type, interface, storage, bytes) : nullptr;
}

}  // namespace

ggml_backend_buffer_type_i device_buffer_interface() {
  using Type = ggml_backend_buffer_type_t;
  ggml_backend_buffer_type_i interface {};
  interface.get_name = [](Type type) { return DeviceContext::of(type).name.c_str(); };
  interface.alloc_buffer = allocate_storage;
  interface.get_alignment = [](Type) { return kAlignment; };
  // ggml spreads a larger model over several buffers.
  interface.get_max_size = [](Type type) -> std::size_t {
    return DeviceContext::of(type).device.max_buffer_bytes / kAlignment * kAlignment;
  };
  interface.get_alloc_size = [](Type, const ggml_tensor* tensor) {
    std::size_t bytes = ggml_nbytes(tensor);
    attempt("size a tensor", [&] { bytes = room_for(*tensor); });
    return bytes;
  };
  return interface;
}

bool is_device_buffer(ggml_backend_buffer_t buffer) {
  return buffer != nullptr && buffer->iface.free_buffer == free_storage;
}

}  // namespace mlgo::ggml
