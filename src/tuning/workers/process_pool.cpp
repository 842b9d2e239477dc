#include "tuning/workers/process_pool.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mlgo/error.hpp"
#include "shapes/shape.hpp"
#include "tuning/measure/unfinished.hpp"

namespace mlgo::tuning {
namespace {

constexpr double kStartSeconds = 120;
constexpr double kBuildPatience = 6;

/// Far more than a slow candidate needs for its few runs.
double seconds_to_run(const Trial& trial) {
  constexpr double kSlowestFlops = 2e8;
  const double known_us = std::max(trial.best_us, trial.expected_us);
  return known_us > 0 ? 500 * known_us / 1e6 : shapes::flops(trial.workload.shape) / kSlowestFlops;
}

}  // namespace

bool ProcessPool::must_stop() const {
  return now() >= settings_.deadline ||
         (settings_.interrupted != nullptr && *settings_.interrupted != 0);
}

void ProcessPool::assign(Post& post, Task task, const Trial& trial, std::size_t position,
                         double hung_seconds) {
  if (!post.worker) {
    post.worker = std::make_unique<Worker>(settings_.command);
    post.has_started = false;
  }
  post.worker->send(task, trial);
  post.trial = position;
  post.since = now();
  post.hung_seconds = hung_seconds;
  post.most_seconds = trial.most_seconds;
  post.notable_seconds = trial.notable_seconds;
}

std::optional<Outcome> ProcessPool::outcome_at(Post& post, bool is_readable) const {
  const double waited = now() - post.since;
  if (!is_readable && waited < (post.has_started ? post.hung_seconds : kStartSeconds)) {
    if (post.has_started && waited >= post.most_seconds) return unfinished_after(post.most_seconds);
    return std::nullopt;
  }
  Outcome outcome = is_readable
                        ? post.worker->receive()
                        : Outcome{Status::Hung, fmt::format("no answer in {:.1f} s", waited)};
  if (post.has_started) return outcome;
  // No candidate is to blame for this.
  if (outcome.status != Status::Ok) {
    throw Error(ErrorCode::OpenCL, "a worker could not start: " + outcome.reason);
  }
  post.has_started = true;
  post.since = now();
  return std::nullopt;
}

void ProcessPool::collect(std::vector<Post>& posts, const Report& report) const {
  constexpr int kMilliseconds = 50;
  std::vector<const os::Child*> busy;
  busy.reserve(posts.size());
  for (const Post& post : posts) busy.push_back(post.trial ? &post.worker->process() : nullptr);
  const std::vector<bool> is_readable = os::Child::wait_for_any(busy, kMilliseconds);
  for (std::size_t i = 0; i < posts.size(); ++i) {
    Post& post = posts[i];
    if (!post.trial) continue;
    const std::optional<Outcome> outcome = outcome_at(post, is_readable[i]);
    // A scheduler that cancels a job signals the workers too.
    if (!outcome || (outcome->status == Status::Crashed && must_stop())) continue;
    const std::size_t position = *post.trial;
    post.trial.reset();
    // A fault poisons the context, and a wrong kernel may have overwritten the operands.
    if (outcome->status == Status::Crashed || outcome->status == Status::Hung ||
        outcome->status == Status::Wrong || outcome->unfinished_seconds > 0) {
      post.worker.reset();
    }
    report(position, *outcome);
  }
}

void ProcessPool::abandon(std::vector<Post>& posts, const Report& report) const {
  const double end = now();
  // Contexts take a while to go, so they all go at once.
  for (const Post& post : posts) {
    if (post.worker) post.worker->process().kill();
  }
  for (Post& post : posts) {
    if (post.trial && post.has_started && end - post.since >= post.notable_seconds) {
      report(*post.trial, unfinished_after(end - post.since));
    }
    post = {};
  }
}

void ProcessPool::verify(const std::vector<Trial>& trials, const Report& report,
                         const Enough& enough) {
  std::vector<Post> posts(std::min(settings_.builders, trials.size()));
  std::size_t next = 0;
  while (!must_stop() && !enough()) {
    for (Post& post : posts) {
      if (post.trial || next == trials.size()) continue;
      assign(post, Task::Verify, trials[next], next, kBuildPatience * settings_.patience_seconds);
      ++next;
    }
    if (std::none_of(posts.begin(), posts.end(), [](const Post& post) { return post.trial; }))
      break;
    collect(posts, report);
  }
  abandon(posts, report);
}

std::optional<Outcome> ProcessPool::measure(const Trial& trial) {
  if (must_stop()) return std::nullopt;
  // Choices that are compared may have had no trial that built them.
  const double builds = trial.takes_least ? kBuildPatience : 1;
  assign(timer_.front(), Task::Measure, trial, 0,
         builds * settings_.patience_seconds + seconds_to_run(trial));
  std::optional<Outcome> result;
  const Report keep = [&](std::size_t /*position*/, const Outcome& outcome) { result = outcome; };
  while (!result && !must_stop()) collect(timer_, keep);
  if (!result) abandon(timer_, keep);
  return result;
}

}  // namespace mlgo::tuning
