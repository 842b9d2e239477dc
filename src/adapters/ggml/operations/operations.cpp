#include "adapters/ggml/operations/operations.hpp"

#include <cstdint>
#include <string>

#include "adapters/ggml/storage.hpp"

namespace mlgo::ggml {
namespace {

const Operation* operation_of(const ggml_tensor& node) {
  switch (node.op) {
    case GGML_OP_ADD:
    case GGML_OP_SUB:
    case GGML_OP_MUL:
    case GGML_OP_DIV:
      return &kBinary;
    case GGML_OP_SCALE:
    case GGML_OP_CLAMP:
    case GGML_OP_SQR:
    case GGML_OP_SQRT:
    case GGML_OP_UNARY:
    case GGML_OP_GLU:
      return &kUnary;
    case GGML_OP_CPY:
    case GGML_OP_CONT:
    case GGML_OP_DUP:
      return &kCopy;
    case GGML_OP_NORM:
    case GGML_OP_RMS_NORM:
      return &kNorm;
    case GGML_OP_MUL_MAT:
    case GGML_OP_MUL_MAT_ID:
      return &kProduct;
    case GGML_OP_GET_ROWS:
      return &kGetRows;
    case GGML_OP_SET_ROWS:
      return &kSetRows;
    case GGML_OP_SUM_ROWS:
      return &kSumRows;
    case GGML_OP_ARGSORT:
      return &kArgsort;
    case GGML_OP_SOFT_MAX:
      return &kSoftMax;
    case GGML_OP_ROPE:
      return &kRope;
    case GGML_OP_FLASH_ATTN_EXT:
      return &kAttention;
    default:
      return nullptr;
  }
}

/// A tensor lies in one buffer, and our own kernels count its elements in 32 bits.
bool fits(const Device& device, Node tensor) {
  if (tensor == nullptr) return true;
  return room_for(*tensor) + kAlignment <= device.max_buffer_bytes &&
         (ggml_nelements(tensor) <= INT32_MAX || blocks_of(*tensor));
}

std::size_t encode_from(Encoder& encoder, const Graph& graph, std::size_t index) {
  for (const auto fuse : {fuse_heads, fuse_gated_pair, fuse_router, fuse_expert_sum}) {
    if (const std::size_t count = fuse(encoder, graph, index)) return count;
  }
  return operation_of(*graph[index])->encode(encoder, graph, index);
}

}  // namespace

bool supports(const Device& device, const ggml_tensor& node) {
  if (is_view(node)) return true;
  const Operation* operation = operation_of(node);
  if (operation == nullptr || !operation->supports(node)) return false;
  for (const Node source : node.src) {
    if (!fits(device, source)) return false;
  }
  return fits(device, &node);
}

void encode(Encoder& encoder, const Graph& graph) {
  for (std::size_t i = 0; i < graph.size(); ++i) {
    if (!supports(encoder.engine().device(), *graph[i])) {
      throw Error(ErrorCode::Unsupported, std::string("there is no kernel for this ") +
                                              ggml_op_desc(graph[i]) + ": " + graph[i]->name);
    }
  }
  for (std::size_t i = 0; i < graph.size();) i += encode_from(encoder, graph, i);
}

bool is_cache_type(ggml_type type) {
  return type == GGML_TYPE_F16 || type == GGML_TYPE_BF16 || type == GGML_TYPE_Q8_0 ||
         type == GGML_TYPE_Q4_0;
}

}  // namespace mlgo::ggml
