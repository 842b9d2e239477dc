#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "tuning/fixture.hpp"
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
      clock += build_seconds;
      report(i, built);
    }
  }

  std::optional<Outcome> measure(const Trial& trial) override {
    if (must_stop()) return std::nullopt;
    const double time_us = model(trial.choice, trial.workload.shape);
    clock = std::min(clock + (600 + 2 * time_us) / 1e6, deadline);
    return must_stop() ? std::nullopt : std::optional(Outcome{Status::Ok, {}, time_us});
  }

  std::function<double(const Choice&, const Shape&)> model = model_us;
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
  EXPECT_EQ(summarise(results, rhs).measured, shapes.size());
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
  EXPECT_GT(table.cases()[1].cells.size(), 2 * results.cases()[0].cells.size());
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

TEST_F(TunerTest, SaysWhetherTheTreesInUseWereBeaten) {
  shapes = {{{128, 1000, 1000}}};
  run(pool);
  EXPECT_TRUE(summarise(results, rhs).is_better());
  EXPECT_NEAR(summarise(results, rhs).geomean_gain, (50 + 128 * 25) / (50 + 128 * 1.1875), 1e-6);

  std::swap(choices[0], choices[7]);
  run(pool);
  EXPECT_FALSE(summarise(results, rhs).is_better());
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
        choice.config.n0 == 1 ? (is_decode(shape) ? 0.3 : 3) : choice.config.n0 / 2.0;
    return 1000 * layout / choice.config.m0;
  };
  run(pool);
  EXPECT_EQ(summarise(results, rhs).layout, "n0=2");
  for (const Case& each : table.cases()) EXPECT_EQ(each.time_of(3), 500);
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
