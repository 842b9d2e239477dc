// These run under Oclgrind, which simulates a device and logs each invalid access, race and use of
// an uninitialised value. It exits with 0 whatever it finds, so each test reads the log.

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <tuple>

#include "base/environment.hpp"
#include "gemm/run/schedule.hpp"
#include "gemm/spy.hpp"
#include "gemm/trial.hpp"

namespace mlgo::testing {
namespace {

using ::testing::HasSubstr;

class Oclgrind : public ::testing::Test {
 protected:
  void SetUp() override {
    if (environment("OCLGRIND_LOG").empty()) GTEST_SKIP() << "run `ctest -R oclgrind`";
    track_uninitialised_values(true);
    setenv("MLGO_PROBE", "0", 1);  // A probe is far larger than these products.
  }

  /// From the next context on.
  static void track_uninitialised_values(bool on) {
    setenv("OCLGRIND_UNINITIALIZED", on ? "1" : "0", 1);
  }

  /// Oclgrind claims to be every type of device at once.
  void pretend_to_be(cl_device_type type) {
    spy_.pretend(CL_DEVICE_TYPE, type);
    spy_.pretend(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, cl_uint{8});
  }

  /// Each product gets a context of its own. That starts a new log, and keeps a new buffer from
  /// inheriting what Oclgrind knew of a freed one.
  static Runtime new_runtime() {
    Options options;
    options.cache_dir = "";
    options.log = [](const std::string&) {};
    return Runtime(options);
  }

  static std::string findings() {
    std::ifstream log(environment("OCLGRIND_LOG"));
    if (!log) return "there is no log";
    return std::string(std::istreambuf_iterator<char>(log), {}).substr(0, 600);
  }

  static void expect_clean(const Case& tried, const std::optional<Choice>& choice, bool packs) {
    Trial trial(new_runtime(), tried);
    trial.run(choice, packs);
    EXPECT_TRUE(trial.is_right());
    const std::string found = findings();
    EXPECT_TRUE(found.empty()) << tried << (packs ? ", packed once" : "") << found;
  }

  static std::string findings_in(const std::string& body) {
    const Runtime runtime = new_runtime();
    const cl::Context context(runtime.context(), true);
    cl::Program program(context, "kernel void faulty(global int* out) {" + body + "}");
    opencl::check(program.build(), "clBuildProgram");
    cl::Kernel kernel(program, "faulty");
    const cl::Buffer out(context, CL_MEM_READ_WRITE, 2 * sizeof(cl_int));
    kernel.setArg(0, out);
    const cl::CommandQueue queue(runtime.queue(), true);
    opencl::check(queue.enqueueNDRangeKernel(kernel, cl::NullRange, 2, 2), "launching");
    queue.finish();
    return findings();
  }

