#include "os/program.hpp"

#include <poll.h>
#include <sched.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "os/files.hpp"
#include "os/posix/spawning.hpp"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace mlgo::os {

std::vector<std::string> start_program(int argc, char** argv) {
  return {argv + std::min(argc, 1), argv + argc};
}

std::string program_path() { return real_path(path_to_run_again()); }

std::string path_to_run_again() {
#ifdef __APPLE__
  std::uint32_t size = 0;
  _NSGetExecutablePath(nullptr, &size);
  std::vector<char> path(size);
  _NSGetExecutablePath(path.data(), &size);
  return path.data();
#else
  return "/proc/self/exe";
#endif
}

const char* python_name() { return "python3"; }

void set_environment(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

void unset_environment(const char* name) { unsetenv(name); }

std::size_t usable_cores() {
#ifdef __APPLE__
  return static_cast<std::size_t>(std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L));
#else
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return static_cast<std::size_t>(CPU_COUNT(&cores));
#endif
}

bool errors_go_to_terminal() { return isatty(STDERR_FILENO) != 0; }

void catch_interrupts(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool wait_until_output_is_unread() {
  pollfd output{STDOUT_FILENO, 0, 0};
  while (poll(&output, 1, -1) < 0 && errno == EINTR) continue;
  return (output.revents & POLLERR) != 0;
}

void survive_file_size_limit() { std::signal(SIGXFSZ, SIG_IGN); }

std::optional<std::string> run_to_end(std::vector<std::string> command) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0].c_str(), &files, nullptr,
                                 pointers_to(command).data(), environment_entries());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category());

  struct sigaction ignore {
  }, before{};
  ignore.sa_handler = SIG_IGN;
  sigaction(SIGINT, &ignore, &before);
  const int status = wait_for_end(child);
  sigaction(SIGINT, &before, nullptr);
  return status == 0 ? std::nullopt : std::optional(describe_end(status));
}

void become_program(std::vector<std::string> command) {
  const std::vector<char*> arguments = pointers_to(command);
  execvp(arguments[0], arguments.data());
  throw std::system_error(errno, std::generic_category());
}

}  // namespace mlgo::os
