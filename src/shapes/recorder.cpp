#include "shapes/recorder.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "os/process.hpp"
#include "shapes/record_format.hpp"

namespace mlgo::shapes {
namespace {

/// Writing may take one part in so many of a program's time.
constexpr int kPartsOfTime = 20;

/// The recorders in use, so that those which a program never destroys are flushed at its exit.
struct Registry {
  std::mutex mutex;
  std::map<std::string, std::weak_ptr<Recorder>> recorders;
};

Registry& registry() {
  static Registry& instance = *new Registry;  // Other static destructors may still need it.
  return instance;
}

void flush_at_exit() {
  const std::lock_guard lock(registry().mutex);
  for (const auto& [path, weak] : registry().recorders) {
    if (const auto recorder = weak.lock()) recorder->flush();
  }
}

}  // namespace

std::shared_ptr<Recorder> Recorder::from_environment() {
  const std::string path = environment("MLGO_RECORD");
  if (path.empty()) return nullptr;
  [[maybe_unused]] static const int registered = std::atexit(flush_at_exit);

  const std::lock_guard lock(registry().mutex);
  std::weak_ptr<Recorder>& known = registry().recorders[path];
  std::shared_ptr<Recorder> recorder = known.lock();
  if (!recorder || recorder->owner_ != os::process_id())
    known = recorder = std::make_shared<Recorder>(path);
  return recorder;
}

// The path is made absolute now, since the program may change its folder.
Recorder::Recorder(const std::string& path, Clock::duration allowance)
    : owner_(os::process_id()),
      file_(std::filesystem::absolute(std::filesystem::u8path(path)).u8string()),
      overspent_(-allowance) {}

Recorder::~Recorder() { flush(); }

std::function<void()> Recorder::counter(const Shape& shape, const Traits& traits) {
  const Key key = key_of(shape);
  const auto fits = [](std::uint32_t size) { return size > 0 && size <= kMaxInteger; };
  if (!std::all_of(key.begin(), key.end(), fits)) return {};
  return [self = shared_from_this(), call = Call{key, traits}, is_first_run = true]() mutable {
    self->count(call, is_first_run);
  };
}

void Recorder::count(const Call& call, bool& is_first_run) {
  const std::lock_guard lock(mutex_);
  ++unsaved_[call];
  const Clock::time_point now = Clock::now();
  const bool is_due =
      std::exchange(is_first_run, false) || overspent_ * kPartsOfTime < now - start_;
  if (!is_due || has_failed_) return;
  try {
    const bool had_dropped_traits = file_.has_dropped_traits();
    file_.take(unsaved_);
    if (file_.has_dropped_traits() && !had_dropped_traits) {
      std::fprintf(stderr,
                   "mlgo: warning: MLGO_RECORD: %s has no columns for the types or transposes of "
                   "these calls, so they are left out. Record to a new file to keep them.\n",
                   printable(file_.path()).c_str());
    }
  } catch (const std::exception& error) {
    has_failed_ = true;
    std::fprintf(stderr, "mlgo: warning: MLGO_RECORD: %s\nIt is tried again at the end.\n",
                 error.what());
  }
  overspent_ += Clock::now() - now;
}

void Recorder::flush() noexcept {
  if (os::process_id() != owner_)
    return;  // A forked child would add its parent's counts a second time.
  const std::lock_guard lock(mutex_);
  try {
    if (!unsaved_.empty()) file_.take(unsaved_);
  } catch (const std::exception& error) {
    std::vector<Counted> entries;
    for (const auto& [call, count] : unsaved_) entries.push_back(entry_of(call, count));
    std::fprintf(stderr, "mlgo: warning: MLGO_RECORD: %s\nThese shapes were not saved:\n%s",
                 error.what(), record_text(entries).c_str());
    unsaved_.clear();
  }
}

}  // namespace mlgo::shapes
