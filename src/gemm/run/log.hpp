#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>

#include "mlgo/explanation.hpp"

namespace mlgo::gemm {

/// Where a runtime's warnings and `MLGO_LOG` lines go. Thread-safe; the sink gets one at a time.
class Log {
 public:
  /// An empty `sink` means standard error.
  explicit Log(std::function<void(const std::string&)> sink);

  /// Says each distinct warning once.
  void warn(const std::string& message);
  /// Says nothing without `MLGO_LOG`.
  void trace(const Explanation& explanation);

 private:
  void write(const std::string& text) const;

  const std::function<void(const std::string&)> sink_;
  const bool traces_;
  std::recursive_mutex mutex_;  ///< A sink may call the runtime.
  std::set<std::string> said_;
};

}  // namespace mlgo::gemm
