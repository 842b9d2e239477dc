#include "gemm/run/weights.hpp"

#include <utility>

#include "base/arithmetic.hpp"
#include "gemm/run/packer.hpp"
#include "gemm/sources.hpp"
#include "mlgo/error.hpp"

namespace mlgo {
namespace detail {
namespace {

cl::Memory allocate(const gemm::Engine& engine, const kernels::PackedGeometry& packed) {
  if (packed.format.image) {
    return gemm::make_image(engine.context, packed.element->type, gemm::image_width(packed),
                            gemm::image_height(packed));
  }
  return gemm::make_buffer(engine.context, packed.bytes());
}

void end_with_column_sums(gemm::Engine& engine, PackedWeights& weights, gemm::Chain& chain) {
  const gemm::WeightsLayout& layout = weights.layout;
  gemm::Step step = gemm::Step::of_helper(engine, gemm::column_sums_source(*layout.element),
                                          opencl::Wait::Yes, {layout.n, layout.matrices});
  weights.column_sums = gemm::make_buffer(engine.context, layout.column_sums() * types::kSumBytes);
  const gemm::View lines = gemm::view_of(layout.arranged(layout.format), {});
  step.bind({weights.packed(), weights.column_sums()},
            kernels::abi::PackArguments{lines.operand, {}, layout.n, layout.k});
  chain.end_with(step);
}

}  // namespace

PackedRhs PackedWeights::pack(gemm::Engine& engine, const gemm::WeightsLayout& layout,
                              cl_command_queue queue, const Problem& problem, const Buffer& b,
                              const Events& events) {
  const gemm::Matrix matrix = gemm::rhs_of(problem);
  const gemm::Binding from = gemm::bind(matrix, b);
  const auto weights = std::make_shared<PackedWeights>();
  weights->layout = layout;
  weights->layout.was_transposed = matrix.along_k;
  weights->context = engine.context;

  gemm::Chain chain(queue, {events.wait, events.wait_count, &weights->packing()}, nullptr, false);
  const auto copy_as = [&](const kernels::PackFormat& format, bool is_last) {
    gemm::Packer packer(engine, gemm::view_of(matrix), layout.arranged(format, matrix.matrices),
                        layout.n, layout.k, opencl::Wait::Yes);
    cl::Memory memory = allocate(engine, packer.arrangement());
    const gemm::Step& step = packer.bound(from, {memory()});
    is_last ? chain.end_with(step) : chain.add(step);
    return memory;
  };
  if (matrix.elements == 0) {
    chain.end();
  } else {
    if (layout.has_plain_copy) weights->plain_copy = copy_as({}, false);
    weights->packed = copy_as(layout.format, layout.column_sums() == 0);
    if (layout.column_sums() != 0) end_with_column_sums(engine, *weights, chain);
  }
  // Another queue may wait only for a command that has been sent to the device.
  opencl::check(clFlush(queue), "clFlush");
  if (events.done != nullptr) {
    opencl::check(clRetainEvent(weights->packing()), "clRetainEvent");
    *events.done = weights->packing();
  }
  return PackedRhs(weights);
}

cl_event PackedWeights::pending() const {
  if (is_ready.load(std::memory_order_acquire)) return nullptr;
  cl_int state = CL_QUEUED;
  opencl::check(packing.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &state), "clGetEventInfo");
  if (state < CL_COMPLETE) opencl::fail(state, "packing the weights");
  if (state != CL_COMPLETE) return packing();
  is_ready.store(true, std::memory_order_release);
  return nullptr;
}

}  // namespace detail

PackedRhs::PackedRhs(std::shared_ptr<const detail::PackedWeights> weights)
    : weights_(std::move(weights)) {}

DataType PackedRhs::dtype() const { return weights_->layout.dtype; }
ElementType PackedRhs::type() const { return weights_->layout.element->type; }
std::size_t PackedRhs::k() const { return weights_->layout.k; }
std::size_t PackedRhs::n() const { return weights_->layout.n; }
std::size_t PackedRhs::batch() const { return weights_->layout.matrices; }

std::size_t PackedRhs::bytes() const {
  const gemm::WeightsLayout& kept = weights_->layout;
  const std::uint64_t second = kept.has_plain_copy ? kept.arranged({}).bytes() : 0;
  return kept.arranged(kept.format).bytes() + kept.column_sums() * types::kSumBytes + second;
}

std::string PackedRhs::layout() const { return to_string(weights_->layout.format); }

}  // namespace mlgo
