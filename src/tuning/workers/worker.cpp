#include "tuning/workers/worker.hpp"

#include <array>
#include <system_error>
#include <type_traits>

#include "mlgo/error.hpp"
#include "tuning/measure/trial_runner.hpp"

namespace mlgo::tuning {
namespace {

// Both ends are the same program, so messages are plain bytes.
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

static_assert(std::is_trivially_copyable_v<Assignment> && std::is_trivially_copyable_v<Reply>);

void reply(const Outcome& outcome) {
  Reply message{outcome.status, outcome.rough, outcome.time_us, {}};
  outcome.reason.copy(message.reason.data(), message.reason.size() - 1);
  os::send_to_parent(&message, sizeof message);
}

}  // namespace

Worker::Worker(std::vector<std::string> command) try : process_(std::move(command)) {
} catch (const std::system_error& error) {
  throw Error(ErrorCode::Io, "cannot start a worker: " + error.code().message());
}

void Worker::send(Task task, const Trial& trial) const {
  const Assignment assignment{task, trial};
  process_.send(&assignment, sizeof assignment);
}

Outcome Worker::receive() {
  Reply message{};
  if (process_.receive(&message, sizeof message)) {
    return {message.status, message.reason.data(), message.time_us, message.rough};
  }
  return {Status::Crashed, "the worker " + process_.finish()};
}

void serve(const std::function<TrialRunner&()>& start) {
  // A parent that has gone already may have left a trial that hangs in the channel.
  if (!os::attach_to_parent()) return;
  try {
    TrialRunner& runner = start();
    reply({});
    for (Assignment assignment{}; os::receive_from_parent(&assignment, sizeof assignment);) {
      reply(assignment.task == Task::Verify ? runner.verify(assignment.trial)
                                            : runner.measure(assignment.trial));
    }
  } catch (const std::exception& error) {
    reply({Status::Crashed, error.what()});
  }
}

}  // namespace mlgo::tuning
