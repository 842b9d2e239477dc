#pragma once

#include <cstdint>
#include <vector>

#include "gemm/run/weights.hpp"
#include "kernels/weight_planes.hpp"

namespace mlgo::gemm {

/// Moves block-quantised weights between a file's arrangement on the host and the packed one on the
/// device (see helpers/move_bits.cl). They go a slice at a time, so that little memory is needed.
class BlockMover {
 public:
  BlockMover(Engine& engine, cl_command_queue queue, const detail::PackedWeights& weights);

  /// These wait until they are done.
  void pack(const void* data);
  void unpack(void* data);

 private:
  /// Whole matrices, or whole panels of one.
  struct Slice {
    std::uint32_t first_matrix, matrices, first_row, rows;
  };
  using Planes = std::vector<abi::Plane>;
  using Tables = std::vector<std::vector<std::uint32_t>>;

  std::vector<Slice> slices() const;
  Planes staged_planes(const Slice& slice) const;
  Planes packed_planes(const Slice& slice) const;
  /// Where a slice's part of one of the file's arrays starts on the host.
  std::uint64_t stored_offset(const Slice& slice, std::size_t array) const;
  Tables tables(bool packs) const;
  void move(const Slice& slice, const Tables& tables, cl_mem from, Planes sources, cl_mem to,
            const Planes& targets);

  Engine& engine_;
  cl_command_queue queue_;
  const detail::PackedWeights& weights_;
  const types::BlockFormat& format_;
  std::vector<kernels::WeightPlane> planes_;
  std::uint64_t row_bytes_ = 0;  ///< In all of the file's arrays.
  cl::Buffer staging_;
};

}  // namespace mlgo::gemm
