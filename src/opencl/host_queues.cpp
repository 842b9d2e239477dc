#include "opencl/host_queues.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <mutex>

#include "opencl/driver_use.hpp"

namespace mlgo::opencl {
namespace {

constexpr std::size_t kMostHostQueues = 32;

struct HostContexts {
  std::mutex mutex;
  std::vector<HostQueues*> all;
  std::atomic<bool> is_empty{true};
};

HostContexts& host_contexts() {
  static HostContexts& instance = *new HostContexts;  // Threads may outlive static destructors.
  return instance;
}

bool is_pending(const cl::Event& event) {
  cl_int state = CL_COMPLETE;
  event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &state);
  return state > CL_COMPLETE;
}

}  // namespace

HostQueues::HostQueues(cl_context context, const Device& device)
    : context_(device.is_gpu && device.pose.empty() ? nullptr : context) {
  if (context_ == nullptr) return;
  HostContexts& contexts = host_contexts();
  const std::lock_guard lock(contexts.mutex);
  contexts.all.push_back(this);
  contexts.is_empty = false;
}

HostQueues::~HostQueues() {
  if (context_ == nullptr || is_forked()) return;
  HostContexts& contexts = host_contexts();
  const std::lock_guard lock(contexts.mutex);
  contexts.all.erase(std::find(contexts.all.begin(), contexts.all.end(), this));
  contexts.is_empty = contexts.all.empty();
}

void HostQueues::note(cl_command_queue queue) {
  const DriverUse use;
  HostContexts& contexts = host_contexts();
  if (contexts.is_empty) return;
  cl::CommandQueue oldest;  // Released after the lock, as that may wait for its work.
  const std::lock_guard lock(contexts.mutex);
  for (const HostQueues* known : contexts.all) {
    for (const cl::CommandQueue& held : known->queues_) {
      if (held() == queue) return;
    }
  }
  cl_context context = nullptr;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
  check(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, nullptr),
        "clGetCommandQueueInfo");
  const auto owner =
      std::find_if(contexts.all.rbegin(), contexts.all.rend(),
                   [&](const HostQueues* known) { return known->context_ == context; });
  if (owner == contexts.all.rend()) return;
  std::vector<cl::CommandQueue>& queues = (*owner)->queues_;
  queues.emplace_back(queue, true);
  if (queues.size() <= kMostHostQueues) return;
  oldest = queues.front();
  queues.erase(queues.begin());
}

void HostQueues::drain_all(const std::function<bool()>& wait_a_little) {
  // Not `clFinish`, which would never return from a queue that waits for an event of the caller's.
  std::vector<cl::Event> ends;
  {
    const std::lock_guard lock(host_contexts().mutex);
    for (const HostQueues* known : host_contexts().all) {
      for (const cl::CommandQueue& queue : known->queues_) {
        cl_event end = nullptr;
        if (clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &end) != CL_SUCCESS) continue;
        ends.emplace_back(end);
        clFlush(queue());
      }
    }
  }
  while (std::any_of(ends.begin(), ends.end(), is_pending) && wait_a_little()) {
  }
}

}  // namespace mlgo::opencl