  Spy spy_;
};

TEST_F(Oclgrind, ReportsEachKindOfFault) {
  EXPECT_EQ(findings_in("out[get_global_id(0)] = 1;"), "");
  EXPECT_THAT(findings_in("out[get_global_id(0) + 1] = 1;"), HasSubstr("Invalid write"));
  EXPECT_THAT(findings_in("out[get_global_id(0)] = out[2];"), HasSubstr("Invalid read"));
  EXPECT_THAT(findings_in("out[0] = get_global_id(0);"), HasSubstr("data race"));
  EXPECT_THAT(findings_in("local int unset[2]; out[get_global_id(0)] = unset[0];"),
              HasSubstr("Uninitialized"));
}

/// Ragged and misaligned with the long epilogue, or whole quads with the short one.
Case small_case(DataType dtype, bool is_ragged) {
  Case tried{is_ragged ? Problem{9, 11, 19} : Problem{12, 20, 20}};
  Problem& problem = tried.problem;
  problem.dtype = dtype;
  problem.activation = Activation::Relu;
  tried.has_bias = true;
  if (is_ragged) {
    problem.batch = 2;
    std::fill(std::begin(tried.offsets), std::end(tried.offsets), 1);
  }
  if (dtype == DataType::QASYMM8) {
    tried.quantization = {3, 200, 100, 1 << 30, 8};
    problem.requantize = tried.scales_each_column = is_ragged;
  } else if (is_ragged) {
    tried.beta = 0.5F;
    problem.activation = Activation::Gelu;
  }
  return tried;
}

struct LaunchPath {
  const char* name;
  Choice choice;
};

// Config: family, m0, n0, k0, v0, h0, interleave_lhs, interleave_rhs, transpose_rhs, image.
// Launch: kernel, lws, tile, stages, resident, split_k, balance.
constexpr GemmType kNative = GemmType::Native;
constexpr GemmType kOnlyRhs = GemmType::ReshapedOnlyRhs;
constexpr GemmType kReshaped = GemmType::Reshaped;
constexpr LaunchPath kPaths[] = {
    {"block_native", {{kNative, 2, 4, 4}, {}}},
    {"block_rhs", {{kOnlyRhs, 3, 3, 2, 1, 2, false, false, true}, {}}},
    {"block_reshaped", {{kReshaped, 2, 4, 4, 2, 2, true, true}, {}}},
    {"block_rhs_image", {{kOnlyRhs, 2, 4, 2, 1, 2, false, true, false, true}, {}}},
    {"block_reshaped_image", {{kReshaped, 3, 2, 4, 2, 0, false, false, true, true}, {}}},
    {"tiled_native", {{kNative, 4, 4, 8}, {Kernel::Tiled, {5, 2, 1}}}},
    {"tiled_rhs_split",
     {{kOnlyRhs, 4, 4, 4, 1, 2, false, true}, {Kernel::Tiled, {2, 3, 2}, {}, 0, 0, 2}}},
    {"tiled_reshaped_split",
     {{kReshaped, 4, 4, 4, 2, 1, true, true}, {Kernel::Tiled, {3, 1, 1}, {}, 0, 0, 3}}},
    {"gemv_native_split", {{kNative, 3, 4, 4}, {Kernel::Gemv, {3, 1, 2}, {}, 0, 0, 2}}},
    {"gemv_rhs", {{kOnlyRhs, 4, 4, 8, 1, 2, false, true}, {Kernel::Gemv, {2, 1, 2}}}},
    {"gemv_reshaped", {{kReshaped, 3, 8, 4, 1, 1, true, true}, {Kernel::Gemv, {1, 1, 3}}}},
    {"cached_native", {{kNative, 2, 8, 8}, {Kernel::Cached, {}, {4, 16}}}},
    {"cached_native_in_place", {{kNative, 2, 8, 32}, {Kernel::Cached, {}, {2, 16}}}},
    {"cached_rhs", {{kOnlyRhs, 3, 16, 8, 1, 1, false, true}, {Kernel::Cached, {}, {6, 16}}}},
    {"cached_reshaped", {{kReshaped, 3, 4, 16, 1, 2, true, true}, {Kernel::Cached, {}, {6, 8}}}},
};

class OclgrindPath : public Oclgrind,
                     public ::testing::WithParamInterface<std::tuple<std::size_t, DataType>> {};

TEST_P(OclgrindPath, IsClean) {
  const auto [index, dtype] = GetParam();
  const Choice& choice = kPaths[index].choice;
  if (choice.config.export_cl_image && dtype == DataType::QASYMM8) {
    GTEST_SKIP() << "images hold floats";
  }
  pretend_to_be(choice.launch.kernel == Kernel::Cached ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
  // There are 16 variants. Each path and type starts at another, so that a few turns meet them all.
  for (unsigned turn = 0; turn < setting("MLGO_TEST_CASES", 2); ++turn) {
    const unsigned variant = 7 * turn + 3 * index + 5 * unsigned(dtype);
    Case tried = small_case(dtype, (variant & 1) != 0);
    tried.problem.a.transposed = (variant & 2) != 0;
    tried.problem.b.transposed = (variant & 4) != 0;
    // Oclgrind 21.10 takes every texel for uninitialised, and its tracking crashes on the shuffles
    // with which `cached` transposes B. Bounds and races are still checked there.
    const bool shuffles = choice.launch.kernel == Kernel::Cached &&
                          choice.config.family == kNative && tried.problem.b.transposed;
    track_uninitialised_values(!choice.config.export_cl_image && !shuffles);
    expect_clean(tried, choice, (variant & 8) != 0);
  }
}

INSTANTIATE_TEST_SUITE_P(Oclgrind, OclgrindPath,
                         ::testing::Combine(::testing::Range(std::size_t{0}, std::size(kPaths)),
                                            ::testing::Values(DataType::F32, DataType::F16,
                                                              DataType::QASYMM8)),
                         [](const auto& test) {
                           return kPaths[std::get<0>(test.param)].name +
                                  ("_" + to_string(std::get<1>(test.param)));
                         });

// The formats between them have every plane, and a ragged N leaves a narrow last panel.
TEST_F(Oclgrind, BlockQuantisedWeightsAreClean) {
  // Vectors of columns read beyond a narrow panel, into padding that nothing writes.
  track_uninitialised_values(false);
  const std::pair<const char*, Choice> paths[] = {
      {"f32_q5_1", {{kOnlyRhs, 2, 4, 4, 1, 2, false, true}, {}}},
      {"f16_nbits4", {{kOnlyRhs, 4, 4, 8, 1, 2, false, true}, {Kernel::Tiled, {3, 2, 1}}}},
      {"f32_q2_k", {{kOnlyRhs, 2, 4, 32, 1, 2, false, true}, {Kernel::Gemv, {2, 1, 3}}}},
      {"f32_nbits8", {{kReshaped, 2, 4, 32, 1, 1, true, true}, {Kernel::Dot, {2, 1, 3}}}},
      {"f32_q8_0", {{kOnlyRhs, 3, 16, 32, 1, 1, false, true}, {Kernel::Cached, {}, {6, 16}}}},
  };
  for (const auto& [name, choice] : paths) {
    pretend_to_be(choice.launch.kernel == Kernel::Cached ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
    Case tried{{3, 19, 40, 1, parse_data_type(name)}};
    const types::BlockFormat& format = types::types_of(tried.problem.dtype).b->blocks.value();
    if (!format.pads_rows) tried.problem.k = format.block;
    tried.groups.has_zero_points = format.pads_rows;
    tried.has_gated = tried.has_residual = true;
    expect_clean(tried, choice, false);
  }
}

TEST_F(Oclgrind, EveryFamilyAndFlagKeepsInBoundsOnAwkwardSizes) {
  // One context serves all the sizes, so a buffer may inherit what Oclgrind knew of a freed one.
  track_uninitialised_values(false);
  constexpr Problem kSizes[] = {{127, 1, 2}, {2, 63, 3}, {3, 5, 65}, {1, 17, 1}, {5, 2, 17}};
  for (const auto& [family, flag_count] : {std::pair(kNative, 0), {kOnlyRhs, 3}, {kReshaped, 4}}) {
    for (int flags = 0; flags < 1 << flag_count; ++flags) {
      const auto has = [flags](int bit) { return (flags >> bit & 1) != 0; };
      const Config config{
          family, 3,      4,      4,     family == kReshaped ? 2U : 1U, family == kNative ? 1U : 3U,
          has(3), has(2), has(1), has(0)};
      SCOPED_TRACE(to_string(config));
      const Runtime runtime = new_runtime();
      for (const Problem& problem : kSizes) {
        Trial trial(runtime, {problem});
        trial.run(Choice{config, {Kernel::Block, {2, 2, 1}}});
        EXPECT_TRUE(trial.is_right());
      }
      EXPECT_EQ(findings(), "");
    }
  }
}

class OclgrindBalance : public Oclgrind {
 protected:
  /// Runs a balanced product on a device of `units`, and returns the schedule that it had.
  kernels::abi::Schedule run_clean(const Shape& shape, cl_uint units) {
    pretend_to_be(CL_DEVICE_TYPE_CPU);  // It balances as NVIDIA's GPUs do.
    spy_.pretend(CL_DEVICE_MAX_COMPUTE_UNITS, units);
    const Choice choice{{kNative, 4, 4, 4}, {Kernel::Tiled, {1, 1, 1}, {}, 0, 0, 0, true}};
    expect_clean({{shape.m, shape.n, shape.k}}, choice, false);
    const kernels::Tiling tiling =
        kernels::tiling_of(choice, {new_runtime().device(), types::types_of(DataType::F32)});
    return gemm::schedule_of(choice, tiling, shape, types::types_of(DataType::F32), units);
  }
};

TEST_F(OclgrindBalance, SharesThatCrossTilesAreClean) {
  EXPECT_EQ(run_clean({3, 7, 400}, 3).straddles, 1U);
}

TEST_F(OclgrindBalance, AnEdgeTileIsClean) { EXPECT_EQ(run_clean({8, 9, 300}, 4).edge_tiles, 2U); }

// The two ways that `small_case` leaves out: ragged with the short epilogue, and quads with the
// long.
TEST_F(Oclgrind, TheOtherWaysToWriteATileAreClean) {
  pretend_to_be(CL_DEVICE_TYPE_GPU);
  const Choice choice{{kNative, 4, 4, 4}, {Kernel::Tiled, {2, 3, 2}}};
  for (const DataType dtype : {DataType::F32, DataType::F16}) {
    for (const bool is_ragged : {false, true}) {
      Case tried = small_case(dtype, is_ragged);
      tried.beta = is_ragged ? 0 : 0.5F;
      tried.problem.activation = is_ragged ? Activation::Relu : Activation::Gelu;
      expect_clean(tried, choice, false);
    }
  }
}

TEST_F(Oclgrind, ScalingAloneIsClean) {
  for (const DataType dtype : {DataType::F32, DataType::F16, DataType::QASYMM8}) {
    Case tried = small_case(dtype, true);
    tried.problem.k = 0;
    expect_clean(tried, {}, false);
  }
}

TEST_F(Oclgrind, TheDefaultTreesServeASmallGpu) {
  pretend_to_be(CL_DEVICE_TYPE_GPU);
  spy_.pretend(CL_DEVICE_IMAGE_SUPPORT, cl_bool{CL_FALSE});
  const Device device = new_runtime().device();
  ASSERT_LE(device.local_memory_bytes, 16384U);
  ASSERT_LE(device.max_work_group_size, 64U);
  ASSERT_EQ(device.max_image_width, 0U);
  for (const DataType dtype : {DataType::F32, DataType::F16, DataType::QASYMM8}) {
    expect_clean({{1, 21, 19, 1, dtype}}, {}, true);
    expect_clean({{17, 9, 5, 1, dtype}}, {}, false);
  }
}

}  // namespace
}  // namespace mlgo::testing
