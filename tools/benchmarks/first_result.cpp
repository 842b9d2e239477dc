// Usage: first_result [RUNS]
// The time from a ready context to a new process's first result, beside CLBlast's: the median of
// RUNS (default 3). MLGO_DEVICE and MLGO_FILE choose the device and the trees.

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "base/text.hpp"
#include "gemm/run/scratch.hpp"
#include "measurements/combine.hpp"
#include "mlgo/error.hpp"
#include "peers/clblast.hpp"
#include "shapes/shape.hpp"
#include "tuning/measure/opencl_testbed.hpp"

namespace mlgo {
namespace {

namespace fs = std::filesystem;
using tuning::Operand;

constexpr tuning::Workload kWorkload{{128, 768, 768}};

/// A context with a queue, and the operands in place.
struct Ready {
  Ready() {
    cl_int status = CL_SUCCESS;
    context = cl::Context(clCreateContext(nullptr, 1, &device.id, nullptr, nullptr, &status));
    opencl::check(status, "clCreateContext");
    queue = cl::CommandQueue(clCreateCommandQueue(context(), device.id, 0, &status));
    opencl::check(status, "clCreateCommandQueue");
    a = upload(Operand::A);
    b = upload(Operand::B);
    c = upload(Operand::C);
  }

  cl::Buffer upload(Operand operand) const {
    const std::vector<float>& period = tuning::period_values(kWorkload.dtype, operand);
    std::vector<float> values(kWorkload.elements(operand));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = period[i % period.size()];
    cl::Buffer memory = gemm::make_buffer(context, kWorkload.bytes(operand));
    opencl::check(clEnqueueWriteBuffer(queue(), memory(), CL_TRUE, 0, kWorkload.bytes(operand),
                                       values.data(), 0, nullptr, nullptr),
                  "clEnqueueWriteBuffer");
    return memory;
  }

  tuning::Bytes result() const {
    tuning::Bytes bytes(kWorkload.bytes(Operand::C));
    opencl::check(clEnqueueReadBuffer(queue(), c(), CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                                      nullptr, nullptr),
                  "clEnqueueReadBuffer");
    return bytes;
  }

  Device device = find_device();
  cl::Context context;
  cl::CommandQueue queue;
  cl::Buffer a, b, c;
};

/// Runs in the new process.
double seconds_to_first_result(const std::string& library) {
  const Ready ready;
  const auto [m, n, k, batch] = kWorkload.shape;
  cl_command_queue queue = ready.queue();
  std::optional<peers::Clblast> clblast;
  std::optional<Runtime> runtime;
  if (library == "clblast") clblast.emplace();

  const double start = tuning::wall_seconds();
  if (clblast) {
    using peers::Clblast;
    Clblast::check(clblast->gemm(Clblast::kRowMajor, Clblast::kAsItLies, Clblast::kAsItLies, m, n,
                                 k, 1, ready.a(), 0, k, ready.b(), 0, n, 0, ready.c(), 0, n, &queue,
                                 nullptr, nullptr),
                   "CLBlastSgemm");
  } else {
    runtime.emplace(ready.context(), ready.device.id);
    runtime->gemm(queue, m, n, k, ready.a(), ready.b(), ready.c());
  }
  const tuning::Bytes result = ready.result();
  const double seconds = tuning::wall_seconds() - start;

  if (const auto mismatch =
          tuning::Reference(kWorkload, kWorkload.elements(Operand::C)).mismatch(result)) {
    throw Error(ErrorCode::OpenCL, library + " is wrong " + *mismatch);
  }
  return seconds;
}

double in_new_process(const std::string& library, const fs::path& our_cache,
                      const fs::path& driver_cache) {
  setenv("MLGO_CACHE_DIR", our_cache.c_str(), 1);
  for (const char* name : {"POCL_CACHE_DIR", "CUDA_CACHE_PATH", "XDG_CACHE_HOME"}) {
    setenv(name, driver_cache.c_str(), 1);
  }
  fs::create_directories(driver_cache);
  FILE* child = popen(fmt::format("/proc/{}/exe {}", getpid(), library).c_str(), "r");
  double seconds = 0;
  const bool has_answer = child != nullptr && std::fscanf(child, "%lf", &seconds) == 1;
  if (child == nullptr || pclose(child) != 0 || !has_answer) {
    throw Error(ErrorCode::Io, "the process for " + library + " failed");
  }
  return seconds * 1e3;
}

void compare(std::uint32_t runs) {
  const auto scratch = fs::temp_directory_path() / fmt::format("mlgo-first-result-{}", getpid());
  struct Situation {
    const char* name;
    const char* library;
    const char* driver_cache;
    std::vector<double> times_ms{};
  };
  Situation situations[] = {{"CLBlast, the driver's cache cold", "clblast", "first"},
                            {"CLBlast, the driver's cache warm", "clblast", "first"},
                            {"mlgo, every cache cold", "mlgo", "second"},
                            {"mlgo, every cache warm", "mlgo", "second"},
                            {"mlgo, only our cache warm", "mlgo", "third"}};
  for (std::uint32_t run = 0; run < runs; ++run) {
    for (Situation& each : situations) {
      each.times_ms.push_back(
          in_new_process(each.library, scratch / "ours", scratch / each.driver_cache));
    }
    fs::remove_all(scratch);
  }
  fmt::print("Device: {}\nShape: {}\n{:<36}{:>10}{:>32}\n", find_device().name,
             shapes::name_of(kWorkload.shape), "", "ms", "times sooner than cold CLBlast");
  for (const Situation& each : situations) {
    const double time_ms = measurements::median(each.times_ms);
    fmt::print("{:<36}{:>10.1f}{:>32.1f}\n", each.name, time_ms,
               measurements::median(situations[0].times_ms) / time_ms);
  }
}

}  // namespace
}  // namespace mlgo

int main(int argc, char** argv) try {
  const std::string word = argc > 1 ? argv[1] : "3";
  if (word == "mlgo" || word == "clblast") {
    fmt::print("{}\n", mlgo::seconds_to_first_result(word));
  } else if (const std::uint32_t runs = mlgo::to_integer(word).value_or(0); runs > 0) {
    mlgo::compare(runs);
  } else {
    fmt::print(stderr, "Usage: first_result [RUNS]\n");
    return 2;
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "first_result: {}\n", error.what());
  return 1;
}
