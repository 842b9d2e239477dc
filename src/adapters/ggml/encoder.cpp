#include "adapters/ggml/encoder.hpp"

#include <algorithm>

#include "adapters/ggml/errors.hpp"
#include "adapters/ggml/storage.hpp"

namespace mlgo::ggml {

cl_mem Scratch::reserve(std::size_t index, std::size_t bytes) {
  Piece& piece = pieces_[index];
  if (bytes > piece.bytes) {
    Piece larger = {engine_.allocate(bytes), bytes};
    outgrown_.push_back(std::exchange(piece, std::move(larger)).memory);
  }
  return piece.memory.get();
}

bool Scratch::release_outgrown() { return !std::exchange(outgrown_, {}).empty(); }

Encoder::Encoder(Engine& engine, Scratch& scratch, std::size_t most_threads)
    : engine_(engine),
      scratch_(scratch),
      is_serial_(!engine.device().is_gpu && !is_switched_on("GGML_MLGO_GPU_KERNELS")),
      most_threads_(most_threads) {}

std::size_t Encoder::threads_for(std::size_t items) const {
  // Two sizes, since each is another build.
  return is_serial_ ? 1 : std::min<std::size_t>(most_threads_, items <= 128 ? 64 : 256);
}

View Encoder::temporary(std::size_t buffer, const Sizes& sizes, ggml_type type) {
  View view(nullptr, 0, sizes, type);
  view.memory = scratch_.reserve(buffer, view.end());
  return view;
}

std::pair<View, bool> Encoder::table(const std::string& key, const Sizes& sizes) {
  if (const auto known = tables_.find(key); known != tables_.end()) return {known->second, false};
  const View made = temporary(kTemporaries + tables_.size(), sizes);
  return {tables_[key] = made, true};
}

Kernel Encoder::elementwise(const char* name, std::size_t width) const {
  return Kernel(name, most_threads_).define("WIDTH", width);
}

Kernel Encoder::row_wise(const char* name, const View& x, std::size_t width) const {
  return Kernel(name, threads_for(x.size[0] / width)).define("WIDTH", width);
}

void Encoder::require_packed(const ggml_tensor& tensor) {
  if (!ggml_is_quantized(tensor.type)) return;
  add({"pack", [&storage = Storage::of(tensor), &tensor](cl_event*) { storage.pack(tensor); }});
}

void Encoder::require_unpacked(const ggml_tensor& tensor) {
  if (!ggml_is_quantized(tensor.type)) return;
  add({"unpack", [&storage = Storage::of(tensor), &tensor](cl_event*) { storage.unpack(tensor); }});
}

void Encoder::bind_bytes(cl_kernel kernel, cl_uint& index, const void* value, std::size_t bytes) {
  check(clSetKernelArg(kernel, index++, bytes, value), "clSetKernelArg");
}

void Encoder::bind(cl_kernel kernel, cl_uint& index, const View& view) {
  const TensorLayout& layout = view;
  bind_bytes(kernel, index, &view.memory, sizeof(cl_mem));
  bind_bytes(kernel, index, &layout, sizeof layout);
}

void Encoder::add_launch(const Kernel& kernel, const Handle<cl_kernel>& instance,
                         std::size_t groups) {
  const std::size_t local = kernel.threads, global = groups * local;
  add({kernel.name, [instance, local, global, queue = engine_.queue()](cl_event* done) {
         check(clEnqueueNDRangeKernel(queue, instance.get(), 1, nullptr, &global, &local, 0,
                                      nullptr, done),
               "clEnqueueNDRangeKernel");
       }});
}

}  // namespace mlgo::ggml
