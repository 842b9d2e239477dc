#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <thread>

namespace mlgo::python {

/// Releases the GIL while it lives. Unlike pybind11's own, it is safe in a daemon thread.
class ReleasedGil {
 public:
  ReleasedGil() : state_(PyEval_SaveThread()) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

  ~ReleasedGil() {
    // Before 3.14, an interpreter that is ending stops a thread here by unwinding its stack, which
    // aborts the process when it meets a destructor. So the thread sleeps instead, as in 3.14.
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  }

 private:
  PyThreadState* state_;
};

}  // namespace mlgo::python
