#include "tuning/workers/worker.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <type_traits>

#include "mlgo/error.hpp"
#include "tuning/measure/trial_runner.hpp"

namespace mlgo::tuning {
namespace {

// Both ends are the same program, so messages are plain bytes. They go through standard input,
// which is a socket: drivers print to the other two.
constexpr int kParent = STDIN_FILENO;

struct Assignment {
  Task task;
  Trial trial;
};

struct Reply {
  Status status;
  bool rough;
  double time_us;
  std::array<char, 1000> reason;
};

template <typename Message>
void send_message(int socket, const Message& message) {
  static_assert(std::is_trivially_copyable_v<Message>);
  // If the other end has gone, the next read says so.
  while (::send(socket, &message, sizeof message, MSG_NOSIGNAL) < 0 && errno == EINTR) continue;
}

template <typename Message>
bool receive_message(int socket, Message& message) {
  for (std::size_t done = 0; done < sizeof message;) {
    const ssize_t size =
        recv(socket, reinterpret_cast<char*>(&message) + done, sizeof message - done, 0);
    if (size == 0 || (size < 0 && errno != EINTR)) return false;
    if (size > 0) done += static_cast<std::size_t>(size);
  }
  return true;
}

void reply(const Outcome& outcome) {
  Reply message{outcome.status, outcome.rough, outcome.time_us, {}};
  outcome.reason.copy(message.reason.data(), message.reason.size() - 1);
  send_message(kParent, message);
}

// Copied before OpenCL starts: a loader may cut its list of drivers short, in place, as it reads
// it.
const std::vector<std::string> environment_at_start = [] {
  std::vector<std::string> copy;
  for (char* const* entry = environ; *entry != nullptr; ++entry) copy.emplace_back(*entry);
  return copy;
}();

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1, nullptr);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

[[noreturn]] void cannot_start(int error) {
  throw Error(ErrorCode::Io, std::string("cannot start a worker: ") + std::strerror(error));
}

}  // namespace

Worker::Worker(std::vector<std::string> command) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) cannot_start(errno);
  socket_ = ends[0];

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
  const int error = posix_spawn(&process_, command[0].c_str(), &files, &attributes,
                                pointers_to(command).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  if (error != 0) {
    close(socket_);
    cannot_start(error);
  }
}

Worker::~Worker() {
  reap();
  close(socket_);
}

void Worker::kill() const {
  if (process_ > 0) ::kill(-process_, SIGKILL);
}

int Worker::reap() {
  kill();
  int status = 0;
  while (process_ > 0 && waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
  process_ = 0;
  return status;
}

void Worker::send(Task task, const Trial& trial) const {
  send_message(socket_, Assignment{task, trial});
}

Outcome Worker::receive() {
  Reply message{};
  if (receive_message(socket_, message)) {
    return {message.status, message.reason.data(), message.time_us, message.rough};
  }
  const int status = reap();
  return {Status::Crashed,
          WIFSIGNALED(status)
              ? std::string("the worker ended with the signal: ") + strsignal(WTERMSIG(status))
              : "the worker exited with status " + std::to_string(WEXITSTATUS(status))};
}

void serve(const std::function<TrialRunner&()>& start) {
  // A worker that hangs in a kernel never sees its socket close.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A parent that has gone already may have left such a trial in the socket.
  if (pollfd parent{kParent, 0, 0}; poll(&parent, 1, 0) > 0) return;
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  try {
    TrialRunner& runner = start();
    reply({});
    for (Assignment assignment{}; receive_message(kParent, assignment);) {
      reply(assignment.task == Task::Verify ? runner.verify(assignment.trial)
                                            : runner.measure(assignment.trial));
    }
  } catch (const std::exception& error) {
    reply({Status::Crashed, error.what()});
  }
}

}  // namespace mlgo::tuning
