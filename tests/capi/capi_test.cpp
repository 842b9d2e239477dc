#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdio>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "mlgo/mlgo.h"
#include "mlgo/types.hpp"
#include "scratch_folder.hpp"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class CApi : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(mlgo_runtime_create(nullptr, nullptr, nullptr, &runtime_), MLGO_OK)
        << mlgo_last_error();
    queue_ = mlgo_runtime_queue(runtime_);
    operands_ = mlgo_make_operands(upload({1, 2, 3, 4, 5, 6}), upload({1, 0, 0, 1, 2, -3}),
                                   upload({1, 1, 1, 1}));
  }

  void TearDown() override {
    for (cl_mem buffer : buffers_) clReleaseMemObject(buffer);
    mlgo_runtime_release(runtime_);
  }

  template <typename Value = float>
  cl_mem upload(std::vector<Value> values) {
    return buffers_.emplace_back(clCreateBuffer(mlgo_runtime_context(runtime_),
                                                CL_MEM_COPY_HOST_PTR, values.size() * sizeof(Value),
                                                values.data(), nullptr));
  }

  template <typename Value = float>
  std::vector<Value> result(std::size_t count = 4) const {
    std::vector<Value> values(count);
    EXPECT_EQ(clEnqueueReadBuffer(queue_, operands_.c.memory, CL_TRUE, 0, count * sizeof(Value),
                                  values.data(), 0, nullptr, nullptr),
              CL_SUCCESS);
    return values;
  }

  mlgo_status multiply() const {
    return mlgo_gemm(runtime_, queue_, &problem_, &operands_, 0, nullptr, nullptr);
  }

  /// Q8_0 rows of one block with a scale of 1/2. Row i holds `firsts[i]`, then 31 times 2.
  static std::vector<cl_char> q8_rows(const std::vector<cl_char>& firsts) {
    std::vector<cl_char> bytes;
    for (const cl_char first : firsts) {
      bytes.insert(bytes.end(), {0x00, 0x38, first});
      bytes.insert(bytes.end(), 31, 2);
    }
    return bytes;
  }

  mlgo_runtime* runtime_ = nullptr;
  cl_command_queue queue_ = nullptr;
  mlgo_problem problem_ = mlgo_make_problem(2, 2, 3);
  mlgo_operands operands_{};
  std::vector<cl_mem> buffers_;
};

TEST_F(CApi, MultipliesWithTheDefaults) {
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result(), ElementsAre(7, -7, 16, -13));
}

TEST_F(CApi, AppliesTheEpilogue) {
  problem_.activation = MLGO_CLAMP;
  operands_.alpha = 2;
  operands_.beta = 3;
  operands_.bias = {upload({99, 10, 20}), 1};
  operands_.clamp_min = 0;
  operands_.clamp_max = 40;
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result(), ElementsAre(27, 9, 40, 0));
}

// The call that docs/migrating.md gives for CLBlastSgemmStridedBatched.
TEST_F(CApi, HonoursOrderTransposesStridesAndOffsets) {
  problem_.order = MLGO_COLUMN_MAJOR;
  problem_.batch = 2;
  problem_.a = {4, 8, 1};
  problem_.b = {3, 0, 0};
  problem_.c = {2, 5, 0};
  operands_.a = {upload({9, 1, 2, 3, 9, 4, 5, 6, 9, 0, 0, 1, 9, 1, 0, 0}), 1};
  operands_.b.memory = upload({1, 0, 2, 0, 1, -3});
  operands_.c.memory = upload(std::vector<float>(9, 99));
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result(9), ElementsAre(7, 16, -7, -13, 99, 2, 1, -3, 0));
}

TEST_F(CApi, MultipliesHalves) {
  constexpr cl_half kOne = 0x3c00, kTwo = 0x4000, kSix = 0x4600;
  problem_.dtype = MLGO_F16;
  operands_.a.memory = upload(std::vector<cl_half>(6, kOne));
  operands_.b.memory = upload(std::vector<cl_half>(6, kTwo));
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result<cl_half>(), ElementsAre(kSix, kSix, kSix, kSix));
}

