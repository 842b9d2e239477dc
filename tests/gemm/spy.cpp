#include "gemm/spy.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <optional>
#include <utility>

// This program defines OpenCL's functions, so the library's calls come here first.
#define DRIVER(function)                                                                          \
  ([] {                                                                                           \
    static auto* const real = reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, #function)); \
    return real;                                                                                  \
  }())

namespace mlgo::testing {
namespace {

// With no spy, calls take no lock, which would hide the library's races from ThreadSanitizer.
std::atomic<Spy*> current{nullptr};

template <typename Ask, typename... Subject>
std::string text_from(Ask ask, Subject... subject) {
  std::array<char, 2048> text{};
  ask(subject..., text.size() - 1, text.data(), nullptr);
  return text.data();
}

}  // namespace

struct Wiretap {
  template <typename Action>
  static void tell(Action action) {
    if (Spy* spy = current.load(std::memory_order_relaxed)) {
      const std::lock_guard lock(spy->mutex_);
      action(*spy);
    }
  }

  static void count(const char* kind, int change) {
    tell([&](Spy& spy) {
      if ((spy.references_[kind] += change) == 0) spy.references_.erase(kind);
    });
  }

  /// The status of the call: an injected one, or else the driver's.
  template <typename Real, typename... Arguments>
  static cl_int call(const char* function, Real real, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    tell([&](Spy& spy) {
      ++spy.calls_[function];
      if (spy.failure_.function == function && spy.failure_.spared-- == 0) {
        status = std::exchange(spy.failure_, {}).status;
      }
    });
    return status != CL_SUCCESS ? status : real(arguments...);
  }

  template <typename Real, typename... Arguments>
  static auto create(const char* function, const char* kind, cl_int* result, Real real,
                     Arguments... arguments) {
    decltype(real(arguments..., result)) made = nullptr;
    const cl_int status = call(function, [&] {
      cl_int own = CL_SUCCESS;
      made = real(arguments..., &own);
      return own;
    });
    if (result != nullptr) *result = status;
    if (made != nullptr) count(kind, 1);
    return made;
  }

  template <typename Real, typename... Arguments>
  static cl_int enqueue(const char* function, cl_event* event, Real real, Arguments... arguments) {
    const cl_int status = call(function, real, arguments..., event);
    if (status == CL_SUCCESS && event != nullptr) count("Event", 1);
    return status;
  }

  static cl_int answered(cl_int status, cl_uint what, void* value) {
    tell([&](Spy& spy) {
      const auto answer = spy.answers_.find(what);
      if (status != CL_SUCCESS || value == nullptr || answer == spy.answers_.end()) return;
      std::memcpy(value, answer->second.data(), answer->second.size());
    });
    return status;
  }

  /// A new kernel may have a freed one's address.
  static cl_kernel without_buffers(cl_kernel kernel) {
    tell([&](Spy& spy) { spy.buffers_.erase(kernel); });
    return kernel;
  }

  static void note_buffer(cl_kernel kernel, cl_uint index, const void* value) {
    tell([&](Spy& spy) { spy.buffers_[kernel][index] = *static_cast<const cl_mem*>(value); });
  }

