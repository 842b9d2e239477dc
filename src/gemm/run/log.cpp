#include "gemm/run/log.hpp"

#include <cstdio>
#include <utility>

#include "base/environment.hpp"

namespace mlgo::gemm {
namespace {

constexpr std::size_t kMostRemembered = 1024;

bool is_on(const std::string& setting) { return !setting.empty() && setting != "0"; }

}  // namespace

Log::Log(std::function<void(const std::string&)> sink)
    : sink_(std::move(sink)), traces_(is_on(environment("MLGO_LOG"))) {}

void Log::warn(const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (said_.size() >= kMostRemembered) said_.clear();
  if (said_.insert(message).second) write("mlgo: warning: " + message);
}

void Log::trace(const Explanation& explanation) {
  if (!traces_) return;
  const std::lock_guard lock(mutex_);
  write(to_string(explanation));
}

void Log::write(const std::string& text) const {
  try {
    if (sink_) return sink_(text);
  } catch (...) {
    // This may be our own thread, where nothing could catch it. The text is not lost.
  }
  std::fputs((text.back() == '\n' ? text : text + '\n').c_str(), stderr);
}

}  // namespace mlgo::gemm
