#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "gemm/spy.hpp"
#include "gemm/trial.hpp"
#include "mlgo/heuristics.hpp"

namespace mlgo::testing {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// A build costs far more than a test, so the tests of the runtime share these few tiny kernels.
inline const std::string kPlainLeaf = "gemm-config-native, [2,4,4], lws=4x2";
inline const std::string kPanelsLeaf = "gemm-config-reshaped-only-rhs, [2,4,4,2,1,0,0], lws=4x2";
/// Reads the same panels as `kPanelsLeaf`, and takes three launches: pack, multiply and combine.
inline const std::string kSplitLeaf =
    "gemm-config-reshaped-only-rhs, [1,4,4,2,1,0,0], kernel=gemv, lws=2x1x2, split_k=3";

inline constexpr Problem kSmall{9, 11, 50};

/// A file for the shared runtime's device, whose only tree gives `leaf`. With `above`, that is
/// the leaf for M above 16.
inline std::string file_with(const std::string& leaf, const std::string& above = "",
                             const std::string& dtype = "f32") {
  const Device& device = shared_runtime().device();
  const std::string nodes =
      above.empty() ? "l, 0, " + leaf
                    : "b, 0, var, m, <=, num, 16, 1, 2\nl, 1, " + leaf + "\nl, 2, " + above;
  return "<header>\ngemm-version, [1,2,1]\nip-type, " + std::string(device.is_gpu ? "gpu" : "cpu") +
         "\nmlgo-version, 1\n</header>\n<heuristics-table>\n0, " + device.ip + ", 1, " + dtype +
         ", best-performance, static, " + leaf.substr(0, leaf.find(',')) +
         ", [m,n,k,n]\n</heuristics-table>\n<heuristic, 0>\n" + nodes + "\n</heuristic>\n";
}

inline Choice choice_of(const std::string& leaf) {
  return Heuristics::parse(file_with(leaf))
      .choose({shared_runtime().device().ip, DataType::F32, {1, 1, 1}})
      .value();
}

inline cl::CommandQueue new_queue(cl_command_queue_properties properties = 0) {
  const Runtime& runtime = shared_runtime();
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(cl::Context(runtime.context(), true),
                         cl::Device(runtime.device().id, true), properties, &status);
  opencl::check(status, "clCreateCommandQueue");
  return queue;
}

/// Sets an environment variable while it lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

/// For tests that make runtimes of their own. None may leave an OpenCL object behind.
class Watched : public ::testing::Test {
 protected:
  Watched() {
    options_.cache_dir = "";
    options_.log = [this](const std::string& line) { said_.push_back(line); };
  }

  void TearDown() override { EXPECT_THAT(spy_.references(), IsEmpty()); }

  /// In the shared runtime's context, since a new one is slow to make on a GPU.
  Runtime new_runtime(const std::string& file = "") const {
    Runtime runtime(shared_.context(), shared_.device().id, options_);
    if (!file.empty()) runtime.load(Heuristics::parse(file), "test.mlgo");
    return runtime;
  }

  /// Through `gemm`, as most programs would.
  static ::testing::AssertionResult multiplies(const Runtime& runtime, const Problem& problem,
                                               const PackedRhs* weights = nullptr) {
    Trial trial(runtime, {problem});
    trial.operands.packed_b = weights;
    runtime.gemm(runtime.queue(), problem, trial.operands);
    return trial.is_right();
  }

  std::vector<std::string> launched_kernels() {
    std::vector<std::string> names;
    for (const Enqueued& launch : spy_.take_launches()) names.push_back(launch.kernel);
    return names;
  }

  const Runtime& shared_ = shared_runtime();  ///< Before the spy, which must not see it made.
  /// A probe's launches would be mixed with those that a test looks for.
  std::optional<ScopedVariable> no_probes_{std::in_place, "MLGO_PROBE", "0"};
  Spy spy_;
  Options options_;
  std::vector<std::string> said_;
};

}  // namespace mlgo::testing
