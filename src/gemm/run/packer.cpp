#include "gemm/run/packer.hpp"

#include <string>

#include "base/arithmetic.hpp"
#include "gemm/sources.hpp"
#include "mlgo/error.hpp"

namespace mlgo::gemm {
namespace {

Step pack_step(Engine& engine, const View& from, const PackedGeometry& to, opencl::Wait wait) {
  require_room_for(to, engine.device);
  const Patch along_k = to.format.kind == PackFormat::Kind::Lines ? Patch{2, 32} : Patch{8, 8};
  const Patch patch = from.layout == View::Layout::AlongK ? along_k : Patch{32, 2};
  const std::uint64_t items =
      round_up(to.rows * to.group, patch.strip) * round_up(to.depth_blocks, patch.descent);
  return Step::of_helper(engine, pack_source(from, to, patch), wait,
                         {static_cast<std::size_t>(items), to.matrices.count()});
}

}  // namespace

Packer::Packer(Engine& engine, const View& from, const PackedGeometry& to, std::uint32_t extent,
               std::uint32_t k, opencl::Wait wait)
    : arrangement_(to),
      arguments_{from.operand,
                 view_of(to, to.block_width).operand,
                 extent,
                 k,
                 static_cast<std::uint32_t>(to.rows * to.group),
                 to.depth_blocks,
                 to.matrices.inner},
      step_(pack_step(engine, from, to, wait)) {}

const Step& Packer::bound(const Binding& from, const Binding& to) {
  abi::PackArguments arguments = arguments_;
  arguments.from = placed(arguments.from, from);
  arguments.to = placed(arguments.to, to);
  step_.bind({from.memory, to.memory}, arguments);
  return step_;
}

void require_room_for(const char* what, std::uint64_t bytes, const Device& device) {
  if (bytes <= device.max_buffer_bytes) return;
  throw Error(ErrorCode::Unsupported, std::string(what) + " needs " + std::to_string(bytes) +
                                          " bytes, and the device's largest buffer has " +
                                          std::to_string(device.max_buffer_bytes));
}

void require_room_for(const PackedGeometry& packed, const Device& device) {
  require_room_for("a packed operand", packed.bytes(), device);
  if (!packed.format.image || (image_width(packed) <= device.max_image_width &&
                               image_height(packed) <= device.max_image_height)) {
    return;
  }
  throw Error(ErrorCode::Unsupported,
              "the packed RHS needs an image of " + std::to_string(image_width(packed)) + "x" +
                  std::to_string(image_height(packed)) + ", and the device's largest is " +
                  std::to_string(device.max_image_width) + "x" +
                  std::to_string(device.max_image_height));
}

}  // namespace mlgo::gemm
