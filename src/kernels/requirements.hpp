#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mlgo/launch.hpp"

namespace mlgo::kernels {

/// The values of one field that a kernel takes: the multiples of `step`, up to `most`. The default
/// takes none, for a field that the kernel would ignore.
struct Range {
  std::uint32_t step = 1;
  std::uint32_t most = 0;

  bool holds(std::uint32_t value) const { return value != 0 && value % step == 0 && value <= most; }
};

/// Keeps the first requirement of a kernel that is not met.
class Requirements {
 public:
  explicit Requirements(Kernel kernel) : kernel_(kernel) {}

  void need(bool met, const std::string& what) {
    if (!met && !unmet_) unmet_ = "the " + to_string(kernel_) + " kernel needs " + what;
  }
  void within(const std::string& field, std::uint32_t value, Range range) {
    if (range.holds(value)) return;
    const std::string step = std::to_string(range.step);
    const std::string values = range.step == range.most
                                   ? " of " + step
                                   : (range.step > 1 ? " in steps of " + step : "") + " from " +
                                         step + " to " + std::to_string(range.most);
    need(false, field + values + ", not " + std::to_string(value));
  }
  void at_most(std::uint64_t value, std::uint64_t limit, const char* unit) {
    need(value <= limit,
         std::to_string(value) + " " + unit + " here, and the limit is " + std::to_string(limit));
  }
  /// For a launch parameter, which a leaf may leave at 0.
  void optional(const std::string& field, std::uint32_t value, Range range) {
    if (value == 0) return;
    need(range.most != 0, "no " + field + ": it would have no effect");
    within(field, value, range);
  }

  const std::optional<std::string>& unmet() const { return unmet_; }

 private:
  Kernel kernel_;
  std::optional<std::string> unmet_;
};

}  // namespace mlgo::kernels
