#pragma once

#include <csignal>
#include <memory>
#include <string>
#include <vector>

#include "tuning/measure/clock.hpp"
#include "tuning/workers/worker.hpp"
#include "tuning/workers/worker_pool.hpp"

namespace mlgo::tuning {

/// A pool of worker processes. One that hangs or crashes is replaced.
class ProcessPool : public WorkerPool {
 public:
  struct Settings {
    std::vector<std::string> command;  ///< Starts a worker.
    std::size_t builders = 1;
    double deadline = kNever;  ///< In `wall_seconds`.
    /// After this long, and time for the product itself, a worker has hung. A build gets longer.
    double patience_seconds = 20;
    const volatile std::sig_atomic_t* interrupted = nullptr;
  };

  explicit ProcessPool(Settings settings) : settings_(std::move(settings)) {}

  double now() const override { return wall_seconds(); }
  bool must_stop() const override;
  void verify(const std::vector<Trial>& trials, const Report& report,
              const Enough& enough) override;
  std::optional<Outcome> measure(const Trial& trial) override;

 private:
  /// A place for one worker.
  struct Post {
    std::unique_ptr<Worker> worker;
    bool has_started = false;
    std::optional<std::size_t> trial;
    double since = 0;  ///< When the worker was spawned, or else when it began its trial.
    double hung_seconds = 0;
    double most_seconds = 0;
    double notable_seconds = 0;
  };

  void assign(Post& post, Task task, const Trial& trial, std::size_t position, double hung_seconds);
  /// Waits a while, and reports each trial that has ended.
  void collect(std::vector<Post>& posts, const Report& report) const;
  std::optional<Outcome> outcome_at(Post& post, bool is_readable) const;
  /// Ends the workers, and reports the trials that had already lasted long.
  void abandon(std::vector<Post>& posts, const Report& report) const;

  Settings settings_;
  std::vector<Post> timer_{1};
};

}  // namespace mlgo::tuning
