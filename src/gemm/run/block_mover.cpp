#include "gemm/run/block_mover.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/refuse.hpp"
#include "gemm/run/step.hpp"
#include "gemm/sources.hpp"

namespace mlgo::gemm {
namespace {

constexpr std::uint64_t kSliceBytes = 16 << 20;

template <typename Value>
cl::Buffer copy_of(const cl::Context& context, std::vector<Value> values) {
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(Value),
                    values.data(), &status);
  opencl::check(status, "clCreateBuffer");
  return buffer;
}

std::uint32_t numbers_in_record(const types::BlockFormat& format,
                                const kernels::WeightPlane& plane) {
  return format.arrays[plane.field->array].weights / plane.field->period;
}

}  // namespace

BlockMover::BlockMover(Engine& engine, cl_command_queue queue, const detail::PackedWeights& weights)
    : engine_(engine),
      queue_(queue),
      weights_(weights),
      format_(weights.layout.element->blocks.value()),
      planes_(kernels::planes_of(format_, weights.layout.k)) {
  if (queue == nullptr) refuse("the queue is null");
  for (std::size_t array = 0; array < format_.arrays.size(); ++array)
    row_bytes_ += format_.row_bytes(array, weights.layout.k);
  const Slice largest = slices().front();
  staging_ = make_buffer(engine.context, row_bytes_ * largest.rows * largest.matrices);
  // On a queue that runs out of order, earlier commands may still be using the place.
  opencl::check(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr),
                "clEnqueueBarrierWithWaitList");
}

std::vector<BlockMover::Slice> BlockMover::slices() const {
  const WeightsLayout& layout = weights_.layout;
  const std::uint32_t rows = round_up(ceil_div(kSliceBytes, row_bytes_), kPackedRows);
  const std::uint32_t matrices = std::max(rows / layout.n, 1U);
  std::vector<Slice> all;
  for (std::uint32_t matrix = 0; matrix < layout.matrices; matrix += matrices) {
    for (std::uint32_t row = 0; row < layout.n; row += rows) {
      all.push_back({matrix, std::min(matrices, layout.matrices - matrix), row,
                     std::min(rows, layout.n - row)});
    }
  }
  return all;
}

BlockMover::Planes BlockMover::staged_planes(const Slice& slice) const {
  Planes planes;
  std::uint64_t offset = 0;
  for (std::size_t array = 0; array < format_.arrays.size(); ++array) {
    const std::uint32_t length = format_.row_bytes(array, weights_.layout.k);
    planes.push_back({offset, std::uint64_t{length} * slice.rows, length, 0, 1, length, length,
                      format_.arrays[array].bytes});
    offset += planes.back().matrix_stride * slice.matrices;
  }
  return planes;
}

BlockMover::Planes BlockMover::packed_planes(const Slice& slice) const {
  const PackedGeometry packed = weights_.layout.arranged(weights_.layout.format);
  const std::uint64_t offset = weights_.offset + slice.first_matrix * packed.matrix_elements +
                               slice.first_row * packed.row_elements;
  Planes planes;
  for (const kernels::WeightPlane& plane : planes_) {
    planes.push_back({offset, packed.matrix_elements, packed.row_elements, plane.start, kPackedRows,
                      plane.piece, plane.length,
                      numbers_in_record(format_, plane) * plane.stored_bits / 8});
  }
  return planes;
}

std::uint64_t BlockMover::stored_offset(const Slice& slice, std::size_t array) const {
  const WeightsLayout& layout = weights_.layout;
  const abi::Plane whole = staged_planes({0, layout.matrices, 0, layout.n})[array];
  return whole.offset + slice.first_matrix * whole.matrix_stride + slice.first_row * whole.stride;
}

BlockMover::Tables BlockMover::tables(bool packs) const {
  Tables made;
  for (const abi::Plane& target : packs ? packed_planes({}) : staged_planes({})) {
    made.emplace_back(8 * target.record_bytes, abi::NO_BIT);
  }
  for (std::uint32_t number = 0; number < planes_.size(); ++number) {
    const kernels::WeightPlane& plane = planes_[number];
    for (std::uint32_t index = 0; index < numbers_in_record(format_, plane); ++index) {
      for (std::uint32_t bit = 0; bit < plane.bits; ++bit) {
        const std::uint32_t stored = plane.field->position(index, plane.first_bit + bit);
        const std::uint32_t packed = plane.position(index, bit);
        if (packs) {
          made[number][packed] = plane.field->array << 16 | stored;
        } else {
          made[plane.field->array][stored] = number << 16 | packed;
        }
      }
    }
  }
  return made;
}

void BlockMover::move(const Slice& slice, const Tables& tables, cl_mem from, Planes sources,
                      cl_mem to, const Planes& targets) {
  const cl::Buffer source_planes = copy_of(engine_.context, std::move(sources));
  const std::uint32_t rows = slice.rows * slice.matrices;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const cl::Buffer table = copy_of(engine_.context, tables[i]);
    Step step = Step::of_helper(engine_, move_bits_source(), opencl::Wait::Yes,
                                {std::size_t{rows} * targets[i].length, 1});
    step.bind({from, to, table(), source_planes()},
              abi::MoveArguments{targets[i], slice.rows, rows});
    Chain(queue_, {}, nullptr, true).end_with(step);
  }
  opencl::check(clFinish(queue_), "clFinish");
}

void BlockMover::pack(const void* data) {
  const Tables made = tables(true);
  for (const Slice& slice : slices()) {
    const Planes staged = staged_planes(slice);
    for (std::size_t array = 0; array < staged.size(); ++array) {
      opencl::check(
          clEnqueueWriteBuffer(queue_, staging_(), CL_TRUE, staged[array].offset,
                               staged[array].matrix_stride * slice.matrices,
                               static_cast<const char*>(data) + stored_offset(slice, array), 0,
                               nullptr, nullptr),
          "clEnqueueWriteBuffer");
    }
    opencl::check(clFinish(queue_), "clFinish");
    move(slice, made, staging_(), staged, weights_.packed(), packed_planes(slice));
  }
}

void BlockMover::unpack(void* data) {
  const Tables made = tables(false);
  for (const Slice& slice : slices()) {
    const Planes staged = staged_planes(slice);
    move(slice, made, weights_.packed(), packed_planes(slice), staging_(), staged);
    for (std::size_t array = 0; array < staged.size(); ++array) {
      opencl::check(clEnqueueReadBuffer(queue_, staging_(), CL_TRUE, staged[array].offset,
                                        staged[array].matrix_stride * slice.matrices,
                                        static_cast<char*>(data) + stored_offset(slice, array), 0,
                                        nullptr, nullptr),
                    "clEnqueueReadBuffer");
    }
  }
}

}  // namespace mlgo::gemm
