#include "shapes/recorder.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "base/files.hpp"
#include "base/text.hpp"
#include "shapes/locked_file.hpp"
#include "shapes/reader.hpp"

namespace mlgo::shapes {
namespace {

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

void add_to_file(const std::string& path, const Table& counts) {
  const LockedFile lock(path, LockedFile::IfBusy::Wait);
  Table table = parse(read_file(path, kMaxFileBytes), path);
  for (const Counted& entry : counts.entries()) table.add(entry);
  replace_file(path, table.to_csv());
}

}  // namespace

std::shared_ptr<Recorder> Recorder::from_environment() {
  const char* path = std::getenv("MLGO_RECORD");
  if (path == nullptr || *path == '\0') return nullptr;
  [[maybe_unused]] static const int registered = std::atexit(flush_at_exit);

  const std::lock_guard lock(registry().mutex);
  std::weak_ptr<Recorder>& known = registry().recorders[path];
  std::shared_ptr<Recorder> recorder = known.lock();
  if (!recorder || recorder->owner_ != getpid())
    known = recorder = std::make_shared<Recorder>(path);
  return recorder;
}

// The path is made absolute now, since the program may change its folder before the flush.
Recorder::Recorder(const std::string& path)
    : path_(std::filesystem::absolute(path).string()), owner_(getpid()) {}

Recorder::~Recorder() { flush(); }

std::shared_ptr<std::atomic<std::uint64_t>> Recorder::counter(const Shape& shape) {
  const std::lock_guard lock(mutex_);
  return {shared_from_this(), &counts_.try_emplace(key_of(shape), 0).first->second};
}

Table Recorder::take_counts() {
  const auto fits = [](std::uint32_t size) { return size > 0 && size <= kMaxInteger; };
  const std::lock_guard lock(mutex_);
  Table table;
  for (auto& [key, counter] : counts_) {
    const std::uint64_t count = counter.exchange(0);
    if (count > 0 && std::all_of(key.begin(), key.end(), fits)) {
      table.add({{key[0], key[1], key[2], key[3]}, count});
    }
  }
  return table;
}

void Recorder::flush() noexcept {
  if (getpid() != owner_) return;  // A forked child would add its parent's counts a second time.
  std::string unsaved;
  try {
    const Table counts = take_counts();
    if (counts.entries().empty()) return;
    unsaved = counts.to_csv();
    add_to_file(path_, counts);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mlgo: warning: MLGO_RECORD: %s\nThese shapes were not saved:\n%s",
                 error.what(), unsaved.c_str());
  }
}

}  // namespace mlgo::shapes
