#include <map>
#include <mutex>

#include "adapters/ggml/buffer.hpp"
#include "adapters/ggml/device_context.hpp"
#include "adapters/ggml/errors.hpp"
#include "adapters/ggml/storage.hpp"

namespace mlgo::ggml {
namespace {

/// OpenCL pins memory by mapping a buffer. ggml's own host buffer wraps the mapping, and has no
/// room for that buffer's handle, so it is kept here.
struct Mappings {
  std::mutex mutex;
  std::map<void*, Handle<cl_mem>> by_address;
};

Mappings& mappings() {
  static auto* const all = new Mappings;  // Buffers may be freed after static objects are.
  return *all;
}

void* pin(Engine& engine, std::size_t bytes) {
  cl_int status = CL_SUCCESS;
  cl_mem made =
      clCreateBuffer(engine.runtime().context(), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status);
  if (status != CL_SUCCESS) return nullptr;
  const Handle<cl_mem> memory(made, clReleaseMemObject);
  void* address = clEnqueueMapBuffer(engine.queue(), made, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                     bytes, 0, nullptr, nullptr, &status);
  if (status != CL_SUCCESS) return nullptr;
  const std::lock_guard lock(mappings().mutex);
  mappings().by_address[address] = memory;
  return address;
}

void unpin(ggml_backend_buffer_t buffer) {
  attempt("free pinned memory", [&] {
    Engine& engine = DeviceContext::of(buffer->buft).engine();
    void* address = ggml_backend_buffer_get_base(buffer);
    const std::lock_guard lock(mappings().mutex);
    const auto mapping = mappings().by_address.extract(address);
    check(clEnqueueUnmapMemObject(engine.queue(), mapping.mapped().get(), address, 0, nullptr,
                                  nullptr),
          "clEnqueueUnmapMemObject");
    engine.finish();
  });
}

ggml_backend_buffer_t allocate_pinned(ggml_backend_buffer_type_t type, std::size_t bytes) {
  void* address = nullptr;
  attempt("pin memory", [&] { address = pin(DeviceContext::of(type).engine(), bytes); });
  if (address == nullptr) {
    log_info("the driver cannot pin " + std::to_string(bytes) + " bytes, so they stay pageable");
    return ggml_backend_buft_alloc_buffer(ggml_backend_cpu_buffer_type(), bytes);
  }
  ggml_backend_buffer_t buffer = ggml_backend_cpu_buffer_from_ptr(address, bytes);
  buffer->buft = type;
  buffer->iface.free_buffer = unpin;
  return buffer;
}

}  // namespace

ggml_backend_buffer_type_i pinned_buffer_interface() {
  ggml_backend_buffer_type_i interface = ggml_backend_cpu_buffer_type()->iface;
  interface.get_name = [](ggml_backend_buffer_type_t) { return "MLGO_Host"; };
  interface.alloc_buffer = allocate_pinned;
  return interface;
}

}  // namespace mlgo::ggml