TEST_F(CApi, MultipliesBytesAndRequantizesThem) {
  problem_.dtype = MLGO_QASYMM8;
  operands_.a.memory = upload<cl_uchar>({11, 12, 13, 14, 15, 16});
  operands_.b.memory = upload<cl_uchar>({4, 3, 3, 4, 5, 0});
  mlgo_quantization& quantization = operands_.quantization;
  quantization.a_zero = 10;
  quantization.b_zero = 3;
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result<cl_int>(), ElementsAre(7, -7, 16, -13));

  problem_.requantize = 1;
  quantization.c_zero = 100;
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result<cl_uchar>(), ElementsAre(107, 93, 116, 87));

  quantization.multipliers.memory = upload<cl_int>({1 << 30, 3 << 29});
  quantization.shifts = {upload<cl_int>({9, -2, -2}), 1};
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result<cl_uchar>(), ElementsAre(114, 79, 132, 61));
}

TEST_F(CApi, MultipliesOperandsOfDifferentTypes) {
  // The upper halves of the floats 1, 0, 0, 1, 2 and −3.
  operands_.b.memory = upload<cl_ushort>({0x3f80, 0, 0, 0x3f80, 0x4000, 0xc040});
  problem_.b_type = MLGO_ELEMENT_BF16;
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result(), ElementsAre(7, -7, 16, -13));

  problem_.dtype = MLGO_BF16;
  problem_.c_type = MLGO_ELEMENT_F32;
  operands_.a.memory = operands_.b.memory;
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result(), ElementsAre(1, 0, -5, 11));
}

TEST_F(CApi, SignedBytesTakeAZeroPointForEachColumnAndEitherRounding) {
  problem_.dtype = MLGO_QASYMM8;
  problem_.b_type = problem_.c_type = MLGO_ELEMENT_QASYMM8_SIGNED;
  operands_.a.memory = upload<cl_uchar>({1, 2, 3, 4, 5, 6});
  operands_.b.memory = upload<cl_char>({-99, 50, -100, 51, -98, 47});
  operands_.b_zeros = {upload<cl_char>({9, -100, 50}), 1};
  operands_.quantization.shift = 0;  // Halves the sums 7, −7, 16 and −13.
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result<cl_char>(), ElementsAre(4, -3, 8, -6));
  operands_.rounding = MLGO_ROUNDING_ONNX;
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result<cl_char>(), ElementsAre(4, -4, 8, -6));
}

TEST_F(CApi, EachOuterBatchHasItsOwnStrides) {
  problem_ = mlgo_make_problem(1, 1, 1);
  problem_.batch = problem_.outer_batch = 2;
  problem_.a_outer_stride = 3;
  problem_.b.batch_stride = 0;
  problem_.b_outer_stride = 5;
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result(), ElementsAre(1, 2, -12, -15));
}

TEST_F(CApi, GatesAndAddsAfterTheActivation) {
  problem_.activation = MLGO_GELU_TANH;
  operands_.alpha = 0.25;
  operands_.gated.memory = upload({2, 100, 0, 0});
  operands_.residual = operands_.c;
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  // The exact GELU would give −6.010 for the second.
  EXPECT_THAT(result(), testing::Pointwise(testing::FloatNear(1e-3), {4.3596, -6.0205, 1.0, 1.0}));
}

TEST_F(CApi, BlocksArePackedIntoTheCallersBufferAndReadBack) {
  const std::vector<cl_char> rows = q8_rows({2, -62, 38});
  const mlgo_block_weights weights = mlgo_make_block_weights(MLGO_ELEMENT_Q8_0, 3, 32);
  std::size_t stored = 0, needed = 0;
  ASSERT_EQ(mlgo_stored_bytes(&weights, &stored), MLGO_OK);
  ASSERT_EQ(mlgo_packed_bytes(&weights, &needed), MLGO_OK);
  EXPECT_EQ(stored, rows.size());
  const mlgo_buffer place{upload(std::vector<cl_char>(MLGO_PACKED_ALIGNMENT + needed)),
                          MLGO_PACKED_ALIGNMENT};
  mlgo_packed_rhs* packed = nullptr;
  ASSERT_EQ(mlgo_pack_blocks(runtime_, queue_, &weights, rows.data(), stored, &place, &packed),
            MLGO_OK)
      << mlgo_last_error();
  mlgo_packed_rhs_release(packed);
  ASSERT_EQ(mlgo_packed_blocks_at(runtime_, &weights, place, &packed), MLGO_OK);

  problem_ = mlgo_make_problem(1, 3, 32);
  problem_.precision = MLGO_PRECISION_FULL;
  operands_.a.memory = upload(std::vector<float>(32, 4097));
  operands_.packed_b = packed;
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result(3), ElementsAre(32 * 4097, 0, 50 * 4097));
  std::vector<cl_char> back(stored);
  EXPECT_EQ(mlgo_unpack_blocks(runtime_, queue_, packed, back.data(), stored), MLGO_OK);
  EXPECT_EQ(back, rows);

  operands_.c = {place.memory, 0};
  EXPECT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  operands_.c.offset = 2;
  EXPECT_EQ(multiply(), MLGO_INVALID_ARGUMENT);
  EXPECT_THAT(mlgo_last_error(), HasSubstr("C overlaps an input, the packed weights"));
  mlgo_packed_rhs_release(packed);
}

