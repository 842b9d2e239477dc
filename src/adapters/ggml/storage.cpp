#include "adapters/ggml/storage.hpp"

#include <ggml-backend-impl.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "adapters/ggml/buffer.hpp"

namespace mlgo::ggml {
namespace {

std::optional<ElementType> block_type(ggml_type type) {
  static const std::map<ggml_type, ElementType> kTypes = {
      {GGML_TYPE_Q4_0, ElementType::Q4_0},     {GGML_TYPE_Q4_1, ElementType::Q4_1},
      {GGML_TYPE_Q5_0, ElementType::Q5_0},     {GGML_TYPE_Q5_1, ElementType::Q5_1},
      {GGML_TYPE_Q8_0, ElementType::Q8_0},     {GGML_TYPE_Q2_K, ElementType::Q2_K},
      {GGML_TYPE_Q3_K, ElementType::Q3_K},     {GGML_TYPE_Q4_K, ElementType::Q4_K},
      {GGML_TYPE_Q5_K, ElementType::Q5_K},     {GGML_TYPE_Q6_K, ElementType::Q6_K},
      {GGML_TYPE_IQ4_NL, ElementType::IQ4_NL}, {GGML_TYPE_IQ4_XS, ElementType::IQ4_XS},
      {GGML_TYPE_MXFP4, ElementType::MXFP4}};
  const auto found = kTypes.find(type);
  if (found == kTypes.end()) return std::nullopt;
  return found->second;
}

const ggml_tensor& whole_of(const ggml_tensor& tensor) {
  return tensor.view_src != nullptr ? *tensor.view_src : tensor;
}

}  // namespace

std::optional<BlockWeights> blocks_of(const ggml_tensor& tensor) {
  const auto type = block_type(tensor.type);
  if (!type || tensor.view_src != nullptr || ggml_is_empty(&tensor) ||
      !ggml_is_contiguous(&tensor) || ggml_nrows(&tensor) > INT32_MAX || tensor.ne[0] > INT32_MAX) {
    return std::nullopt;
  }
  BlockWeights blocks;
  blocks.type = *type;
  blocks.k = tensor.ne[0];
  blocks.n = tensor.ne[1];
  blocks.batch = tensor.ne[2] * tensor.ne[3];
  return blocks;
}

std::size_t room_for(const ggml_tensor& tensor) {
  const auto blocks = blocks_of(tensor);
  return std::max(ggml_nbytes(&tensor), blocks ? packed_bytes(*blocks) : 0);
}

Storage::Storage(Engine& engine, std::size_t bytes)
    : engine_(engine), bytes_(bytes), memory_(engine.allocate(bytes)) {}

Storage::~Storage() {
  if (is_damaged_) --engine_.damaged_buffers;
}

Storage& Storage::of(const ggml_tensor& tensor) {
  ggml_backend_buffer_t buffer = whole_of(tensor).buffer;
  if (!is_device_buffer(buffer)) {
    throw Error(ErrorCode::InvalidArgument,
                "the tensor '" + std::string(tensor.name) + "' is not on the device");
  }
  return *static_cast<Storage*>(buffer->context);
}

void* Storage::base() { return reinterpret_cast<void*>(std::uintptr_t{4096}); }

std::size_t Storage::offset_of(const ggml_tensor& tensor) {
  return reinterpret_cast<std::uintptr_t>(tensor.data) - reinterpret_cast<std::uintptr_t>(base());
}

void Storage::write(const ggml_tensor& tensor, std::size_t offset, const void* data,
                    std::size_t bytes) {
  if (bytes == ggml_nbytes(&tensor) && blocks_of(tensor)) return write_packed(tensor, data);
  unpack(tensor);
  engine_.write(memory(), offset_of(tensor) + offset, data, bytes);
}

void Storage::read(const ggml_tensor& tensor, std::size_t offset, void* data, std::size_t bytes) {
  const ggml_tensor& whole = whole_of(tensor);
  if (!is_packed(whole)) return engine_.read(memory(), offset_of(tensor) + offset, data, bytes);
  if (bytes == ggml_nbytes(&whole)) return read_packed(whole, data);
  std::vector<char> blocks(ggml_nbytes(&whole));
  read_packed(whole, blocks.data());
  std::memcpy(data, &blocks[offset_of(tensor) - offset_of(whole) + offset], bytes);
}

void Storage::fill(const ggml_tensor& tensor, std::size_t offset, std::uint8_t value,
                   std::size_t bytes) {
  unpack(tensor);
  engine_.fill(memory(), offset_of(tensor) + offset, value, bytes);
}

void Storage::clear(std::uint8_t value) {
  forget_tensors();
  engine_.fill(memory(), 0, value, bytes_);
  engine_.finish();
}

void Storage::forget_tensors() {
  const std::lock_guard lock(mutex_);
  packed_.clear();
}

void Storage::pack(const ggml_tensor& tensor) {
  const std::lock_guard lock(mutex_);
  if (is_packed(tensor)) return;
  std::vector<char> blocks(ggml_nbytes(&tensor));
  engine_.read(memory(), offset_of(tensor), blocks.data(), blocks.size());
  write_packed(tensor, blocks.data());
}

void Storage::unpack(const ggml_tensor& tensor) {
  const ggml_tensor& whole = whole_of(tensor);
  const std::lock_guard lock(mutex_);
  if (!is_packed(whole)) return;
  std::vector<char> blocks(ggml_nbytes(&whole));
  read_packed(whole, blocks.data());
  engine_.write(memory(), offset_of(whole), blocks.data(), blocks.size());
  packed_.erase(offset_of(whole));
}

void Storage::mark_damaged() {
  if (!is_damaged_.exchange(true)) ++engine_.damaged_buffers;
}

bool Storage::is_packed(const ggml_tensor& whole) {
  const std::lock_guard lock(mutex_);
  const auto found = packed_.find(offset_of(whole));
  if (found == packed_.end()) return false;
  // A graph's buffer gives one place to many tensors in turn.
  const BlockWeights& blocks = found->second;
  return blocks.type == block_type(whole.type) && blocks.k == std::size_t(whole.ne[0]) &&
         blocks.n == std::size_t(whole.ne[1]);
}

void Storage::write_packed(const ggml_tensor& whole, const void* data) {
  const BlockWeights blocks = blocks_of(whole).value();
  engine_.runtime().pack_blocks(engine_.queue(), blocks, data, ggml_nbytes(&whole),
                                {memory(), offset_of(whole)});
  const std::lock_guard lock(mutex_);
  packed_[offset_of(whole)] = blocks;
}

void Storage::read_packed(const ggml_tensor& whole, void* data) const {
  const Runtime& runtime = engine_.runtime();
  const PackedRhs weights =
      runtime.packed_blocks_at(blocks_of(whole).value(), {memory(), offset_of(whole)});
  runtime.unpack_blocks(engine_.queue(), weights, data, ggml_nbytes(&whole));
}

}  // namespace mlgo::ggml
