#include "gemm/engine.hpp"

#include <array>
#include <numeric>
#include <utility>

#include "gemm/sources.hpp"
#include "mlgo/error.hpp"
#include "opencl/environment.hpp"

namespace mlgo::gemm {

using opencl::check;

Engine::Engine(cl::Context its_context, Device its_device, const Options& options)
    : context(std::move(its_context)),
      device(std::move(its_device)),
      log(options.log),
      programs(context, device,
               opencl::BinaryCache(options.cache_dir.value_or(opencl::BinaryCache::default_folder())),
               [this](const std::string& message) { log.warn(message); }),
      allows_inline_ptx_(options.inline_ptx && opencl::environment("MLGO_INLINE_PTX") != "0") {}

cl::CommandQueue Engine::make_queue() const {
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(context, cl::Device(device.id, true), 0, &status);
  check(status, "clCreateCommandQueue");
  return queue;
}

std::optional<std::string> Engine::async_failure(opencl::Wait wait) {
  if (has_probed_) return async_failure_;
  if (wait == opencl::Wait::No) throw opencl::NotBuilt();
  const std::lock_guard lock(probe_mutex_);
  try {
    if (!has_probed_) probe_async();
  } catch (const Error& error) {
    async_failure_ = std::string("the probe for cp.async failed: ") + error.what();
  }
  has_probed_ = true;
  return async_failure_;
}

void Engine::probe_async() {
  constexpr std::size_t kQuads = 32;
  std::array<float, 4 * kQuads> sent{};
  std::array<float, 4 * kQuads> received{};
  std::iota(sent.begin(), sent.end(), 1.0F);

  cl::Kernel kernel = programs.kernel(async_probe_source(), opencl::Wait::Yes);
  const cl::CommandQueue queue = make_queue();
  const cl::Buffer from = make_buffer(context, sizeof sent);
  const cl::Buffer to = make_buffer(context, sizeof sent);
  check(kernel.setArg(0, from), "clSetKernelArg");
  check(kernel.setArg(1, to), "clSetKernelArg");
  check(queue.enqueueWriteBuffer(from, CL_TRUE, 0, sizeof sent, sent.data()),
        "clEnqueueWriteBuffer");
  check(queue.enqueueNDRangeKernel(kernel, cl::NullRange, kQuads, kQuads),
        "clEnqueueNDRangeKernel");
  check(queue.enqueueReadBuffer(to, CL_TRUE, 0, sizeof received, received.data()),
        "clEnqueueReadBuffer");
  for (std::size_t i = 0; i < received.size(); ++i) {
    const std::size_t quad = kQuads - 1 - i / 4;
    if (received[i] != (quad % 2 == 0 ? sent[4 * quad + i % 4] : 0)) {
      throw Error(ErrorCode::Unsupported, "it copied wrong values");
    }
  }
}

}  // namespace mlgo::gemm
