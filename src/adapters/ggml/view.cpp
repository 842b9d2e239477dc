#include "adapters/ggml/view.hpp"

#include <algorithm>

#include "adapters/ggml/storage.hpp"

namespace mlgo::ggml {

View::View(const ggml_tensor* tensor) {
  if (tensor == nullptr) return;
  memory = Storage::of(*tensor).memory();
  type = tensor->type;
  offset = Storage::offset_of(*tensor);
  size = sizes_of(*tensor);
  std::copy_n(tensor->nb, stride.size(), stride.begin());
}

View::View(cl_mem buffer, std::size_t first_byte, const Sizes& sizes, ggml_type element)
    : memory(buffer), type(element) {
  offset = first_byte;
  size = sizes;
  stride[0] = ggml_type_size(type);
  for (int i = 1; i < 4; ++i) stride[i] = stride[i - 1] * size[i - 1];
}

std::size_t View::end() const {
  if (elements() == 0) return offset;
  std::size_t last = offset + (size[0] / ggml_blck_size(type) - 1) * stride[0];
  for (int i = 1; i < 4; ++i) last += (size[i] - 1) * stride[i];
  return last + ggml_type_size(type);
}

View View::slice(int dimension, std::size_t first, std::size_t count) const {
  View part = *this;
  part.offset += first * stride[dimension];
  part.size[dimension] = std::min<std::size_t>(count, size[dimension] - first);
  return part;
}

View View::swapped(int one, int other) const {
  View result = *this;
  std::swap(result.size[one], result.size[other]);
  std::swap(result.stride[one], result.stride[other]);
  return result;
}

Buffer View::buffer(std::size_t skipped) const {
  return memory != nullptr ? Buffer(memory, offset / ggml_type_size(type) + skipped) : Buffer();
}

Sizes sizes_of(const ggml_tensor& tensor) {
  Sizes sizes{};
  std::copy_n(tensor.ne, sizes.size(), sizes.begin());
  return sizes;
}

bool are_apart(const View& one, const View& other) {
  return !one || one.memory != other.memory || one.end() <= other.offset ||
         other.end() <= one.offset;
}

bool are_same_or_apart(const View& one, const View& other) {
  return are_apart(one, other) ||
         (one.offset == other.offset && one.size == other.size && one.stride == other.stride);
}

std::size_t vector_width(std::initializer_list<View> views) {
  for (const View& view : views) {
    if (!view) continue;
    const std::size_t element = ggml_type_size(view.type);
    const std::size_t starts = view.offset | view.stride[1] | view.stride[2] | view.stride[3];
    if (view.size[0] % 4 != 0 || view.stride[0] != element || starts % (4 * element) != 0) return 1;
  }
  return 4;
}

}  // namespace mlgo::ggml
