#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// The process that mlgo runs in. Text is UTF-8 on Windows too.
namespace mlgo::os {

std::int64_t process_id();

std::optional<std::string> environment_variable(const char* name);

/// Where the user's programs keep their caches, and their data. Empty if the environment does not
/// say.
std::string user_cache_folder();
std::string user_data_folder();

/// The paths of the shared libraries in this process.
std::vector<std::string> loaded_libraries();

/// Calls these around every later fork. Windows has no forks.
void at_fork(void (*before)(), void (*in_child)());

// These two call `handler` when `exit` is about to destroy libraries' globals while other threads
// still run. Windows stops those threads first, so there they call nothing.

/// Before any global, if this is the main thread and it is the one that exits. One handler in all.
void at_main_thread_exit(void (*handler)());
/// Before the globals that exist by now.
void at_exit_with_threads(void (*handler)());

}  // namespace mlgo::os
