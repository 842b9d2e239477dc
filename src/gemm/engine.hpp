#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "gemm/log.hpp"
#include "gemm/scratch.hpp"
#include "mlgo/runtime.hpp"
#include "opencl/programs.hpp"

namespace mlgo::gemm {

/// What all the plans of one runtime share. The last of them to go takes it along.
class Engine {
 public:
  Engine(cl::Context its_context, Device its_device, const Options& options);

  /// A new in-order queue.
  cl::CommandQueue make_queue() const;

  bool allows_inline_ptx() const { return allows_inline_ptx_; }
  /// Why `async=1` does not work on this driver, if it does not. The first call runs a probe.
  std::optional<std::string> async_failure(opencl::Wait wait);

  const cl::Context context;
  const Device device;
  Log log;
  opencl::Programs programs;
  ScratchPool scratch;

 private:
  void probe_async();

  const bool allows_inline_ptx_;
  std::mutex probe_mutex_;
  std::atomic<bool> has_probed_ = false;
  std::optional<std::string> async_failure_;
};

}  // namespace mlgo::gemm
