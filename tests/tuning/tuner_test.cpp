#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "kernels/posed_devices.hpp"
#include "tuning/comparison.hpp"
#include "tuning/fixture.hpp"
#include "tuning/measure/unfinished.hpp"
#include "tuning/search/agenda.hpp"
#include "tuning/search/spread.hpp"
#include "tuning/search/summary.hpp"

namespace mlgo::tuning {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

/// Blocks of `m0` rows: larger ones run faster, but waste more on a last, partial block.
double model_us(const Choice& choice, const Shape& shape) {
  const double block = choice.config.m0;
  const double rows = std::ceil(shape.m / block) * block;
  return 50 + rows * shape.n * shape.k * shape.b * (1 + 24 / block) * choice.config.k0 / 1e6;
}

/// Answers from a model, by a clock that each trial moves on.
struct SimulatedWorkerPool : WorkerPool {
  double now() const override { return clock; }
  bool must_stop() const override { return clock >= deadline; }

  void verify(const std::vector<Trial>& trials, const Report& report,
              const Enough& enough) override {
    for (std::size_t i = 0; i < trials.size() && !must_stop() && !enough(); ++i) {
      if (trials[i].choice == hangs_in_build) {
        if (const std::optional<Outcome> outcome = hang(trials[i])) report(i, *outcome);
        continue;
      }
      if (build_seconds > trials[i].most_seconds) {
        clock += trials[i].most_seconds;
        report(i, unfinished_after(trials[i].most_seconds));
        continue;
      }
      clock += build_seconds;
      report(i, built);
    }
  }

  std::optional<Outcome> measure(const Trial& trial) override {
    if (must_stop()) return std::nullopt;
    if (trial.choice == hangs_in_run) return hang(trial);
    const double time_us = model(trial.choice, trial.workload.shape);
    clock = std::min(clock + (600 + 2 * time_us) / 1e6, deadline);
    return must_stop() ? std::nullopt : std::optional(Outcome{Status::Ok, {}, time_us});
  }

  std::optional<Outcome> hang(const Trial& trial) {
    constexpr double kHungSeconds = 120;
    const double waited = std::min({kHungSeconds, trial.most_seconds, deadline - clock});
    clock += waited;
    if (waited == kHungSeconds) return Outcome{Status::Hung, "no answer"};
    if (waited < trial.notable_seconds) return std::nullopt;
    return unfinished_after(waited);
  }

  std::function<double(const Choice&, const Shape&)> model = model_us;
  std::optional<Choice> hangs_in_build;
  std::optional<Choice> hangs_in_run;
  Outcome built;
  double build_seconds = 0.01;
  double deadline = kNever;
  double clock = 0;
};

class TunerTest : public ::testing::Test, public Fixture {
 protected:
  TunerTest() {
    for (const std::uint32_t slowness : {1, 3}) {
      for (std::uint32_t block = 1; block <= 128; block *= 2) {
        choices.push_back({{GemmType::Native, block, 1, slowness}, {}});
      }
    }
    for (const Shape& shape :
         spread(40, [](const Shape& drawn) { return shapes::flops(drawn) < 2e10; })) {
      shapes.push_back({shape});
    }
    sort_by_size(shapes);
  }

  /// The least share of a case's true best speed that its winner has.
  double worst_score() const {
    double score = 1;
    for (const Case& each : table.cases()) {
      const double chosen_us = model_us(choices[each.winner.value()], each.workload.shape);
      for (const Choice& choice : choices) {
        score = std::min(score, model_us(choice, each.workload.shape) / chosen_us);
      }
    }
    return score;
  }

