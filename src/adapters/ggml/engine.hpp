#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "adapters/ggml/handle.hpp"
#include "adapters/ggml/plans.hpp"
#include "adapters/ggml/programs.hpp"
#include "mlgo/runtime.hpp"

namespace mlgo::ggml {

/// Whether an environment variable is set, to anything but 0.
bool is_switched_on(const char* variable);

/// What the buffers and back ends of one device share. They all use one in-order queue, so nothing
/// needs an event. Thread-safe.
class Engine {
 public:
  explicit Engine(const Device& device);

  const Runtime& runtime() const { return runtime_; }
  const Device& device() const { return runtime_.device(); }
  cl_command_queue queue() const { return queue_.get(); }
  Programs& programs() { return programs_; }
  Plans& plans() { return plans_; }
  bool is_profiling() const { return is_profiling_; }

  /// Device memory. Drivers put off finding it until its first use, so this uses it at once.
  Handle<cl_mem> allocate(std::size_t bytes);
  std::uint64_t allocated_bytes() const { return allocated_bytes_; }

  /// The caller may reuse `data` as soon as this returns.
  void write(cl_mem memory, std::size_t offset, const void* data, std::size_t bytes);
  void read(cl_mem memory, std::size_t offset, void* data, std::size_t bytes) const;
  void fill(cl_mem memory, std::size_t offset, std::uint8_t value, std::size_t bytes) const;
  /// Waits for all that is enqueued, and throws if any of it failed.
  void finish();

  /// Counts buffers that a transfer has failed on. ggml's transfers return nothing, so it is the
  /// next graph that reports the failure.
  std::atomic<int> damaged_buffers{0};

 private:
  Runtime runtime_;
  bool is_profiling_;
  Handle<cl_command_queue> queue_;
  Programs programs_;
  Plans plans_;
  std::atomic<std::uint64_t> allocated_bytes_{0};
  std::mutex mutex_;
  std::vector<std::vector<char>> pending_writes_;
};

}  // namespace mlgo::ggml
