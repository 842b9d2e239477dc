#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "shapes/recorded_file.hpp"

namespace mlgo::shapes {

/// Counts the calls that a program makes in a shapes file. A run is written as it happens, since a
/// signal or `_exit` ends a process with no notice. Where that would slow the program, runs of
/// calls that the file already has are written in batches. Thread-safe, and safe between
/// processes.
class Recorder : public std::enable_shared_from_this<Recorder> {
 public:
  using Clock = std::chrono::steady_clock;

  /// The process's recorder for `MLGO_RECORD`, or null if that is not set.
  static std::shared_ptr<Recorder> from_environment();

  /// Writing may take `allowance`, and a twentieth of the time that passes.
  explicit Recorder(const std::string& path, Clock::duration allowance = std::chrono::seconds(2));
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// To be called on each run. It keeps the recorder alive. An empty shape gets an empty function.
  std::function<void()> counter(const Shape& shape, const Traits& traits = {});

  /// Writes the runs that were held back. A failure is a warning on standard error, which the
  /// shapes then follow: recording must not bring the caller's program down.
  void flush() noexcept;

 private:
  void count(const Call& call, bool& is_first_run);

  const std::int64_t owner_;
  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  RecordedFile file_;
  Counts unsaved_;
  Clock::duration overspent_;  ///< The time that writing has taken, less the allowance.
  bool has_failed_ = false;    ///< Then only `flush` tries again.
};

}  // namespace mlgo::shapes