  static std::optional<Enqueued> describe_launch(cl_command_queue queue, cl_kernel kernel,
                                                 const std::size_t* local) {
    std::optional<Enqueued> launch;
    tell([&](Spy& spy) {
      cl_program program = nullptr;
      cl_device_id device = nullptr;
      clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
      DRIVER(clGetCommandQueueInfo)(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
      launch = {text_from(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME),
                text_from(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS),
                {local[0], local[1]}};
      for (const auto& [index, buffer] : spy.buffers_[kernel]) launch->buffers.push_back(buffer);
    });
    return launch;
  }

  static cl_int before_launch(const Enqueued& launch) {
    const Spy* spy = current.load(std::memory_order_relaxed);
    return spy != nullptr && spy->before_launch ? spy->before_launch(launch) : CL_SUCCESS;
  }

  static void note_launch(const Enqueued& launch) {
    tell([&](Spy& spy) { spy.launches_.push_back(launch); });
  }

  static void before_compiling(std::string& text) {
    const Spy* spy = current.load(std::memory_order_relaxed);
    if (spy != nullptr && spy->before_compiling) spy->before_compiling(text);
  }

  static std::vector<cl_device_id> mock_devices() {
    std::vector<cl_device_id> ids;
    tell([&](Spy& spy) {
      for (Spy::Properties& each : spy.devices_)
        ids.push_back(reinterpret_cast<cl_device_id>(&each));
    });
    return ids;
  }

  /// A whole answer that takes the place of the driver's. It turns a mock device into the real one.
  static std::optional<std::string> mock_answer(cl_device_id& device, cl_uint what) {
    std::optional<std::string> answer;
    tell([&](Spy& spy) {
      const Spy::Properties* properties = &spy.texts_;
      for (Spy::Properties& each : spy.devices_) {
        if (reinterpret_cast<cl_device_id>(&each) != device) continue;
        properties = &each;
        device = spy.real_device_;
      }
      if (const auto found = properties->find(what); found != properties->end())
        answer = found->second;
    });
    return answer;
  }

  static void before_build() {
    const Spy* spy = current.load(std::memory_order_relaxed);
    if (spy != nullptr && spy->before_build) spy->before_build();
  }
};

Spy::Spy() { current = this; }
Spy::~Spy() { current = nullptr; }

std::map<std::string, int> Spy::calls() const {
  const std::lock_guard lock(mutex_);
  return calls_;
}

std::vector<Enqueued> Spy::take_launches() {
  const std::lock_guard lock(mutex_);
  return std::exchange(launches_, {});
}

std::map<std::string, int> Spy::references() const {
  const std::lock_guard lock(mutex_);
  return references_;
}

void Spy::fail(const std::string& function, cl_int status, int spared) {
  const std::lock_guard lock(mutex_);
  failure_ = {function, status, spared};
}

void Spy::pretend_text(cl_uint what, const std::string& text) {
  const std::lock_guard lock(mutex_);
  texts_[what] = text + '\0';
}

void Spy::pretend_devices(cl_device_id real, std::vector<Properties> devices) {
  const std::lock_guard lock(mutex_);
  real_device_ = real;
  devices_ = std::move(devices);
}

bool Spy::call_off() {
  const std::lock_guard lock(mutex_);
  return !std::exchange(failure_, {}).function.empty();
}

}  // namespace mlgo::testing

using mlgo::testing::Wiretap;

#define CALL(function, ...) Wiretap::call(#function, DRIVER(function), __VA_ARGS__)
#define CREATE(function, kind, ...) \
  Wiretap::create(#function, #kind, status, DRIVER(function), __VA_ARGS__)
#define ENQUEUE(function, ...) Wiretap::enqueue(#function, event, DRIVER(function), __VA_ARGS__)
#define COUNT_REFERENCES(kind, Handle)      \
  cl_int clRetain##kind(Handle handle) {    \
    Wiretap::count(#kind, 1);               \
    return DRIVER(clRetain##kind)(handle);  \
  }                                         \
  cl_int clRelease##kind(Handle handle) {   \
    Wiretap::count(#kind, -1);              \
    return DRIVER(clRelease##kind)(handle); \
  }

COUNT_REFERENCES(Context, cl_context)
COUNT_REFERENCES(CommandQueue, cl_command_queue)
COUNT_REFERENCES(MemObject, cl_mem)
COUNT_REFERENCES(Program, cl_program)
COUNT_REFERENCES(Kernel, cl_kernel)
COUNT_REFERENCES(Event, cl_event)

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  return CREATE(clCreateContext, Context, properties, count, devices, notify, data);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
  return CREATE(clCreateCommandQueue, CommandQueue, context, device, properties);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  return CREATE(clCreateBuffer, MemObject, context, flags, size, host);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* host, cl_int* status) {
  return CREATE(clCreateImage, MemObject, context, flags, format, description, host);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* status) {
  std::string text;
  for (cl_uint i = 0; i < count; ++i) {
    text.append(texts[i],
                lengths != nullptr && lengths[i] != 0 ? lengths[i] : std::strlen(texts[i]));
  }
  Wiretap::before_compiling(text);
  const char* whole = text.c_str();
  return CREATE(clCreateProgramWithSource, Program, context, 1U, &whole, nullptr);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries,
                                     cl_int* statuses, cl_int* status) {
  return CREATE(clCreateProgramWithBinary, Program, context, count, devices, lengths, binaries,
                statuses);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  return Wiretap::without_buffers(CREATE(clCreateKernel, Kernel, program, name));
}

cl_event clCreateUserEvent(cl_context context, cl_int* status) {
  return CREATE(clCreateUserEvent, Event, context);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  Wiretap::before_build();
  return CALL(clBuildProgram, program, count, devices, options, notify, data);
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  const cl_int status = CALL(clGetPlatformIDs, room, platforms, count);
  if (count != nullptr && !Wiretap::mock_devices().empty()) *count = 1;
  return status;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
  const std::vector<cl_device_id> mocks = Wiretap::mock_devices();
  if (mocks.empty()) return CALL(clGetDeviceIDs, platform, type, room, devices, count);
  if (count != nullptr) *count = static_cast<cl_uint>(mocks.size());
  std::copy_n(mocks.begin(), std::min<std::size_t>(room, mocks.size()), devices);
  return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value,
                       size_t* size) {
  if (const auto answer = Wiretap::mock_answer(device, what)) {
    if (answer->empty()) return CL_OUT_OF_RESOURCES;
    if (size != nullptr) *size = answer->size();
    if (value == nullptr) return CL_SUCCESS;
    if (room < answer->size()) return CL_INVALID_VALUE;
    std::copy(answer->begin(), answer->end(), static_cast<char*>(value));
    return CL_SUCCESS;
  }
  return Wiretap::answered(CALL(clGetDeviceInfo, device, what, room, value, size), what, value);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, size_t room, void* value,
                                size_t* size) {
  return Wiretap::answered(CALL(clGetKernelWorkGroupInfo, kernel, device, what, room, value, size),
                           what, value);
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info what, size_t room, void* value, size_t* size) {
  return CALL(clGetMemObjectInfo, memory, what, room, value, size);
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info what, size_t room,
                             void* value, size_t* size) {
  return CALL(clGetCommandQueueInfo, queue, what, room, value, size);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (size == sizeof(cl_mem) && value != nullptr) Wiretap::note_buffer(kernel, index, value);
  return CALL(clSetKernelArg, kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* wait, cl_event* event) {
  auto launch = dimensions == 2 ? Wiretap::describe_launch(queue, kernel, local) : std::nullopt;
  if (launch && wait != nullptr) launch->waits.assign(wait, wait + count);
  if (const cl_int refusal = launch ? Wiretap::before_launch(*launch) : CL_SUCCESS) return refusal;
  const cl_int status = ENQUEUE(clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, global,
                                local, count, wait);
  if (status == CL_SUCCESS && launch) Wiretap::note_launch(*launch);
  return status;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* wait,
                                   cl_event* event) {
  return ENQUEUE(clEnqueueMarkerWithWaitList, queue, count, wait);
}

cl_int clFlush(cl_command_queue queue) { return CALL(clFlush, queue); }
cl_int clFinish(cl_command_queue queue) { return CALL(clFinish, queue); }
