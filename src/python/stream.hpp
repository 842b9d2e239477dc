#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include "gemm/saved/transfer.hpp"
#include "mlgo/runtime.hpp"

namespace mlgo::python {

/// One reference to an OpenCL buffer.
class Memory {
 public:
  /// Takes over the caller's reference.
  explicit Memory(cl_mem owned);
  static Memory share(cl_mem borrowed);

  cl_mem handle() const { return handle_.get(); }

 private:
  std::shared_ptr<std::remove_pointer_t<cl_mem>> handle_;
};

/// A runtime with one queue, on which all work runs in the order that it was asked for.
class Stream {
 public:
  /// With no `queue`, it uses the runtime's own.
  Stream(cl_command_queue queue, const Options& options);

  /// Throws in a forked child, as all the others do.
  Runtime& runtime();
  const Device& device() const { return runtime_.device(); }

  /// Copies `values` to the new buffer, if they are given.
  Memory allocate(std::size_t bytes, const void* values = nullptr) const;
  Memory copy(const Memory& source, std::size_t offset, std::size_t bytes) const;
  void read(const Memory& source, std::size_t offset, std::size_t bytes, void* values) const;

  void gemm(const Problem& problem, const Operands& operands) const;
  PackedRhs pack(const Problem& problem, Buffer b) const;
  PackedRhs pack_blocks(const BlockWeights& weights, const void* data, std::size_t bytes,
                        Buffer into) const;
  void unpack_blocks(const PackedRhs& weights, void* data, std::size_t bytes) const;
  void save(const PackedRhs& weights, const gemm::SavedHeader& header, void* data) const;
  PackedRhs load(const gemm::SavedWeights& saved) const;
  void finish() const;

 private:
  /// The queue, on which the next command will wait for all before it.
  cl_command_queue next_in_order() const;

  Runtime runtime_;
  std::shared_ptr<std::remove_pointer_t<cl_command_queue>> queue_;
  bool is_out_of_order_ = false;
};

}  // namespace mlgo::python