TEST_F(CApi, IndicesPickFromAStackOfWeights) {
  const std::vector<cl_char> rows = q8_rows({2, -62, 38});
  mlgo_block_weights weights = mlgo_make_block_weights(MLGO_ELEMENT_Q8_0, 1, 32);
  weights.batch = 3;
  mlgo_packed_rhs* packed = nullptr;
  ASSERT_EQ(
      mlgo_pack_blocks(runtime_, queue_, &weights, rows.data(), rows.size(), nullptr, &packed),
      MLGO_OK)
      << mlgo_last_error();
  problem_ = mlgo_make_problem(1, 1, 32);
  problem_.batch = problem_.outer_batch = 2;
  problem_.a.batch_stride = problem_.a_outer_stride = 0;
  problem_.stack = problem_.index_stride = 3;
  operands_.a.memory = upload(std::vector<float>(32, 1));
  operands_.packed_b = packed;
  operands_.indices.memory = upload<cl_int>({2, 0, 0, 1, 2});
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result(), ElementsAre(50, 32, 0, 50));
  mlgo_packed_rhs_release(packed);
}

TEST_F(CApi, GroupsHaveTheirOwnScalesAndZeroPoints) {
  mlgo_block_weights weights = mlgo_make_block_weights(MLGO_ELEMENT_NBITS4, 1, 20);
  weights.group_size = 16;
  weights.scale_type = MLGO_ELEMENT_F16;
  weights.has_zero_points = 1;
  // Codes of 5, then the scales 1 and 2, then the zero points 4 and 10.
  std::vector<cl_uchar> bytes(16, 0x55);
  bytes.insert(bytes.end(), {0x00, 0x3c, 0x00, 0x40, 0xa4});
  mlgo_packed_rhs* packed = nullptr;
  ASSERT_EQ(
      mlgo_pack_blocks(runtime_, queue_, &weights, bytes.data(), bytes.size(), nullptr, &packed),
      MLGO_OK)
      << mlgo_last_error();
  problem_ = mlgo_make_problem(1, 1, 20);
  operands_.a.memory = upload(std::vector<float>(20, 1));
  operands_.packed_b = packed;
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result(1), ElementsAre(16 * 1 + 4 * -10));
  mlgo_packed_rhs_release(packed);
}

TEST_F(CApi, WrongTypesAndBlocksAreRefusedWithWhatWasExpected) {
  problem_.dtype = static_cast<mlgo_data_type>(mlgo::parse_data_type("f32_f16"));
  EXPECT_EQ(multiply(), MLGO_INVALID_ARGUMENT);
  EXPECT_THAT(mlgo_last_error(), HasSubstr("dtype is " + std::to_string(problem_.dtype)));
  problem_.dtype = MLGO_F32;
  problem_.b_type = 100;
  EXPECT_EQ(multiply(), MLGO_INVALID_ARGUMENT);
  EXPECT_THAT(mlgo_last_error(), HasSubstr("b_type is 100, expected one of the MLGO_ELEMENT_"));
  problem_.b_type = MLGO_F16;
  EXPECT_EQ(multiply(), MLGO_INVALID_ARGUMENT);
  EXPECT_THAT(mlgo_last_error(), HasSubstr("b_type is 1, expected one of the MLGO_ELEMENT_"));
  problem_.b_type = MLGO_ELEMENT_QASYMM8_SIGNED;
  EXPECT_EQ(multiply(), MLGO_INVALID_ARGUMENT);
  EXPECT_THAT(mlgo_last_error(), HasSubstr("qasymm8_qasymm8_signed"));

  const std::vector<cl_char> bytes(100);
  const auto refusal = [&](mlgo_element_type type, std::size_t k) {
    const mlgo_block_weights weights = mlgo_make_block_weights(type, 2, k);
    mlgo_packed_rhs* packed = nullptr;
    EXPECT_EQ(mlgo_pack_blocks(runtime_, queue_, &weights, bytes.data(), 100, nullptr, &packed),
              MLGO_INVALID_ARGUMENT);
    return mlgo_last_error();
  };
  EXPECT_THAT(refusal(MLGO_ELEMENT_Q4_K, 300), HasSubstr("Q4_K needs a multiple of 256"));
  EXPECT_THAT(refusal(MLGO_ELEMENT_Q4_K, 256), HasSubstr("take 288 bytes, 144 for each row"));
  EXPECT_THAT(refusal(MLGO_ELEMENT_F16, 256), HasSubstr("can be q4_0, q4_1"));
}

