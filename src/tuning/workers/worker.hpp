#pragma once

#include <functional>
#include <string>
#include <vector>

#include "os/child.hpp"
#include "tuning/measure/trial.hpp"

namespace mlgo::tuning {

class TrialRunner;

enum class Task : std::uint8_t { Verify, Measure };

/// A process that examines candidates, so that one which hangs or crashes takes only that process
/// with it. It ends with this object, and with the thread that made it.
class Worker {
 public:
  /// Spawns `command`, a program that calls `serve`. Its first outcome says whether it started.
  explicit Worker(std::vector<std::string> command);

  void send(Task task, const Trial& trial) const;

  /// The next outcome, which is Crashed if the process has ended.
  Outcome receive();

  const os::Child& process() const { return process_; }

 private:
  os::Child process_;
};

/// The worker's side: answers trials until its parent goes. What `start` throws is reported there.
void serve(const std::function<TrialRunner&()>& start);

}  // namespace mlgo::tuning
