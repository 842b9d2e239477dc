#pragma once

#include <cstdint>

#include "gemm/run/binding.hpp"
#include "gemm/run/step.hpp"
#include "gemm/view.hpp"

namespace mlgo::gemm {

/// The launch that brings an operand into a packed arrangement.
class Packer {
 public:
  /// Throws if the result would pass the device's limits.
  Packer(Engine& engine, const View& from, const PackedGeometry& to, std::uint32_t extent,
         std::uint32_t k, opencl::Wait wait);

  const PackedGeometry& arrangement() const { return arrangement_; }

  const Step& step() const { return step_; }
  /// The step, ready to be enqueued.
  const Step& bound(const Binding& from, const Binding& to);

 private:
  PackedGeometry arrangement_;
  abi::PackArguments arguments_;
  Step step_;
};

inline std::uint64_t image_width(const PackedGeometry& packed) { return packed.row_elements / 4; }
inline std::uint64_t image_height(const PackedGeometry& packed) {
  return packed.rows * packed.matrices.count();
}

/// Throws if one buffer, or one image, of the device cannot hold it.
void require_room_for(const PackedGeometry& packed, const Device& device);
void require_room_for(const char* what, std::uint64_t bytes, const Device& device);

}  // namespace mlgo::gemm
