#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "gemm/run/binding.hpp"
#include "gemm/run/engine.hpp"
#include "gemm/vocabulary.hpp"
#include "mlgo/packed_rhs.hpp"

namespace mlgo::gemm {

/// What a plan depends on of packed weights.
struct WeightsLayout {
  DataType dtype = DataType::F32;  ///< That they were packed for.
  const types::Element* element = nullptr;
  std::uint32_t k = 0;
  std::uint32_t n = 0;
  std::uint32_t matrices = 1;
  PackFormat format;
  bool has_plain_copy = false;  ///< Only for trees that mix formats.
  Choice reader;                ///< A choice that reads `format`, for when the trees offer none.
  bool was_transposed = false;  ///< The B that they came from, for records and probes.

  PackedGeometry arranged(const PackFormat& wanted, Batches batch) const {
    return arrange(wanted, *element, n, k, batch);
  }
  PackedGeometry arranged(const PackFormat& wanted) const { return arranged(wanted, {matrices}); }

  /// The tensor cores need them. The other kernels get by without.
  std::uint64_t column_sums() const {
    const bool keeps = element->is_integer() && format.kind == PackFormat::Kind::Lines && k != 0;
    return keeps ? std::uint64_t{n} * matrices : 0;
  }
};

}  // namespace mlgo::gemm

namespace mlgo::detail {

/// What a PackedRhs holds.
struct PackedWeights {
  /// Enqueues the packing of `problem`'s B.
  static PackedRhs pack(gemm::Engine& engine, const gemm::WeightsLayout& layout,
                        cl_command_queue queue, const Problem& problem, const Buffer& b,
                        const Events& events);

  static PackedRhs holding(std::shared_ptr<const PackedWeights> weights) {
    return PackedRhs(std::move(weights));
  }
  static const PackedWeights& of(const PackedRhs& weights) { return *weights.weights_; }

  /// The packing's event while it may still be running; else null.
  cl_event pending() const;

  gemm::WeightsLayout layout;
  cl::Context context;
  cl::Memory packed;
  std::uint64_t offset = 0;  ///< In bytes. Block-quantised weights may lie in a caller's buffer.
  gemm::Matrix bytes;        ///< Of those, with `place`: C must lie apart from them.
  gemm::Binding place;
  cl::Memory plain_copy;
  cl::Buffer column_sums;
  cl::Event packing;
  mutable std::atomic<bool> is_ready = false;
};

}  // namespace mlgo::detail
