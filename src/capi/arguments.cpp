#include "capi/arguments.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "types/types.hpp"

namespace mlgo::capi {
namespace {

static_assert(MLGO_DENSE == kDense);
static_assert(MLGO_PACKED_ALIGNMENT == kPackedAlignment);
static_assert(MLGO_QASYMM8_SIGNED == static_cast<int>(DataType::QASYMM8_SIGNED));
static_assert(MLGO_COLUMN_MAJOR == static_cast<int>(Order::ColumnMajor));
static_assert(MLGO_GELU_TANH == static_cast<int>(Activation::GeluTanh));
static_assert(MLGO_PRECISION_EMULATED == static_cast<int>(Precision::Emulated));
static_assert(MLGO_ROUNDING_ONNX == static_cast<int>(Rounding::Onnx));

// C's element types are those of C++, moved up past the data types.
constexpr int kElementShift = MLGO_ELEMENT_F32 - static_cast<int>(ElementType::F32);
static_assert(MLGO_ELEMENT_NBITS8 == static_cast<int>(ElementType::NBITS8) + kElementShift);

// Where each struct ended in its first release. No caller's is shorter.
constexpr std::size_t kLeastOptions = offsetof(mlgo_options, no_inline_ptx) + sizeof(int32_t);
constexpr std::size_t kLeastProblem = offsetof(mlgo_problem, c) + sizeof(mlgo_layout);
constexpr std::size_t kLeastOperands =
    offsetof(mlgo_operands, quantization) + sizeof(mlgo_quantization);
constexpr std::size_t kLeastBlockWeights =
    offsetof(mlgo_block_weights, has_zero_points) + sizeof(int32_t);
// Above this, struct_size is taken for an uninitialised value, and nothing is read by it.
constexpr std::size_t kLargestStruct = 1024;

// Reads a struct from a caller built against any release. Fields that it lacks are zero.
template <typename Struct>
Struct read_struct(const Struct* given, std::size_t least_size, const char* name) {
  const std::size_t size = required(given, name).struct_size;
  if (size < least_size || size > kLargestStruct) {
    throw Error(ErrorCode::InvalidArgument, std::string(name) + "->struct_size is " +
                                                std::to_string(size) + ": start from mlgo_make_" +
                                                name + "()");
  }
  const std::size_t known = std::min(size, sizeof(Struct));
  const auto* bytes = reinterpret_cast<const unsigned char*>(given);
  if (std::any_of(bytes + known, bytes + size, [](unsigned char byte) { return byte != 0; })) {
    throw Error(ErrorCode::Unsupported,
                std::string(name) + " sets a field that is newer than mlgo " MLGO_VERSION);
  }
  Struct result{};
  std::memcpy(&result, given, known);
  return result;
}

template <typename Enum>
Enum to_enum(std::int32_t value, Enum last, const char* name) {
  if (value < 0 || value > static_cast<int>(last)) {
    throw Error(ErrorCode::InvalidArgument, std::string(name) + " is " + std::to_string(value) +
                                                ", expected 0 to " +
                                                std::to_string(static_cast<int>(last)));
  }
  return static_cast<Enum>(value);
}

// C's data types are those where A and B are alike, which come first.
DataType to_data_type(mlgo_data_type value) {
  static const DataType last = [] {
    const auto& all = types::data_types();
    return *std::find_if(all.rbegin(), all.rend(), [](DataType dtype) {
      const types::Types pair = types::types_of(dtype);
      return pair.a == pair.b && !pair.may_emulate;
    });
  }();
  return to_enum(value, last, "problem->dtype");
}

ElementType to_element_type(mlgo_element_type value, const char* name) {
  if (value == MLGO_ELEMENT_DEFAULT) return ElementType::Default;
  const int last = static_cast<int>(types::elements().back().type) + kElementShift;
  if (value < MLGO_ELEMENT_F32 || value > last) {
    throw Error(ErrorCode::InvalidArgument, std::string(name) + " is " + std::to_string(value) +
                                                ", expected one of the MLGO_ELEMENT_ constants");
  }
  return static_cast<ElementType>(value - kElementShift);
}

Layout to_layout(const mlgo_layout& layout, std::size_t outer_stride) {
  return {layout.transposed != 0, layout.ld, layout.batch_stride, outer_stride};
}

Quantization to_quantization(const mlgo_operands& operands) {
  const mlgo_quantization& given = operands.quantization;
  return {given.a_zero,
          given.b_zero,
          given.c_zero,
          given.multiplier,
          given.shift,
          to_buffer(given.multipliers),
          to_buffer(given.shifts),
          to_buffer(operands.b_zeros),
          to_enum(operands.rounding, Rounding::Onnx, "operands->rounding")};
}

}  // namespace

Options to_options(const mlgo_options* options) {
  Options result;
  if (options == nullptr) return result;
  const mlgo_options given = read_struct(options, kLeastOptions, "options");
  if (given.device != nullptr) result.device = given.device;
  if (given.mlgo_file != nullptr) result.mlgo_file = given.mlgo_file;
  if (given.cache_dir != nullptr) result.cache_dir = given.cache_dir;
  if (given.log != nullptr) {
    result.log = [log = given.log, data = given.log_data](const std::string& message) {
      log(message.c_str(), data);
    };
  }
  result.wait_for_builds = given.never_wait == 0;
  result.inline_ptx = given.no_inline_ptx == 0;
  return result;
}

Problem to_problem(const mlgo_problem* problem) {
  const mlgo_problem given = read_struct(problem, kLeastProblem, "problem");
  return {given.m,
          given.n,
          given.k,
          given.batch,
          to_data_type(given.dtype),
          to_enum(given.order, Order::ColumnMajor, "problem->order"),
          to_layout(given.a, given.a_outer_stride),
          to_layout(given.b, given.b_outer_stride),
          to_layout(given.c, given.c_outer_stride),
          to_enum(given.activation, Activation::GeluTanh, "problem->activation"),
          given.requantize != 0,
          to_element_type(given.b_type, "problem->b_type"),
          to_element_type(given.c_type, "problem->c_type"),
          to_enum(given.precision, Precision::Emulated, "problem->precision"),
          std::max<std::size_t>(given.outer_batch, 1),
          given.stack,
          given.index_stride};
}

Operands to_operands(const mlgo_operands* operands) {
  const mlgo_operands given = read_struct(operands, kLeastOperands, "operands");
  return {to_buffer(given.a),
          to_buffer(given.b),
          to_buffer(given.c),
          to_buffer(given.bias),
          given.alpha,
          given.beta,
          given.clamp_min,
          given.clamp_max,
          given.packed_b == nullptr ? nullptr : &given.packed_b->weights,
          given.workspace,
          to_quantization(given),
          to_buffer(given.gated),
          to_buffer(given.residual),
          to_buffer(given.indices)};
}

BlockWeights to_block_weights(const mlgo_block_weights* weights) {
  const mlgo_block_weights given = read_struct(weights, kLeastBlockWeights, "block_weights");
  return {to_element_type(given.type, "block_weights->type"),
          given.n,
          given.k,
          given.batch,
          given.group_size,
          to_element_type(given.scale_type, "block_weights->scale_type"),
          given.has_zero_points != 0};
}

Buffer to_buffer(const mlgo_buffer& buffer) { return {buffer.memory, buffer.offset}; }

Events to_events(cl_uint wait_count, const cl_event* wait, cl_event* done) {
  if (wait_count > 0) required(wait, "wait");
  return {wait_count > 0 ? wait : nullptr, wait_count, done};
}

}  // namespace mlgo::capi
