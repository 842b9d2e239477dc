#pragma once

#include <functional>
#include <vector>

#include "mlgo/device.hpp"
#include "opencl/cl.hpp"

namespace mlgo::opencl {

/// The latest queues that were given work in one context, if its device is the host's processor.
/// Such a driver compiles each kernel again at its first launch, on threads of its own, and crashes
/// if the process exits meanwhile. So the exit lets these queues run empty. Thread-safe.
class HostQueues {
 public:
  HostQueues(cl_context context, const Device& device);
  HostQueues(const HostQueues&) = delete;
  HostQueues& operator=(const HostQueues&) = delete;
  ~HostQueues();

  /// To be called before work is enqueued. Throws in a forked child.
  static void note(cl_command_queue queue);

  /// Returns when all the queues are empty, or when `wait_a_little` returns false.
  static void drain_all(const std::function<bool()>& wait_a_little);

 private:
  cl_context context_;                    ///< Null for any other device.
  std::vector<cl::CommandQueue> queues_;  ///< The oldest comes first.
};

}  // namespace mlgo::opencl
