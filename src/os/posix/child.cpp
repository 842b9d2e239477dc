#include "os/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <system_error>
#include <thread>

#include "os/posix/spawning.hpp"

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace mlgo::os {
namespace {

// The channel is a socket, in place of standard input: drivers print to the other two streams.
constexpr int kParent = STDIN_FILENO;

// Copied before OpenCL starts: a loader may cut its list of drivers short, in place, as it reads
// it.
const std::vector<std::string> environment_at_start = [] {
  std::vector<std::string> copy;
  for (char** entry = environment_entries(); *entry != nullptr; ++entry) copy.emplace_back(*entry);
  return copy;
}();

void send_all(int socket, const void* bytes, std::size_t size) {
  while (::send(socket, bytes, size, MSG_NOSIGNAL) < 0 && errno == EINTR) continue;
}

bool receive_all(int socket, void* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t got = recv(socket, static_cast<char*>(bytes) + done, size - done, 0);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    if (got > 0) done += static_cast<std::size_t>(got);
  }
  return true;
}

}  // namespace

Child::Child(std::vector<std::string> command) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], kParent);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  // In a group of its own, a Ctrl-C does not pass for a crash, and a compiler that it runs ends
  // too.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<std::string> environment = environment_at_start;
  pid_t process = 0;
  const int error = posix_spawn(&process, command[0].c_str(), &files, &attributes,
                                pointers_to(command).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    throw std::system_error(error, std::generic_category());
  }
  process_ = group_ = process;
  channel_ = ends[0];
}

Child::~Child() {
  finish();
  close(static_cast<int>(channel_));
}

void Child::send(const void* bytes, std::size_t size) const {
  send_all(static_cast<int>(channel_), bytes, size);
}

bool Child::receive(void* bytes, std::size_t size) const {
  return receive_all(static_cast<int>(channel_), bytes, size);
}

void Child::kill() const {
  if (process_ != 0) ::kill(-static_cast<pid_t>(group_), SIGKILL);
}

std::string Child::finish() {
  kill();
  const int status = process_ != 0 ? wait_for_end(static_cast<pid_t>(process_)) : 0;
  process_ = 0;
  return describe_end(status);
}

std::vector<bool> Child::wait_for_any(const std::vector<const Child*>& children,
                                      int most_milliseconds) {
  std::vector<pollfd> waits;
  waits.reserve(children.size());
  for (const Child* child : children) {
    waits.push_back({child != nullptr ? static_cast<int>(child->channel_) : -1, POLLIN, 0});
  }
  const auto count = static_cast<nfds_t>(waits.size());
  while (poll(waits.data(), count, most_milliseconds) < 0 && errno == EINTR) most_milliseconds = 0;
  std::vector<bool> is_ready(waits.size());
  for (std::size_t i = 0; i < waits.size(); ++i) is_ready[i] = waits[i].revents != 0;
  return is_ready;
}

bool attach_to_parent() {
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  // A child that hangs in a kernel never sees its socket close.
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  pollfd parent{kParent, 0, 0};
  return poll(&parent, 1, 0) <= 0;
#else
  // An orphan is handed to process 1.
  std::thread([] {
    while (getppid() != 1) sleep(1);
    ::kill(0, SIGKILL);
  }).detach();
  return getppid() != 1;
#endif
}

void send_to_parent(const void* bytes, std::size_t size) { send_all(kParent, bytes, size); }

bool receive_from_parent(void* bytes, std::size_t size) {
  return receive_all(kParent, bytes, size);
}

}  // namespace mlgo::os
