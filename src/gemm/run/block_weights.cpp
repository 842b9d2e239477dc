#include "gemm/run/block_weights.hpp"

#include <string>

#include "base/arithmetic.hpp"
#include "base/refuse.hpp"
#include "gemm/run/block_mover.hpp"
#include "gemm/run/packer.hpp"
#include "kernels/block/last_resort.hpp"
#include "types/block_element.hpp"

namespace mlgo {
namespace gemm {
namespace {

WeightsLayout layout_of(const BlockWeights& weights) {
  const types::Element& element = types::element_of(weights);
  return {data_type(ElementType::F32, element.type),
          &element,
          static_cast<std::uint32_t>(weights.k),
          static_cast<std::uint32_t>(weights.n),
          static_cast<std::uint32_t>(weights.batch),
          {PackFormat::Kind::Quantized},
          false,
          kernels::kSafeChoice};
}

void require_stored_size(const BlockWeights& weights, const void* data, std::size_t bytes) {
  const std::size_t expected = stored_bytes(weights);
  if (bytes != expected) {
    BlockWeights row = weights;
    row.n = row.batch = 1;
    refuse((weights.batch != 1 ? std::to_string(weights.batch) + " matrices of " : "") +
           std::to_string(weights.n) + " rows of " + std::to_string(weights.k) + " " +
           to_string(weights.type) + " weights take " + std::to_string(expected) + " bytes, " +
           std::to_string(stored_bytes(row)) + " for each row, not " + std::to_string(bytes));
  }
  if (data == nullptr && bytes != 0) refuse("the weights' data is null");
}

}  // namespace

PackedRhs packed_blocks_at(const Engine& engine, const BlockWeights& weights, const Buffer& at) {
  const auto made = std::make_shared<detail::PackedWeights>();
  made->layout = layout_of(weights);
  made->bytes = matrix_of("the packed weights", 1, {}, true, 1, packed_bytes(weights), {});
  const Binding& place = made->place = bind(made->bytes, at);
  if (place.alignment < kPackedAlignment) {
    refuse("packed weights must start at a multiple of " + std::to_string(kPackedAlignment) +
           " bytes, in the buffer and in any host memory that it uses; the offset is " +
           std::to_string(at.offset));
  }
  made->context = engine.context;
  made->packed = cl::Memory(place.memory, true);
  made->offset = place.offset;
  made->is_ready = true;
  return detail::PackedWeights::holding(made);
}

PackedRhs pack_blocks(Engine& engine, cl_command_queue queue, const BlockWeights& weights,
                      const void* data, std::size_t bytes, Buffer into) {
  require_stored_size(weights, data, bytes);
  cl::Buffer own;
  if (into.memory == nullptr && bytes != 0) {
    require_room_for("the packed weights", packed_bytes(weights), engine.device);
    own = make_buffer(engine.context, packed_bytes(weights));
    into = own();
  }
  const PackedRhs packed = packed_blocks_at(engine, weights, into);
  if (bytes != 0) BlockMover(engine, queue, detail::PackedWeights::of(packed)).pack(data);
  return packed;
}

void unpack_blocks(Engine& engine, cl_command_queue queue, const PackedRhs& weights, void* data,
                   std::size_t bytes) {
  const detail::PackedWeights& kept = detail::PackedWeights::of(weights);
  const WeightsLayout& layout = kept.layout;
  if (!layout.element->blocks) {
    refuse("only block-quantised weights can be unpacked, not " + layout.element->printed_name());
  }
  if (kept.context() != engine.context()) refuse("the weights belong to another context");
  require_stored_size(types::weights_of(*layout.element, layout.n, layout.k, layout.matrices), data,
                      bytes);
  if (bytes != 0) BlockMover(engine, queue, kept).unpack(data);
}

}  // namespace gemm

std::size_t packed_bytes(const BlockWeights& weights) {
  const gemm::WeightsLayout layout = gemm::layout_of(weights);
  return layout.arranged(layout.format).bytes();
}

}  // namespace mlgo
