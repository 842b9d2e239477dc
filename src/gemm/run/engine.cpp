#include "gemm/run/engine.hpp"

#include <utility>

#include "base/arithmetic.hpp"
#include "base/environment.hpp"
#include "base/refuse.hpp"
#include "base/text.hpp"
#include "kernels/registry.hpp"

namespace mlgo::gemm {

using opencl::check;

namespace {

std::uint64_t launch_bound_in_mflop(const Options& options) {
  const std::string setting(trim(environment("MLGO_MAX_LAUNCH_MFLOP")));
  if (options.max_launch_mflop != 0 || setting.empty()) return options.max_launch_mflop;
  if (const auto number = to_integer(setting)) return *number;
  refuse("MLGO_MAX_LAUNCH_MFLOP: expected a whole number up to " + std::to_string(kMaxInteger) +
         ", saw " + quote(setting));
}

}  // namespace

Engine::Engine(cl::Context its_context, Device its_device, const Options& options)
    : context(std::move(its_context)),
      device(std::move(its_device)),
      allows_inline_ptx(options.inline_ptx && kernels::ptx_is_allowed()),
      max_launch_flop(times(launch_bound_in_mflop(options), 1'000'000)),
      log(options.log),
      programs(context, device, opencl::BinaryCache::chosen(options.cache_dir),
               [this](const std::string& message) { log.warn(message); }),
      cache_dir_(options.cache_dir),
      host_queues_(context(), device) {}

std::shared_ptr<Engine> Engine::in_new_context() const {
  const opencl::DriverUse use;
  cl_int status = CL_SUCCESS;
  cl::Context other(clCreateContext(nullptr, 1, &device.id, nullptr, nullptr, &status));
  check(status, "clCreateContext");
  Options options;
  options.cache_dir = cache_dir_;
  options.max_launch_mflop = max_launch_flop / 1'000'000;
  options.log = [](const std::string&) {};  // This engine has said the same of the same programs.
  return std::make_shared<Engine>(std::move(other), device, options);
}

cl::CommandQueue Engine::make_queue() const {
  const opencl::DriverUse use;
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(context, cl::Device(device.id, true), 0, &status);
  check(status, "clCreateCommandQueue");
  return queue;
}

}  // namespace mlgo::gemm
