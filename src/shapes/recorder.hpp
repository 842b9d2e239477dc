#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "shapes/table.hpp"

namespace mlgo::shapes {

/// Counts the shapes that a program runs, and adds them to a shapes file when the recorder and
/// its counters are gone, or when the process exits. Thread-safe, and safe between processes.
class Recorder : public std::enable_shared_from_this<Recorder> {
 public:
  /// The process's recorder for `MLGO_RECORD`, or null if that is not set.
  static std::shared_ptr<Recorder> from_environment();

  explicit Recorder(const std::string& path);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// To be raised on each run. It keeps the recorder alive. Empty shapes are never written.
  std::shared_ptr<std::atomic<std::uint64_t>> counter(const Shape& shape);

  /// Moves the counts into the file. A failure is a warning on standard error, which the shapes
  /// then follow: recording must not bring the caller's program down.
  void flush() noexcept;

 private:
  Table take_counts();

  const std::string path_;
  const pid_t owner_;
  std::mutex mutex_;
  std::map<Key, std::atomic<std::uint64_t>> counts_;
};

}  // namespace mlgo::shapes
