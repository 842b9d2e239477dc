#pragma once

#include <array>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "mlgo/opencl.hpp"

namespace mlgo::testing {

/// A kernel as the driver received it.
struct Enqueued {
  std::string kernel;
  std::string options;
  std::array<std::size_t, 2> local;
  std::vector<cl_mem> buffers;
  std::vector<cl_event> waits;
};

/// While it lives, it stands between this program and the OpenCL driver: it watches calls, makes
/// them fail, and changes what the device says of itself. Make it before the runtimes that use it.
class Spy {
 public:
  Spy();
  Spy(const Spy&) = delete;
  Spy& operator=(const Spy&) = delete;
  ~Spy();

  /// How often each function has been called.
  std::map<std::string, int> calls() const;
  int calls(const std::string& function) const { return calls()[function]; }
  /// The launches since the last time that they were taken.
  std::vector<Enqueued> take_launches();
  /// References taken and not given back, for each kind of object that has any.
  std::map<std::string, int> references() const;

  /// Lets `spared` more calls of `function` through, and answers the next one with `status`.
  void fail(const std::string& function, cl_int status, int spared = 0);
  /// Calls off a failure that has not happened yet, and returns whether there was one.
  bool call_off();

  /// `what` is a property of the device, or of a kernel on it.
  template <typename Value>
  void pretend(cl_uint what, Value value) {
    const std::lock_guard lock(mutex_);
    answers_[what] = bytes_of(value);
  }

  void pretend_text(cl_uint what, const std::string& text);

  /// From now on there is one platform, with these devices. Each is `real` under the properties
  /// given here, and an empty one makes its query fail. They can be listed, but not used.
  using Properties = std::map<cl_uint, std::string>;
  void pretend_devices(cl_device_id real, std::vector<Properties> devices);

  template <typename Value>
  static std::string bytes_of(Value value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }

  /// Gives the status of a launch, which reaches the driver only on success.
  std::function<cl_int(const Enqueued&)> before_launch;
  /// May change a program's text, as a faulty compiler would.
  std::function<void(std::string&)> before_compiling;
  /// Runs on the building thread, before each build.
  std::function<void()> before_build;

 private:
  friend struct Wiretap;

  struct Failure {
    std::string function;
    cl_int status = CL_SUCCESS;
    int spared = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string, int> calls_;
  std::map<std::string, int> references_;
  Properties answers_;
  Properties texts_;
  cl_device_id real_device_ = nullptr;
  std::vector<Properties> devices_;  ///< Their addresses are their handles.
  std::map<cl_kernel, std::map<cl_uint, cl_mem>> buffers_;
  std::vector<Enqueued> launches_;
  Failure failure_;
};

}  // namespace mlgo::testing
