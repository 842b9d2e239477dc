#pragma once

#include <ggml.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

#include "adapters/ggml/engine.hpp"

namespace mlgo::ggml {

/// Tensors start at multiples of this. It is small enough to leave Q, K and V end to end.
inline constexpr std::size_t kAlignment = 128;

/// A block-quantised tensor as the library sees it, if the library can multiply it.
std::optional<BlockWeights> blocks_of(const ggml_tensor& tensor);

/// The room that a tensor needs, packed or not.
std::size_t room_for(const ggml_tensor& tensor);

/// The memory of one ggml buffer.
///
/// Products read quantised weights in the library's packed form, and all else reads ggml's blocks,
/// as in a quantised cache. A tensor is packed when it is written whole, and changes form in place
/// when the other is needed. Reading it always gives ggml's blocks.
class Storage {
 public:
  Storage(Engine& engine, std::size_t bytes);
  ~Storage();

  /// That of a tensor. Throws if it lies in another back end's buffer.
  static Storage& of(const ggml_tensor& tensor);
  /// ggml needs an address for each tensor, so every buffer pretends to start at this one.
  static void* base();
  static std::size_t offset_of(const ggml_tensor& tensor);

  Engine& engine() const { return engine_; }
  cl_mem memory() const { return memory_.get(); }

  void write(const ggml_tensor& tensor, std::size_t offset, const void* data, std::size_t bytes);
  void read(const ggml_tensor& tensor, std::size_t offset, void* data, std::size_t bytes);
  void fill(const ggml_tensor& tensor, std::size_t offset, std::uint8_t value, std::size_t bytes);
  void clear(std::uint8_t value);
  /// For when its tensors are gone.
  void forget_tensors();

  /// These do nothing if the tensor, or the one that it views, has that form already.
  void pack(const ggml_tensor& tensor);
  void unpack(const ggml_tensor& tensor);

  /// From now on, and until this buffer is freed, graphs fail.
  void mark_damaged();

 private:
  bool is_packed(const ggml_tensor& whole);
  void write_packed(const ggml_tensor& whole, const void* data);
  void read_packed(const ggml_tensor& whole, void* data) const;

  Engine& engine_;
  std::size_t bytes_;
  Handle<cl_mem> memory_;
  std::atomic<bool> is_damaged_{false};
  std::recursive_mutex mutex_;
  std::map<std::size_t, BlockWeights> packed_;  ///< By offset.
};

}  // namespace mlgo::ggml
