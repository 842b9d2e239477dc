// A user of what version 0.2 added to the C++ runtime. Never edit it.

#include <array>
#include <cassert>
#include <mlgo/runtime.hpp>
#include <vector>

namespace {

using Type = mlgo::ElementType;

template <typename Array>
cl_mem upload(const mlgo::Runtime& runtime, Array values) {
  return clCreateBuffer(runtime.context(), CL_MEM_COPY_HOST_PTR, sizeof values, values.data(),
                        nullptr);
}

// Programs fill these by position as well as by name.
void structs() {
  constexpr mlgo::Problem problem{1,
                                  1,
                                  1,
                                  1,
                                  mlgo::DataType::BF16,
                                  {},
                                  {false, 1, 1, 2},
                                  {},
                                  {},
                                  mlgo::Activation::GeluTanh,
                                  false,
                                  Type::BF16,
                                  Type::F32,
                                  mlgo::Precision::Reduced,
                                  3,
                                  4,
                                  5};
  static_assert(problem.a.outer_stride == 2 && problem.b.outer_stride == mlgo::kDense);
  static_assert(problem.b_type == Type::BF16 && problem.c_type == Type::F32);
  static_assert(problem.precision == mlgo::Precision::Reduced && problem.outer_batch == 3);
  static_assert(problem.stack == 4 && problem.index_stride == 5);
  static_assert(mlgo::Problem{}.precision == mlgo::Precision::Default &&
                mlgo::Problem{}.b_type == Type::Default);

  const mlgo::Quantization given{0, 0, 0, 0, 0, {}, {}, {nullptr, 1}, mlgo::Rounding::Onnx};
  assert(given.b_zeros.offset == 1 && given.rounding == mlgo::Rounding::Onnx);
  assert(mlgo::Quantization{}.rounding == mlgo::Rounding::Gemmlowp);
  const mlgo::Operands operands{
      {},      {},    {},           {},           1,           0, 0, 0, nullptr,
      nullptr, given, {nullptr, 2}, {nullptr, 3}, {nullptr, 4}};
  assert(operands.gated.offset == 2 && operands.residual.offset == 3 &&
         operands.indices.offset == 4);

  constexpr mlgo::BlockWeights groups{Type::NBITS4, 2, 128, 3, 64, Type::F16, true};
  static_assert(groups.n == 2 && groups.k == 128 && groups.batch == 3 && groups.group_size == 64);
  static_assert(groups.scale_type == Type::F16 && groups.has_zero_points);
  assert(mlgo::stored_bytes(groups) == 414);
  static_assert(mlgo::kPackedRows > 0 && mlgo::Kernel::DequantMma != mlgo::Kernel::DequantWgmma);
}

void names() {
  for (const Type type :
       {Type::F32,   Type::F16,    Type::QASYMM8, Type::INT32, Type::BF16,   Type::QASYMM8_SIGNED,
        Type::Q4_0,  Type::Q4_1,   Type::Q5_0,    Type::Q5_1,  Type::Q8_0,   Type::Q2_K,
        Type::Q3_K,  Type::Q4_K,   Type::Q5_K,    Type::Q6_K,  Type::IQ4_NL, Type::IQ4_XS,
        Type::MXFP4, Type::NBITS4, Type::NBITS8}) {
    assert(mlgo::parse_element_type(mlgo::to_string(type)) == type);
  }
  assert(mlgo::data_type(Type::F16, Type::Q4_K) == mlgo::parse_data_type("f16_q4_k"));
  assert(mlgo::to_string(mlgo::DataType::QASYMM8_SIGNED) == "QASYMM8_SIGNED");
}

}  // namespace

int main() {
  structs();
  names();
  const mlgo::Runtime runtime({"cpu", "types_0_2.mlgo"});

  // Two matrices of one block, with a scale of 1. They start with 3 and with −5.
  using Rows = std::array<std::array<cl_char, 34>, 2>;
  const Rows rows{{{0x00, 0x3c, 3}, {0x00, 0x3c, -5}}};
  const mlgo::BlockWeights blocks{Type::Q8_0, 1, 32, 2};
  const mlgo::Buffer place{
      clCreateBuffer(runtime.context(), 0, mlgo::kPackedAlignment + mlgo::packed_bytes(blocks),
                     nullptr, nullptr),
      mlgo::kPackedAlignment};
  runtime.pack_blocks(runtime.queue(), blocks, rows.data(), sizeof rows, place);
  const mlgo::PackedRhs weights = runtime.packed_blocks_at(blocks, place);
  assert(weights.type() == Type::Q8_0 && weights.batch() == 2);

  mlgo::Problem problem{1, 1, 32, 3};
  problem.a.batch_stride = 0;
  problem.stack = 2;
  problem.precision = mlgo::Precision::Full;
  std::array<float, 3> result{};
  mlgo::Operands operands{upload(runtime, std::array<float, 32>{2}), {}, upload(runtime, result)};
  operands.packed_b = &weights;
  operands.indices = upload(runtime, std::array{1, 0, 1});
  runtime.gemm(runtime.queue(), problem, operands);
  clEnqueueReadBuffer(runtime.queue(), operands.c.memory, CL_TRUE, 0, sizeof result, result.data(),
                      0, nullptr, nullptr);
  assert((result == std::array<float, 3>{-10, 6, -10}));

  Rows back{};
  runtime.unpack_blocks(runtime.queue(), weights, back.data(), sizeof back);
  assert(back == rows);

  std::vector<char> saved(weights.saved_bytes());
  runtime.save_packed(runtime.queue(), weights, saved.data(), saved.size());
  back = {};
  runtime.unpack_blocks(runtime.queue(),
                        runtime.load_packed(runtime.queue(), saved.data(), saved.size()),
                        back.data(), sizeof back);
  assert(back == rows);
  assert(runtime.precompile_shapes("recorded_0_2.csv") == 1);
  assert(runtime.precompile_shapes("recorded_0_2.csv", mlgo::DataType::F16) == 1);
  for (const mlgo::Buffer& buffer : {place, operands.a, operands.c, operands.indices}) {
    clReleaseMemObject(buffer.memory);
  }
}
