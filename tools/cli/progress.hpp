#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace mlgo::cli {

/// Shows progress on standard error: one line that is redrawn on a terminal, and otherwise a new
/// line now and then.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void show(std::string_view stage, std::size_t done, std::size_t total, double seconds_left);
  /// Makes way for other output.
  void clear();

 private:
  bool on_terminal_;
  bool is_drawn_ = false;
  double start_;
  double next_ = 0;
  std::string stage_;
};

/// `45s`, `3m20s`, `2h05m`
std::string duration_text(double seconds);

}  // namespace mlgo::cli
