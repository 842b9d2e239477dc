#include "capi/arguments.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace mlgo::capi {
namespace {

static_assert(MLGO_DENSE == kDense);
static_assert(MLGO_QASYMM8 == static_cast<int>(DataType::QASYMM8));
static_assert(MLGO_COLUMN_MAJOR == static_cast<int>(Order::ColumnMajor));
static_assert(MLGO_SILU == static_cast<int>(Activation::Silu));

// Where each struct ended in the first release. No caller's is shorter.
constexpr std::size_t kLeastOptions = offsetof(mlgo_options, no_inline_ptx) + sizeof(int32_t);
constexpr std::size_t kLeastProblem = offsetof(mlgo_problem, c) + sizeof(mlgo_layout);
constexpr std::size_t kLeastOperands =
    offsetof(mlgo_operands, quantization) + sizeof(mlgo_quantization);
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

Layout to_layout(const mlgo_layout& layout) {
  return {layout.transposed != 0, layout.ld, layout.batch_stride};
}

Buffer to_buffer(const mlgo_buffer& buffer) { return {buffer.memory, buffer.offset}; }

Quantization to_quantization(const mlgo_quantization& given) {
  return {given.a_zero,           given.b_zero, given.c_zero,
          given.multiplier,       given.shift,  to_buffer(given.multipliers),
          to_buffer(given.shifts)};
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
          to_enum(given.dtype, DataType::QASYMM8, "problem->dtype"),
          to_enum(given.order, Order::ColumnMajor, "problem->order"),
          to_layout(given.a),
          to_layout(given.b),
          to_layout(given.c),
          to_enum(given.activation, Activation::Silu, "problem->activation"),
          given.requantize != 0};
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
          to_quantization(given.quantization)};
}

Events to_events(cl_uint wait_count, const cl_event* wait, cl_event* done) {
  if (wait_count > 0) required(wait, "wait");
  return {wait_count > 0 ? wait : nullptr, wait_count, done};
}

}  // namespace mlgo::capi
