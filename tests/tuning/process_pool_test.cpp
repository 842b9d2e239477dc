#include "tuning/workers/process_pool.hpp"

#include <gmock/gmock.h>
#include <poll.h>
#include <sys/wait.h>

#include "tuning/fake_device.hpp"
#include "tuning/fixture.hpp"

namespace mlgo::tuning {
namespace {

using ::testing::HasSubstr;

bool has_children() { return waitpid(-1, nullptr, WNOHANG) != -1; }

TEST(ProcessPool, RecordsCrashesAndWrongNumbersAndGoesOn) {
  Fixture fixture;
  fixture.shapes = {{{7, 9, 11}}, {{64, 8, 8}}, {{65, 33, 17}}};
  // The faulty ones would win.
  fixture.choices = {fake_choice(kSound, 50),     fake_choice(kCrashes),
                     fake_choice(kDropsATerm),    fake_choice(kCrashesOn64),
                     fake_choice(kWrongOn64),     fake_choice(kDoesNotBuild),
                     fake_choice(kRefuses64, 30), fake_choice(kSound, 40)};
  {
    ProcessPool pool({{FAKE_WORKER}, 2});
    EXPECT_TRUE(fixture.run(pool).complete);
  }
  EXPECT_FALSE(has_children());

  std::map<std::uint32_t, Status> failures;
  const measurements::DeviceResults results = fixture.results();
  for (const auto& row : results.failures) failures[row.choice.config.m0] = row.status;
  EXPECT_EQ(failures, (std::map<std::uint32_t, Status>{{kCrashes, Status::Crashed},
                                                       {kDropsATerm, Status::Wrong},
                                                       {kDoesNotBuild, Status::Unbuildable},
                                                       {kCrashesOn64, Status::Crashed},
                                                       {kWrongOn64, Status::Wrong},
                                                       {kRefuses64, Status::Refused}}));
  for (const auto& row : results.timings) EXPECT_GE(row.time_us, 30);
  std::vector<double> best_us;
  for (const Case& each : fixture.table.cases()) best_us.push_back(std::round(each.best_us));
  EXPECT_THAT(best_us, ::testing::ElementsAre(30, 40, 30));
}

TEST(ProcessPool, ReplacesAWorkerThatHangs) {
  ProcessPool impatient({{FAKE_WORKER}, 1, kNever, 0.01});
  Status status = Status::Ok;
  impatient.verify(
      {{fake_choice(kHangs)}},
      [&](std::size_t /*position*/, const Outcome& outcome) { status = outcome.status; },
      [] { return false; });
  EXPECT_EQ(status, Status::Hung);
  EXPECT_FALSE(has_children());

  ProcessPool pool({{FAKE_WORKER}, 1, kNever, 2});
  const Workload workload{{64, 8, 8}};
  EXPECT_EQ(pool.measure({fake_choice(kHangsOn64), RhsUse::Changing, workload})->status,
            Status::Hung);
  EXPECT_EQ(pool.measure({fake_choice(kSound), RhsUse::Changing, workload})->status, Status::Ok);
}

TEST(ProcessPool, TheDeadlineEndsATrialWithoutBlamingItsCandidate) {
  ProcessPool pool({{FAKE_WORKER}, 1, wall_seconds() + 0.2});
  EXPECT_FALSE(pool.measure({fake_choice(kHangs), RhsUse::Changing, {{8, 8, 8}}}));
  EXPECT_FALSE(has_children());
}

TEST(ProcessPool, ATrialThatOutlastsItsShareOfABudgetIsUnfinished) {
  Trial hanging{fake_choice(kHangs), RhsUse::Changing, {{8, 8, 8}}};
  hanging.most_seconds = hanging.notable_seconds = 0.05;
  std::vector<Outcome> outcomes;
  const auto keep = [&](std::size_t, const Outcome& outcome) { outcomes.push_back(outcome); };
  ProcessPool pool({{FAKE_WORKER}});
  pool.verify({hanging, {fake_choice(kSound)}}, keep, [] { return false; });
  hanging.most_seconds = kNever;
  outcomes.push_back(ProcessPool({{FAKE_WORKER}, 1, wall_seconds() + 2}).measure(hanging).value());

  ASSERT_EQ(outcomes.size(), 3U);
  EXPECT_EQ(outcomes[0].reason, "unfinished after 1 s");
  EXPECT_EQ(outcomes[1].status, Status::Ok);
  EXPECT_GT(outcomes[2].unfinished_seconds, 0);
  EXPECT_FALSE(has_children());
}

TEST(ProcessPool, ASlowBuildIsDroppedOnceThereAreEnough) {
  ProcessPool pool({{FAKE_WORKER}, 2});
  std::vector<std::size_t> reported;
  pool.verify(
      {{fake_choice(kHangs)}, {fake_choice(kSound)}},
      [&](std::size_t position, const Outcome&) { reported.push_back(position); },
      [&] { return !reported.empty(); });
  EXPECT_THAT(reported, ::testing::ElementsAre(1));
  EXPECT_FALSE(has_children());
}

TEST(ProcessPool, AWorkerThatCannotStartIsNoCandidatesFault) {
  ProcessPool pool({{FAKE_WORKER, "fail"}});
  EXPECT_THAT([&] { pool.measure({fake_choice(kSound)}); },
              ::testing::ThrowsMessage<Error>(HasSubstr("could not start: no such device")));
}

void expect_worker_to_end_with_killed_parent(bool once_started) {
  // The worker inherits this pipe, which therefore closes only when it has gone.
  std::array<int, 2> alive{};
  ASSERT_EQ(pipe(alive.data()), 0);
  const pid_t parent = fork();
  if (parent == 0) {
    Worker worker({FAKE_WORKER});
    if (once_started) worker.receive();
    worker.send(Task::Measure, {fake_choice(kHangs), RhsUse::Changing, {{8, 8, 8}}});
    raise(SIGKILL);
  }
  close(alive[1]);
  waitpid(parent, nullptr, 0);
  pollfd closed{alive[0], POLLIN, 0};
  EXPECT_EQ(poll(&closed, 1, 30'000), 1);
  close(alive[0]);
}

TEST(Worker, EndsWithAKilledParentEvenWhileItStartsOrHangs) {
  expect_worker_to_end_with_killed_parent(/*once_started=*/false);
  expect_worker_to_end_with_killed_parent(/*once_started=*/true);
}

}  // namespace
}  // namespace mlgo::tuning