TEST_F(CApi, WhatFollowsAnOlderCallersStructsIsNotRead) {
  const auto shorten = [](auto& whole, std::size_t size) {
    memset(reinterpret_cast<char*>(&whole) + size, 0x7f, sizeof whole - size);
    whole.struct_size = size;
  };
  shorten(problem_, offsetof(mlgo_problem, b_type));
  shorten(operands_, offsetof(mlgo_operands, rounding));
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result(), ElementsAre(7, -7, 16, -13));
}

TEST_F(CApi, APlanOverPackedWeightsOutlivesItsRuntime) {
  cl_device_id device = nullptr;
  clGetCommandQueueInfo(queue_, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
  mlgo_runtime* guest = nullptr;
  ASSERT_EQ(mlgo_runtime_create(mlgo_runtime_context(runtime_), device, nullptr, &guest), MLGO_OK);
  mlgo_packed_rhs* packed = nullptr;
  ASSERT_EQ(mlgo_pack(guest, queue_, &problem_, operands_.b, 0, nullptr, nullptr, &packed), MLGO_OK)
      << mlgo_last_error();
  mlgo_plan* plan = nullptr;
  ASSERT_EQ(mlgo_plan_create(guest, &problem_, packed, &plan), MLGO_OK) << mlgo_last_error();
  mlgo_runtime_release(guest);

  operands_.b.memory = nullptr;
  operands_.packed_b = packed;
  operands_.workspace = upload(std::vector<float>(mlgo_plan_workspace_bytes(plan) / 4 + 1));
  ASSERT_EQ(mlgo_plan_run(plan, queue_, &operands_, 0, nullptr, nullptr), MLGO_OK)
      << mlgo_last_error();
  EXPECT_THAT(result(), ElementsAre(7, -7, 16, -13));
  EXPECT_THAT(mlgo_plan_explanation(plan), HasSubstr("M=2,N=2,K=3"));
  mlgo_plan_release(plan);
  mlgo_packed_rhs_release(packed);
}

TEST_F(CApi, PackedWeightsAreSavedAndLoaded) {
  mlgo_packed_rhs* packed = nullptr;
  ASSERT_EQ(mlgo_pack(runtime_, queue_, &problem_, operands_.b, 0, nullptr, nullptr, &packed),
            MLGO_OK);
  std::size_t bytes = 0;
  ASSERT_EQ(mlgo_saved_bytes(packed, &bytes), MLGO_OK);
  std::vector<char> saved(bytes);
  ASSERT_EQ(mlgo_save_packed(runtime_, queue_, packed, saved.data(), bytes), MLGO_OK);
  mlgo_packed_rhs_release(packed);

  EXPECT_EQ(mlgo_load_packed(runtime_, queue_, saved.data(), bytes - 1, &packed), MLGO_PARSE_ERROR);
  ASSERT_EQ(mlgo_load_packed(runtime_, queue_, saved.data(), bytes, &packed), MLGO_OK);
  operands_.packed_b = packed;
  ASSERT_EQ(multiply(), MLGO_OK) << mlgo_last_error();
  EXPECT_THAT(result(), ElementsAre(7, -7, 16, -13));
  mlgo_packed_rhs_release(packed);
}

TEST_F(CApi, PrecompilesTheShapesInAFile) {
  const mlgo::testing::ScratchFolder folder;
  const std::string file = folder.write("s.csv", "m,n,k,rhs\n2,2,3,changing\n");
  EXPECT_EQ(mlgo_runtime_precompile_shapes(runtime_, file.c_str()), MLGO_OK) << mlgo_last_error();
  EXPECT_EQ(mlgo_runtime_precompile_shapes(runtime_, folder.path("no").c_str()), MLGO_IO_ERROR);
  EXPECT_EQ(mlgo_runtime_precompile_shapes(runtime_, nullptr), MLGO_INVALID_ARGUMENT);
}

TEST_F(CApi, WaitsForAnEventAndReturnsOne) {
  cl_event gate = clCreateUserEvent(mlgo_runtime_context(runtime_), nullptr);
  cl_event done = nullptr;
  ASSERT_EQ(mlgo_gemm(runtime_, queue_, &problem_, &operands_, 1, &gate, &done), MLGO_OK);
  cl_int state = CL_COMPLETE;
  clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
  EXPECT_GT(state, CL_RUNNING);
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_EQ(clWaitForEvents(1, &done), CL_SUCCESS);
  EXPECT_THAT(result(), ElementsAre(7, -7, 16, -13));
  clReleaseEvent(done);
  clReleaseEvent(gate);
}

TEST_F(CApi, RefusalsNameTheCause) {
  problem_.m = 100;
  EXPECT_EQ(multiply(), MLGO_INVALID_ARGUMENT);
  problem_.activation = 17;
  EXPECT_EQ(multiply(), MLGO_INVALID_ARGUMENT);
  EXPECT_STREQ(mlgo_last_error(), "mlgo_gemm: problem->activation is 17, expected 0 to 5");
  problem_ = {};
  EXPECT_EQ(multiply(), MLGO_INVALID_ARGUMENT);
  EXPECT_THAT(mlgo_last_error(), HasSubstr("start from mlgo_make_problem()"));
  EXPECT_EQ(mlgo_plan_run(nullptr, queue_, &operands_, 0, nullptr, nullptr), MLGO_INVALID_ARGUMENT);
  EXPECT_STREQ(mlgo_last_error(), "mlgo_plan_run: plan is NULL");
}

TEST_F(CApi, ABadFileLeavesTheRuntimeUsable) {
  const std::string path = testing::TempDir() + "capi-bad.mlgo";
  std::ofstream(path) << "<header>\nnonsense\n";
  EXPECT_EQ(mlgo_runtime_load(runtime_, path.c_str()), MLGO_PARSE_ERROR);
  EXPECT_THAT(mlgo_last_error(), HasSubstr("Ln: 2"));
  std::remove(path.c_str());
  EXPECT_EQ(mlgo_runtime_load(runtime_, path.c_str()), MLGO_IO_ERROR);
  EXPECT_EQ(multiply(), MLGO_OK);
}

TEST_F(CApi, ANewerCallersStructServesUnlessItSetsANewField) {
  struct {
    mlgo_problem known;
    std::size_t added;
  } newer = {problem_, 0};
  newer.known.struct_size = sizeof newer;
  EXPECT_EQ(mlgo_gemm(runtime_, queue_, &newer.known, &operands_, 0, nullptr, nullptr), MLGO_OK);
  newer.added = 1;
  EXPECT_EQ(mlgo_gemm(runtime_, queue_, &newer.known, &operands_, 0, nullptr, nullptr),
            MLGO_UNSUPPORTED);
}

TEST(CApiRuntime, AFailureSetsTheResultToNullAndTellsOnlyItsOwnThread) {
  mlgo_options options = mlgo_make_options();
  options.device = "no such device";
  auto* runtime = reinterpret_cast<mlgo_runtime*>(&options);
  EXPECT_EQ(mlgo_runtime_create(nullptr, nullptr, &options, &runtime), MLGO_NO_DEVICE);
  EXPECT_EQ(runtime, nullptr);
  EXPECT_THAT(mlgo_last_error(), HasSubstr("no such device"));
  std::thread([] { EXPECT_STREQ(mlgo_last_error(), ""); }).join();
}

TEST(CApiRuntime, WarningsGoToTheCallersLog) {
  const std::string path = testing::TempDir() + "capi-empty.mlgo";
  std::ofstream(path) << "<header>\ngemm-version, [1,2,1]\nip-type, gpu\n</header>\n"
                         "<heuristics-table>\n</heuristics-table>\n";
  std::string log;
  mlgo_options options = mlgo_make_options();
  options.mlgo_file = path.c_str();
  options.log = [](const char* message, void* data) {
    static_cast<std::string*>(data)->append(message);
  };
  options.log_data = &log;
  mlgo_runtime* runtime = nullptr;
  ASSERT_EQ(mlgo_runtime_create(nullptr, nullptr, &options, &runtime), MLGO_OK);
  EXPECT_THAT(log, HasSubstr("capi-empty.mlgo"));
  mlgo_runtime_release(runtime);
  std::remove(path.c_str());
}

}  // namespace
