#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <new>
#include <thread>
#include <utility>

#include "opencl/driver_use.hpp"

namespace mlgo::gemm {

/// One thread that runs tasks in order, until the process begins to exit. They must not throw.
class Background {
 public:
  Background() = default;

  ~Background() {
    // A forked child has no such thread, and would wait for it for ever.
    if (opencl::is_forked()) [[maybe_unused]]
      const Thread* const abandoned = thread_.release();
  }

  void submit(std::function<void()> task) {
    opencl::refuse_if_forked();
    thread_->submit(std::move(task));
  }

 private:
  class Thread {
   public:
    Thread() : thread_([this] { serve(); }) {}

    /// Waits for the task that is running, and drops the rest.
    ~Thread() {
      {
        const std::lock_guard lock(mutex_);
        is_closing_ = true;
      }
      changed_.notify_one();
      thread_.join();
    }

    void submit(std::function<void()> task) {
      {
        const std::lock_guard lock(mutex_);
        tasks_.push_back(std::move(task));
      }
      changed_.notify_one();
    }

   private:
    void serve() {
      for (;;) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return is_closing_ || !tasks_.empty(); });
        if (is_closing_) return;
        const std::function<void()> task = std::move(tasks_.front());
        tasks_.pop_front();
        lock.unlock();
        if (const opencl::DriverUse use(std::nothrow); use) task();
      }
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::function<void()>> tasks_;
    bool is_closing_ = false;
    std::thread thread_;  ///< Last, so that it starts when the rest is there.
  };

  std::unique_ptr<Thread> thread_ = std::make_unique<Thread>();
};

}  // namespace mlgo::gemm
