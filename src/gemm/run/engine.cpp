#include "gemm/run/engine.hpp"
#include "kernels/registry.hpp"

#include <utility>

namespace mlgo::gemm {

using opencl::check;

Engine::Engine(cl::Context its_context, Device its_device, const Options& options)
    : context(std::move(its_context)),
      device(std::move(its_device)),
      allows_inline_ptx(options.inline_ptx && kernels::ptx_is_allowed()),
      log(options.log),
      programs(
          context, device,
          opencl::BinaryCache(options.cache_dir.value_or(opencl::BinaryCache::default_folder())),
          [this](const std::string& message) { log.warn(message); }),
      host_queues_(context(), device) {}

cl::CommandQueue Engine::make_queue() const {
  const opencl::DriverUse use;
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(context, cl::Device(device.id, true), 0, &status);
  check(status, "clCreateCommandQueue");
  return queue;
}

}  // namespace mlgo::gemm
