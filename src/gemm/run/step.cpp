#include "gemm/run/step.hpp"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "base/arithmetic.hpp"
#include "mlgo/error.hpp"

namespace mlgo::gemm {

using opencl::check;

namespace {

constexpr std::string_view kAllows = " kernel, as built, allows ";

std::size_t group_limit(const cl::Kernel& kernel, const Device& device) {
  // NVIDIA's driver answers 256 for any kernel that states no size, yet runs larger groups.
  if (device.compute_capability != 0) return SIZE_MAX;
  std::size_t limit = 0;
  check(clGetKernelWorkGroupInfo(kernel(), device.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit,
                                 &limit, nullptr),
        "clGetKernelWorkGroupInfo");
  return std::max<std::size_t>(limit, 1);
}

/// Whether another kernel would meet the same status.
bool spares_the_kernel(cl_int status) {
  switch (status) {
    case CL_INVALID_COMMAND_QUEUE:
    case CL_INVALID_CONTEXT:
    case CL_INVALID_EVENT_WAIT_LIST:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
    case CL_MISALIGNED_SUB_BUFFER_OFFSET:
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
      return true;
    default:
      return false;
  }
}

}  // namespace

GroupTooLarge::GroupTooLarge(const std::string& kernel, std::size_t its_limit, std::size_t wanted)
    : Error(ErrorCode::Unsupported, "the " + kernel + std::string(kAllows) +
                                        std::to_string(its_limit) + " work-items in a group, not " +
                                        std::to_string(wanted)),
      limit(its_limit) {}

bool GroupTooLarge::is_message(std::string_view text) {
  return text.find(kAllows) != std::string_view::npos;
}

Step::Step(Engine& engine, const opencl::ProgramSource& source, opencl::Wait wait, Range its_local,
           Range groups)
    : kernel(engine.programs.kernel(source, wait)),
      local(its_local),
      global{local[0] * groups[0], local[1] * groups[1]} {
  const std::size_t items = local[0] * local[1];
  if (items == 1) return;
  const std::size_t limit = group_limit(kernel, engine.device);
  if (items > limit) throw GroupTooLarge(source.kernel, limit, items);
}

Step Step::of_helper(Engine& engine, const opencl::ProgramSource& source, opencl::Wait wait,
                     Range items, std::size_t most) {
  const Device& device = engine.device;
  Step step(engine, source, wait, {1, 1}, items);
  step.local[0] = std::min({most, device.max_work_group_size, device.max_work_item_sizes[0],
                            group_limit(step.kernel, device)});
  step.global[0] = round_up(items[0], step.local[0]);
  return step;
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

void Chain::begin_with(const Step& step) {
  std::vector<cl_event> waits(events_.wait, events_.wait + events_.wait_count);
  events_.wait = nullptr;
  events_.wait_count = 0;
  add(step);
  if (is_out_of_order_) waits.push_back(latest_());
  longer_wait_list_ = std::move(waits);
  events_.wait = longer_wait_list_.empty() ? nullptr : longer_wait_list_.data();
  events_.wait_count = longer_wait_list_.size();
}

void Chain::enqueue(const Step& step, bool is_last) {
  std::size_t first = 0;
  const std::size_t most = step.most_groups * step.local[0];
  for (; most != 0 && step.global[0] - first > most; first += most) {
    launch(step, first, most, false);
    // Else the driver may hand the device many launches as one piece of work.
    check(clFlush(queue_), "clFlush");
  }
  launch(step, first, step.global[0] - first, is_last);
}

void Chain::launch(const Step& step, std::size_t first, std::size_t items, bool is_last) {
  cl_event* const done = is_last ? events_.done : nullptr;
  cl_event own = nullptr;
  const Step::Range offset{first, 0};
  const Step::Range global{items, step.global[1]};
  const cl_int status = clEnqueueNDRangeKernel(
      queue_, step.kernel(), 2, first != 0 ? offset.data() : nullptr, global.data(),
      step.local.data(), events_.wait_count, events_.wait, is_out_of_order_ ? &own : done);
  if (status != CL_SUCCESS) {
    if (spares_the_kernel(status)) opencl::fail(status, "clEnqueueNDRangeKernel");
    throw LaunchFailed("clEnqueueNDRangeKernel failed with " + opencl::describe_status(status),
                       has_written_);
  }
  has_written_ |= step.writes_c;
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
