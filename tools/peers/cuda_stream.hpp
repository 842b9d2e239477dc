#pragma once

#include <functional>
#include <memory>

#include "peers/cuda_testbed.hpp"

namespace mlgo::peers {

/// An object of a C library, with the function that destroys it.
using Handle = std::shared_ptr<void>;

/// A stream in a testbed's context, whose work can be captured as a CUDA graph.
class CudaStream {
 public:
  explicit CudaStream(const CudaTestbed& testbed);

  void* get() const { return stream_.get(); }

  /// Captures what `enqueue` puts on the stream, and returns a call that replays it.
  tuning::Call capture(const std::function<void()>& enqueue) const;

 private:
  const CudaTestbed& testbed_;
  Handle stream_;
  int (*begin_capture_)(void* stream, int mode) = nullptr;
  int (*end_capture_)(void* stream, void** graph) = nullptr;
  int (*instantiate_)(void** executable, void* graph, unsigned long long flags) = nullptr;
  int (*launch_)(void* executable, void* stream) = nullptr;
  int (*destroy_graph_)(void* graph) = nullptr;
  int (*destroy_executable_)(void* executable) = nullptr;
};

}  // namespace mlgo::peers
