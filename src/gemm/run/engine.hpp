#pragma once

#include "gemm/run/log.hpp"
#include "gemm/run/scratch.hpp"
#include "mlgo/runtime.hpp"
#include "opencl/host_queues.hpp"
#include "opencl/programs.hpp"

namespace mlgo::gemm {

/// What all the plans of one runtime share. The last of them to go takes it along.
class Engine {
 public:
  Engine(cl::Context its_context, Device its_device, const Options& options);

  /// A new in-order queue.
  cl::CommandQueue make_queue() const;
  /// The same device and settings in a new context.
  std::shared_ptr<Engine> in_new_context() const;

  const cl::Context context;
  const Device device;
  const bool allows_inline_ptx;
  const std::uint64_t max_launch_flop;  ///< 0 for no bound.
  Log log;
  opencl::Programs programs;
  ScratchPool scratch;

 private:
  const std::optional<std::string> cache_dir_;
  opencl::HostQueues host_queues_;
};

}  // namespace mlgo::gemm
