#include "cli/progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "os/program.hpp"
#include "tuning/measure/clock.hpp"

namespace mlgo::cli {

ProgressLine::ProgressLine()
    : on_terminal_(os::errors_go_to_terminal()), start_(tuning::wall_seconds()) {}

void ProgressLine::show(std::string_view stage, std::size_t done, std::size_t total,
                        double seconds_left) {
  const double now = tuning::wall_seconds();
  if (now < next_ && stage == stage_) return;
  next_ = now + (on_terminal_ ? 0.2 : 10);
  stage_ = stage;
  clear();
  std::cerr << fmt::format("[{}] {} {} of {}", duration_text(now - start_), stage, done, total);
  // The first few steps say too little about the rest.
  if (done > 2) std::cerr << ", about " << duration_text(seconds_left) << " left";
  if (!on_terminal_) std::cerr << '\n';
  is_drawn_ = on_terminal_;
}

void ProgressLine::clear() {
  if (is_drawn_) std::cerr << "\r\x1b[K";
  is_drawn_ = false;
}

std::string duration_text(double seconds) {
  const long whole = std::lround(std::max(seconds, 0.0));
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

}  // namespace mlgo::cli
