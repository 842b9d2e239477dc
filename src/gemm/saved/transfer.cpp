#include "gemm/saved/transfer.hpp"

#include <cstring>

#include "base/refuse.hpp"
#include "gemm/run/packer.hpp"
#include "gemm/run/weights.hpp"
#include "types/block_element.hpp"

namespace mlgo {
namespace gemm {
namespace {

/// Where an element lies in a packed matrix: a part for its column, and one for its k. This follows
/// `run_column` in common/packed_blocks.cl.
class PackedPlaces {
 public:
  explicit PackedPlaces(const PackedGeometry& packed)
      : packed_(packed), block_(std::size_t{packed.block_width} * packed.block_depth) {
    const PackFormat& format = packed.format;
    const bool interleaved = format.interleaved || format.kind == PackFormat::Kind::Plain;
    const std::size_t run = format.runs_along_k ? packed.block_depth : packed.block_width;
    const std::size_t between_runs = interleaved ? run * packed.group : run;
    between_blocks_ = interleaved ? run : block_;
    between_columns_ = format.runs_along_k ? between_runs : 1;
    between_ks_ = format.runs_along_k ? 1 : between_runs;
  }

  std::size_t of_column(std::size_t x) const {
    const std::size_t block = x / packed_.block_width;
    return block / packed_.group * packed_.row_elements + block % packed_.group * between_blocks_ +
           x % packed_.block_width * between_columns_;
  }
  std::size_t of_k(std::size_t k) const {
    return k / packed_.block_depth * packed_.group * block_ + k % packed_.block_depth * between_ks_;
  }

 private:
  const PackedGeometry& packed_;
  std::size_t block_;
  std::size_t between_blocks_;
  std::size_t between_columns_;
  std::size_t between_ks_;
};

std::vector<char> read_packed(cl_command_queue queue, const detail::PackedWeights& weights,
                              const PackedGeometry& packed) {
  std::vector<char> bytes(packed.bytes());
  cl_event packing = weights.pending();
  const cl_uint waits = packing != nullptr ? 1 : 0;
  const cl_event* const wait = packing != nullptr ? &packing : nullptr;
  if (packed.format.image) {
    const std::size_t origin[] = {0, 0, 0};
    const std::size_t region[] = {static_cast<std::size_t>(image_width(packed)),
                                  static_cast<std::size_t>(image_height(packed)), 1};
    opencl::check(clEnqueueReadImage(queue, weights.packed(), CL_TRUE, origin, region, 0, 0,
                                     bytes.data(), waits, wait, nullptr),
                  "clEnqueueReadImage");
  } else {
    opencl::check(clEnqueueReadBuffer(queue, weights.packed(), CL_TRUE, 0, bytes.size(),
                                      bytes.data(), waits, wait, nullptr),
                  "clEnqueueReadBuffer");
  }
  return bytes;
}

void unpack_dense(cl_command_queue queue, const detail::PackedWeights& weights, char* to) {
  const WeightsLayout& layout = weights.layout;
  const PackedGeometry packed = layout.arranged(layout.format);
  const std::vector<char> bytes = read_packed(queue, weights, packed);
  const PackedPlaces places(packed);
  const std::size_t size = layout.element->bytes;
  std::vector<std::size_t> columns(layout.n);
  for (std::size_t x = 0; x < columns.size(); ++x) columns[x] = places.of_column(x) * size;
  for (std::size_t matrix = 0; matrix < layout.matrices; ++matrix) {
    for (std::size_t k = 0; k < layout.k; ++k) {
      const char* row = &bytes[(matrix * packed.matrix_elements + places.of_k(k)) * size];
      for (const std::size_t column : columns) {
        std::memcpy(to, row + column, size);
        to += size;
      }
    }
  }
}

}  // namespace

SavedHeader saved_header_of(const PackedRhs& weights) {
  const WeightsLayout& layout = detail::PackedWeights::of(weights).layout;
  SavedHeader header{layout.dtype, {}, {layout.element->type, layout.n, layout.k, layout.matrices}};
  if (layout.matrices != 1) header.axes = {layout.matrices};
  if (layout.element->blocks) {
    header.weights = types::weights_of(*layout.element, layout.n, layout.k, layout.matrices);
  }
  return header;
}

void save_weights(const Runtime& runtime, cl_command_queue queue, const PackedRhs& weights,
                  const SavedHeader& header, void* data, std::size_t bytes) {
  const opencl::DriverUse use;
  const detail::PackedWeights& kept = detail::PackedWeights::of(weights);
  if (kept.context() != runtime.context()) refuse("the weights belong to another context");
  if (data == nullptr) refuse("the memory to save the weights in is null");
  if (bytes != header.total_bytes()) {
    refuse("saved, these weights take " + std::to_string(header.total_bytes()) + " bytes, not " +
           std::to_string(bytes));
  }
  auto* const start = static_cast<char*>(data);
  char* const values = start + header.text().copy(start, bytes);
  if (kept.layout.element->blocks) {
    runtime.unpack_blocks(queue, weights, values, header.value_bytes());
  } else if (header.value_bytes() != 0) {
    unpack_dense(queue, kept, values);
  }
  write_checksum(start, bytes);
}

PackedRhs load_weights(const Runtime& runtime, cl_command_queue queue, const SavedWeights& saved) {
  const opencl::DriverUse use;
  const BlockWeights& weights = saved.header.weights;
  const std::string_view values = saved.values;
  if (types::element(weights.type).blocks) {
    return runtime.pack_blocks(queue, weights, values.data(), values.size());
  }
  cl::Buffer plain;
  if (!values.empty()) {
    require_room_for("the weights", values.size(), runtime.device());
    plain = make_buffer(cl::Context(runtime.context(), true), values.size());
    opencl::check(clEnqueueWriteBuffer(queue, plain(), CL_TRUE, 0, values.size(), values.data(), 0,
                                       nullptr, nullptr),
                  "clEnqueueWriteBuffer");
  }
  const PackedRhs packed =
      runtime.pack(queue, {1, weights.n, weights.k, weights.batch, saved.header.dtype}, plain());
  // Until then the plain copy holds memory, and a model's worth of them might not fit.
  opencl::check(detail::PackedWeights::of(packed).packing.wait(), "clWaitForEvents");
  return packed;
}

}  // namespace gemm

std::size_t PackedRhs::saved_bytes() const { return gemm::saved_header_of(*this).total_bytes(); }

}  // namespace mlgo
