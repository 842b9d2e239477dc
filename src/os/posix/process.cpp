#include "os/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#include <sys/syscall.h>
#endif

namespace mlgo::os {
namespace {

bool is_main_thread() {
#ifdef __APPLE__
  return pthread_main_np() == 1;
#else
  return syscall(SYS_gettid) == getpid();
#endif
}

}  // namespace

std::int64_t process_id() { return getpid(); }

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::string user_cache_folder() {
  std::string chosen = environment_variable("XDG_CACHE_HOME").value_or("");
  const std::string home = environment_variable("HOME").value_or("");
  if (!chosen.empty() || home.empty()) return chosen;
#ifdef __APPLE__
  return home + "/Library/Caches";
#else
  return home + "/.cache";
#endif
}

std::string user_data_folder() {
  // The XDG specification says to ignore a relative path.
  std::string chosen = environment_variable("XDG_DATA_HOME").value_or("");
  if (chosen[0] == '/') return chosen;
  const std::string home = environment_variable("HOME").value_or("");
  return home[0] == '/' ? home + "/.local/share" : "";
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
#ifdef __APPLE__
  for (std::uint32_t i = 0; const char* path = _dyld_get_image_name(i); ++i)
    paths.emplace_back(path);
#else
  const auto note = [](dl_phdr_info* library, std::size_t, void* list) {
    if (library->dlpi_name != nullptr && *library->dlpi_name != '\0') {
      static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
    }
    return 0;
  };
  dl_iterate_phdr(note, &paths);
#endif
  return paths;
}

void at_fork(void (*before)(), void (*in_child)()) { pthread_atfork(before, nullptr, in_child); }

void at_main_thread_exit(void (*handler)()) {
  // `exit` destroys the exiting thread's own variables before anything else.
  struct Watch {
    void (*on_exit)();
    ~Watch() { on_exit(); }
  };
  if (!is_main_thread()) return;
  thread_local const Watch watch{handler};
}

void at_exit_with_threads(void (*handler)()) { std::atexit(handler); }

}  // namespace mlgo::os