  SimulatedWorkerPool pool;
};

TEST_F(TunerTest, ExhaustiveMeasuresEveryCandidateOnEveryShapeHoweverOdd) {
  settings.mode = Mode::Exhaustive;
  shapes = {{{1, 1, 1}}, {{3, 5, 17, 7}}, {{127, 63, 65}}, {{197, 50'257, 147}}};
  EXPECT_TRUE(run(pool).complete);
  EXPECT_EQ(results().timings.size(), shapes.size() * choices.size());
  EXPECT_EQ(worst_score(), 1);
}

TEST_F(TunerTest, NormalFindsTheWinnersAndSkipsTheHopeless) {
  EXPECT_TRUE(run(pool).complete);
  EXPECT_GT(worst_score(), 0.95);

  const double normal_seconds = pool.clock;
  std::filesystem::remove(path());
  settings.mode = Mode::Exhaustive;
  pool = {};
  run(pool);
  EXPECT_LT(normal_seconds, pool.clock / 2);
}

TEST_F(TunerTest, ATightBudgetStillCoversEveryShape) {
  pool.deadline = settings.deadline = 3;
  pool.build_seconds = 0.2;
  EXPECT_FALSE(run(pool).complete);
  EXPECT_EQ(summarise(table, rhs).measured, shapes.size());
}

TEST_F(TunerTest, AFewTrialsOnEachShapeStillReachTheEndOfTheList) {
  choices.clear();
  for (std::uint32_t block = 1; block <= 30; ++block)
    choices.push_back({{GemmType::Native, block}, {}});
  shapes.clear();
  for (std::uint32_t i = 0; i < 60; ++i) shapes.push_back({{100 + i, 100, 100}});
  pool.model = [](const Choice& choice, const Shape&) {
    return choice.config.m0 == 30 ? 100 : 200;
  };
  pool.build_seconds = 0;
  pool.deadline = settings.deadline = 0.5;
  run(pool);
  EXPECT_EQ(table.cases().back().best_us, 100);
}

TEST_F(TunerTest, TheBudgetGoesToTheShapesThatRunMost) {
  shapes = {{{1000, 1000, 1000}, 1}, {{1000, 1000, 1001}, 10'000}, {{1000, 1000, 1002}, 1}};
  pool.build_seconds = 0;
  pool.deadline = settings.deadline = 0.6;
  run(pool);
  EXPECT_GT(table.cases()[1].cells.size(), 2 * table.cases()[0].cells.size());
}

TEST_F(TunerTest, ResumesWhereItWasStoppedAndRepeatsNothing) {
  pool.deadline = 3;
  const TunerResult first = run(pool);
  ASSERT_FALSE(first.complete);
  const std::string before = folder.read("r.jsonl");
  std::ofstream(path(), std::ios::app) << R"({"dtype":"f32","m":12)";

  pool = {};
  EXPECT_TRUE(run(pool).complete);
  EXPECT_THAT(warnings, Contains(HasSubstr("cut short")));
  EXPECT_THAT(folder.read("r.jsonl"), ::testing::StartsWith(before));
  for (const Case& each : table.cases()) {
    for (const auto& entry : each.cells) EXPECT_LE(entry.second.careful_us.size(), 3U);
  }

  pool = {};
  EXPECT_EQ(run(pool).rows_written, 0U);
  EXPECT_EQ(pool.clock, 0);
}

TEST_F(TunerTest, LeavesNoFileWhenNoCandidateWorks) {
  pool.built = {Status::Unbuildable, "no compiler"};
  EXPECT_EQ(run(pool).rows_written, 0U);
  EXPECT_FALSE(std::filesystem::exists(path()));
  EXPECT_EQ(table.candidates().back().failure, "unbuildable: no compiler");
}

TEST_F(TunerTest, DividesOutADeviceThatSlowsAsItWarms) {
  settings.mode = Mode::Exhaustive;
  pool.model = [&](const Choice& choice, const Shape& shape) {
    return model_us(choice, shape) * (pool.clock < 1 ? 1 : 1.5);
  };
  EXPECT_NEAR(run(pool).greatest_drift, 1.5, 1e-6);
  const Case& last = table.cases().back();
  EXPECT_NEAR(last.best_us / model_us(choices[*last.winner], last.workload.shape), 1, 1e-6);
}

TEST_F(TunerTest, ALuckyTimeDoesNotMakeAWinner) {
  shapes = {{{128, 1000, 1000}}};
  std::set<std::uint32_t> has_run;
  pool.model = [&](const Choice& choice, const Shape& shape) {
    const bool is_lucky = choice == choices[3] && has_run.insert(shape.m).second;
    return is_lucky ? 1 : model_us(choice, shape);
  };
  run(pool);
  EXPECT_EQ(worst_score(), 1);
}

TEST_F(TunerTest, ADisturbedTimeOfTheTreesChoiceIsTakenAgain) {
  shapes = {{{128, 1000, 1000}}};
  std::swap(choices[0], choices[7]);
  std::set<std::uint32_t> has_run;
  pool.model = [&](const Choice& choice, const Shape& shape) {
    const bool is_disturbed = choice == choices[0] && has_run.insert(shape.m).second;
    return (is_disturbed ? 100 : 1) * model_us(choice, shape);
  };
  run(pool);
  EXPECT_EQ(summarise(table, rhs).compared, 1U);
  EXPECT_EQ(summarise(table, rhs).geomean_gain, 1);
}

TEST_F(TunerTest, NoGainIsClaimedFromOneTime) {
  for (const Choice& choice : choices) table.add(choice, rhs, {});
  table.add({{{8, 8, 8}}, rhs, 1, 0});
  table.record(0, 0, {Status::Ok, {}, 900});
  table.record(0, 1, {Status::Ok, {}, 100});
  EXPECT_FALSE(summarise(table, rhs).is_better());
  EXPECT_EQ(summarise(table, rhs).unconfirmed, 1U);
  table.record(0, 0, {Status::Ok, {}, 200});
  EXPECT_NEAR(summarise(table, rhs).geomean_gain, 2, 1e-9);
}

TEST_F(TunerTest, AHangDoesNotUseUpBudgetAfterBudget) {
  shapes = {{{128, 1000, 1000}}};
  for (const bool is_in_build : {true, false}) {
    const auto run_for = [&](double budget) {
      pool = {};
      (is_in_build ? pool.hangs_in_build : pool.hangs_in_run) = choices[0];
      pool.deadline = settings.deadline = budget;
      return run(pool);
    };
    for (const double budget : {3, 8, 30, 100}) {
      SCOPED_TRACE(budget);
      std::filesystem::remove(path());
      run_for(budget);
      EXPECT_EQ(table.cases()[0].winner.has_value(), budget > 10);
      EXPECT_FALSE(run_for(budget).complete);
      EXPECT_EQ(worst_score(), 1);
      EXPECT_EQ(table.candidates()[0].state, Candidate::State::Unbuilt);
    }
    EXPECT_TRUE(run_for(200).complete);
    EXPECT_EQ(results().failures.back().status, Status::Hung);
  }
}

TEST_F(TunerTest, ACandidateThatWasOnlySlowToBuildIsMeasuredLater) {
  shapes = {{{128, 1000, 1000}}};
  pool.build_seconds = 15;
  pool.deadline = settings.deadline = 30;
  run(pool);
  EXPECT_TRUE(table.cases()[0].winner);
  EXPECT_EQ(table.candidates()[0].unfinished_seconds, 10);

  pool = {};
  EXPECT_TRUE(run(pool).complete);
  EXPECT_EQ(summarise(table, rhs).compared, 1U);
}

TEST_F(TunerTest, SaysWhetherTheTreesInUseWereBeaten) {
  shapes = {{{128, 1000, 1000}}};
  run(pool);
  EXPECT_TRUE(summarise(table, rhs).is_better());
  EXPECT_NEAR(summarise(table, rhs).geomean_gain, (50 + 128 * 25) / (50 + 128 * 1.1875), 1e-6);

  std::swap(choices[0], choices[7]);
  run(pool);
  EXPECT_FALSE(summarise(table, rhs).is_better());
}

TEST_F(TunerTest, NeverResumesFromAnotherDriverOrKernelVersion) {
  shapes.resize(2);
  const std::size_t rows = run(pool).rows_written;
  source = "b2";
  EXPECT_EQ(run(pool).rows_written, rows);
  EXPECT_THAT(warnings, Contains(HasSubstr("another version of the kernels")));
  device.driver = "2.0";
  EXPECT_EQ(run(pool).rows_written, rows);
  EXPECT_THAT(warnings, Contains(HasSubstr("with driver 1.0; they are kept apart")));
}

TEST_F(TunerTest, MeasuresTheSharedLayoutEvenWhereItLoses) {
  // Each `n0` is a layout. The first is far the best on decode shapes, and poor on the rest.
  rhs = RhsUse::Constant;
  choices.clear();
  for (const std::uint32_t layout : {1, 2, 3, 4}) {
    for (const std::uint32_t block : {1, 2})
      choices.push_back({{GemmType::Native, block, layout}, {}});
  }
  pool.model = [](const Choice& choice, const Shape& shape) {
    const double layout =
        choice.config.n0 == 1 ? (shapes::is_decode(shape) ? 0.3 : 3) : choice.config.n0 / 2.0;
    return 1000 * layout / choice.config.m0;
  };
  run(pool);
  EXPECT_EQ(summarise(table, rhs).layout, "n0=2");
  for (const Case& each : table.cases()) EXPECT_EQ(each.time_of(3), 500);
}

/// The kernels' real space, with no sources to hash.
struct QuickSpace : Space {
  QuickSpace() : Space(testing::posed_cpu(), DataType::F32, {}) {}
  gemm::ChoiceTraits traits_of(const Choice& /*choice*/) const override {
    return {"n0=16", true, 0, 1, "a1"};
  }
};

class SearchTest : public TunerTest {
 protected:
  SearchTest() {
    shapes = {{{100, 1000, 1000}}, {{200, 1000, 1000}}};
    choices = {{{GemmType::Native, 2, 16, 16}, {Kernel::Cached, {}, {96, 256}}},
               {{GemmType::Native, 1, 16, 16}, {Kernel::Cached, {}, {96, 256}}}};
    // The best is four moves from the list, at m0 = 8 and k0 = 64.
    pool.model = [](const Choice& choice, const Shape& /*shape*/) {
      return 1000 * (1 + std::abs(std::log2(choice.config.m0 / 8.0)) +
                     std::abs(std::log2(choice.config.k0 / 64.0)));
    };
    settings.space = &space;
  }

  QuickSpace space;
};

TEST_F(SearchTest, FindsAWinnerThatNoListHasAndThenEnds) {
  EXPECT_TRUE(run(pool).complete);
  for (const Case& each : table.cases()) {
    EXPECT_LT(each.best_us, 1500);  // Within half a move of it. The list has 5000.
    EXPECT_FALSE(table.candidates()[*each.winner].is_listed);
  }
  EXPECT_LT(table.candidates().size(), 80U);

  const double clock = pool.clock;
  EXPECT_EQ(run(pool).rows_written, 0U);
  EXPECT_EQ(pool.clock, clock);
}

TEST_F(SearchTest, KeepsToItsBudgetAndSaysWhatIsLeft) {
  pool.build_seconds = 1;
  pool.deadline = settings.deadline = 13;
  const TunerResult result = run(pool);
  EXPECT_GT(result.trials_left, 0U);
  EXPECT_LT(table.cases()[0].best_us, 5000);
  EXPECT_GT(table.cases()[0].cells.at(*table.cases()[0].winner).careful_us.size(), 1U);
}

TEST_F(SearchTest, WaitsUntilEveryShapeHasATime) {
  // Only the last of the list suits the second shape.
  settings.suits = [&](const Choice& choice, const Shape& shape) {
    return shape.m != 200 || choice == choices[1];
  };
  for (const Choice& choice : choices) table.add(choice, rhs, {});
  for (const shapes::Counted& entry : shapes) table.add({{entry.shape}, rhs});
  pool.build_seconds = 9;
  pool.deadline = settings.deadline = 25;
  measurements::Journal journal(path(), device);
  tune(table, pool, journal, settings);
  EXPECT_TRUE(table.cases()[1].winner);
}

TEST_F(TunerTest, ComparedChoicesTakeTurnsAndALoserIsDropped) {
  std::string order;
  pool.model = [&](const Choice& choice, const Shape& shape) {
    if (shape.m == 1) order += std::to_string(choice.config.m0);
    return 100.0 / choice.config.m0;
  };
  std::vector<Comparison> pairs = {{{{1, 8, 8}}, rhs, choices[0], choices[1]},
                                   {{{2, 8, 8}}, rhs, choices[1], choices[0]}};
  EXPECT_TRUE(compare(pairs, {4, 2}, pool, [](std::size_t /*done*/) {}));
  EXPECT_EQ(order, "12211221");
  EXPECT_THAT(pairs[0].after_us, ::testing::ElementsAre(50, 50, 50, 50));
  EXPECT_THAT(pairs[1].before_us, ::testing::ElementsAre(50, 50));
}

TEST(Spread, IsDistinctAndALongerOneStartsWithTheShorter) {
  const auto small = [](const Shape& shape) { return shapes::flops(shape) < 4e9; };
  const std::vector<Shape> all = spread(2000, small);
  std::set<shapes::Key> distinct;
  for (const Shape& shape : all) {
    EXPECT_TRUE(small(shape) && shapes::flops(shape) > 0);
    distinct.insert(shapes::key_of(shape));
  }
  EXPECT_EQ(distinct.size(), 2000U);
  EXPECT_EQ(shapes::key_of(spread(50, small).back()), shapes::key_of(all[49]));
  EXPECT_TRUE(spread(5, [](const Shape&) { return false; }).empty());
}

}  // namespace
}  // namespace mlgo::tuning
