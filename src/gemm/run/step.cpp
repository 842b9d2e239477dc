#include "gemm/run/step.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include "base/arithmetic.hpp"
#include "mlgo/error.hpp"

namespace mlgo::gemm {

using opencl::check;

Step::Step(Engine& engine, const opencl::ProgramSource& source, opencl::Wait wait, Range its_local,
           Range groups)
    : kernel(engine.programs.kernel(source, wait)),
      local(its_local),
      global{local[0] * groups[0], local[1] * groups[1]} {
  // NVIDIA's driver answers 256 for any kernel that states no size, yet runs larger groups.
  if (engine.device.compute_capability != 0) return;
  std::size_t limit = 0;
  check(clGetKernelWorkGroupInfo(kernel(), engine.device.id, CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof limit, &limit, nullptr),
        "clGetKernelWorkGroupInfo");
  if (local[0] * local[1] > limit) {
    throw Error(ErrorCode::Unsupported, "as built, the " + source.kernel + " kernel allows " +
                                            std::to_string(limit) + " work-items in a group, not " +
                                            std::to_string(local[0] * local[1]));
  }
}

void Step::set_buffer(cl_uint index, cl_mem buffer) {
  const unsigned bit = 1U << index;
  if (buffer == nullptr && (null_buffers_ & bit) != 0) return;
  null_buffers_ &= ~bit;
  check(clSetKernelArg(kernel(), index, sizeof(cl_mem), &buffer), "clSetKernelArg");
  if (buffer == nullptr) null_buffers_ |= bit;
}

void Step::set_struct(cl_uint index, const void* arguments, std::size_t bytes) {
  if (!bound_arguments_.empty() && std::memcmp(bound_arguments_.data(), arguments, bytes) == 0) {
    return;
  }
  bound_arguments_.clear();
  check(clSetKernelArg(kernel(), index, bytes, arguments), "clSetKernelArg");
  const auto* first = static_cast<const char*>(arguments);
  bound_arguments_.assign(first, first + bytes);
}

std::size_t helper_group_size(const Device& device) {
  return std::min<std::size_t>(64, device.max_work_group_size);
}

Chain::Chain(cl_command_queue queue, const Events& events, cl_event also_after, bool is_single)
    : queue_(queue), events_(events) {
  if (queue == nullptr) throw Error(ErrorCode::InvalidArgument, "the queue is null");
  opencl::HostQueues::note(queue);
  if (events.wait_count == 0) {
    events_.wait = nullptr;
  } else if (events.wait == nullptr) {
    throw Error(ErrorCode::InvalidArgument, "the wait list is null, but its count is not 0");
  }
  if (also_after != nullptr) {
    longer_wait_list_.assign(events_.wait, events_.wait + events_.wait_count);
    longer_wait_list_.push_back(also_after);
    events_.wait = longer_wait_list_.data();
    ++events_.wait_count;
  }
  if (is_single) return;
  cl_command_queue_properties properties = 0;
  check(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr),
        "clGetCommandQueueInfo");
  is_out_of_order_ = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

void Chain::enqueue(const Step& step, bool is_last) {
  cl_event* const done = is_last ? events_.done : nullptr;
  cl_event own = nullptr;
  check(clEnqueueNDRangeKernel(queue_, step.kernel(), 2, nullptr, step.global.data(),
                               step.local.data(), events_.wait_count, events_.wait,
                               is_out_of_order_ ? &own : done),
        "clEnqueueNDRangeKernel");
  events_.wait = nullptr;
  events_.wait_count = 0;
  if (!is_out_of_order_) return;
  latest_ = cl::Event(own);
  events_.wait = &latest_();
  events_.wait_count = 1;
  if (done != nullptr) {
    check(clRetainEvent(own), "clRetainEvent");
    *done = own;
  }
}

void Chain::end() {
  if (events_.done == nullptr && events_.wait_count == 0) return;
  check(clEnqueueMarkerWithWaitList(queue_, events_.wait_count, events_.wait, events_.done),
        "clEnqueueMarkerWithWaitList");
}

}  // namespace mlgo::gemm
