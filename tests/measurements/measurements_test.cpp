#include <gmock/gmock.h>

#include <csignal>

#include "error_of.hpp"
#include "measurements/combine.hpp"
#include "measurements/format.hpp"
#include "measurements/journal.hpp"
#include "mlgo/error.hpp"
#include "resource_caps.hpp"
#include "scratch_folder.hpp"
#include "shapes/shape.hpp"

namespace mlgo::measurements {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const Run kRun{"Example GPU", "g76", "bifrost", true, "r32", "rapid"};

Row row_of(std::uint32_t m0, double time_us, Status status = Status::Ok) {
  Row row;
  row.shape = {8, 8, 8};
  row.choice.config.m0 = m0;
  row.source = "a1";
  row.time_us = time_us;
  row.status = status;
  return row;
}

std::string with(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(MeasurementsFormat, Version1StaysReadable) {
  const File file = load(SAMPLES "/version1.jsonl");
  ASSERT_EQ(file.sections.size(), 1U);
  const auto& [run, rows] = file.sections[0];
  EXPECT_TRUE(same_device(run, kRun));
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_EQ(rows[0].shape.b, 12U);
  EXPECT_EQ(rows[0].count, 3U);
  EXPECT_EQ(rows[0].choice.config.n0, 8U);
  EXPECT_EQ(rows[0].time_us, 36.9);
  EXPECT_EQ(rows[1].rhs, RhsUse::Constant);
  EXPECT_EQ(rows[1].choice.launch.split_k, 4U);
  EXPECT_TRUE(rows[1].rough);
  EXPECT_EQ(rows[2].status, Status::Hung);

  std::string written = to_line(run);
  for (const Row& row : rows) written += to_line(row);
  EXPECT_EQ(written, with(read_bytes(SAMPLES "/version1.jsonl"), "\"version\":1", "\"version\":3"));
}

TEST(MeasurementsFormat, PosesStayApartAndAShapeKeepsItsLastTransposes) {
  Row transposed = row_of(2, 30);
  transposed.transposed = {false, true};
  measurements::Run posed = kRun;
  posed.pose = "ip=g76";
  const Combined combined =
      combine({parse(to_line(kRun) + to_line(row_of(1, 10)) + to_line(transposed) + to_line(posed) +
                         to_line(row_of(1, 20)),
                     "r.jsonl")});
  ASSERT_EQ(combined.devices.size(), 2U);
  EXPECT_EQ(combined.devices[1].run.pose, "ip=g76");
  ASSERT_EQ(combined.devices[0].timings.size(), 1U);
  EXPECT_EQ(combined.devices[0].timings[0].transposed, transposed.transposed);
  EXPECT_EQ(combined.warnings.size(), 1U);
}

TEST(MeasurementsFormat, NamesTheCauseAndTheLine) {
  const std::string head = to_line(kRun);
  const std::string row = to_line(row_of(1, 5));
  const std::pair<std::string, std::string> cases[] = {
      {row, "(Ln: 1, Col: 1): expected a first line"},
      {"m,n,k", "expected a whole JSON object"},
      {head + "{\"m\":\n" + row, "(Ln: 2, Col: 5): expected a whole JSON object"},
      {head + "{\"m\":NaN}\n" + row, "(Ln: 2, Col: 6): expected a whole JSON object"},
      {head + with(row, "\"m\":8", "\"m\":8.5"), "a whole number for \"m\", saw '8.5'"},
      {head + with(row, "\"m\":8", "\"m\":[8]"), "for \"m\", saw an array"},
      {head + with(row, "\"m\":8", "\"m\":null"), "for \"m\", which is missing"},
      {head + with(row, "true", "2"), "true or false for \"portable\""},
      {with(head, "\"version\":3", "\"version\":4"), "newer than this mlgo reads"},
      {head + with(row, "\"m\":8", "\"m\":-8"), "a whole number for \"m\""},
      {head + with(row, "\n", std::string(9, '\0')) + row + row,
       "(Ln: 2, Col: " + std::to_string(row.size()) + "): expected a whole"},
      {head + "{\"a\":" + std::string(30'000, '[') + std::string(30'000, ']') + ",\"b\":1}\n",
       "expected text for \"dtype\""},
      {head + with(row, "f32", "f32_q4_0"), "packed once"},
      {head + with(row, "5.0", "0"), "for \"time_us\""},
      {head + with(row, "\"ok\"", "\"fine\""), "unknown status 'fine'"},
  };
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { parse(entry.first, "r"); }, ThrowsMessage<Error>(HasSubstr(entry.second)));
  }
}

TEST(MeasurementsFormat, ReadsTheSameAfterADataFrame) {
  const File file =
      parse(R"({"format":"mlgo-measurements","version":2.0,"device":"Example GPU","ip":"g76",)"
            R"("type":"gpu","m":null})"
            "\n"
            R"({"format":null,"dtype":"f32","m":8.0,"n":9.0,"k":10.0,"b":null,"rhs":"constant",)"
            R"("config":"Native:{m0: 4, n0: 4, k0: 4, }","portable":0.0,"status":"ok","time_us":5,)"
            R"("rough":1.0,"drift":null,"reason":null})",
            "r");
  const Row& row = file.sections.at(0).rows.at(0);
  EXPECT_EQ(shapes::name_of(row.shape), "8x9x10");
  EXPECT_FALSE(row.portable);
  EXPECT_TRUE(row.rough);
  EXPECT_EQ(row.drift, 1);
}

TEST(MeasurementsFormat, AFileCutAtAnyByteCanHaveAnotherJoinedToIt) {
  const std::string first = to_line(kRun) + to_line(row_of(1, 5));
  const std::string second = to_line(kRun) + to_line(row_of(2, 6));
  for (std::size_t size = 1; size <= first.size(); ++size) {
    const File file = parse(first.substr(0, size) + second, "r");
    const bool is_whole_line = first[size - 1] == '\n' || first[size] == '\n';
    EXPECT_EQ(file.warnings.size(), is_whole_line ? 0U : 1U) << size;
    EXPECT_EQ(combine({file}).devices.at(0).timings.size(), size + 1 >= first.size() ? 2U : 1U);
  }
}

TEST(Journal, ResumesAfterALineCutAtAnyByte) {
  const testing::ScratchFolder folder;
  const std::string head = to_line(kRun);
  const std::string whole = head + to_line(row_of(1, 5));
  for (std::size_t size = 0; size <= whole.size(); size += size < 30 ? 1 : 7) {
    const std::string path = folder.write("r.jsonl", whole.substr(0, size));
    Journal(path, kRun).append({row_of(2, 6)});
    const File file = load(path);
    EXPECT_THAT(file.warnings, ElementsAre());
    EXPECT_EQ(combine({file}).devices.at(0).timings.size(), size + 1 >= whole.size() ? 2U : 1U);
  }
}

TEST(Journal, AFullDiskKeepsEveryFinishedRow) {
  const testing::ScratchFolder folder;
  Journal journal(folder.path("r.jsonl"), kRun);
  journal.append({row_of(1, 5)});
  const std::string before = folder.read("r.jsonl");

  std::signal(SIGXFSZ, SIG_IGN);
  const std::string message = testing::error_of([&] {
    const testing::ResourceCap full(RLIMIT_FSIZE, before.size() + 20);
    journal.append({row_of(2, 6)});
  });

  EXPECT_THAT(message, HasSubstr("the same command resumes"));
  EXPECT_EQ(folder.read("r.jsonl"), before);
}

TEST(Journal, LeavesNoEmptyFileAndNeverTouchesAnotherKind) {
  const testing::ScratchFolder folder;
  { const Journal unused(folder.path("r.jsonl"), kRun); }
  EXPECT_FALSE(std::filesystem::exists(folder.path("r.jsonl")));
  EXPECT_THROW(Journal(folder.write("s.csv", "1,2,3"), kRun), Error);
  EXPECT_EQ(folder.read("s.csv"), "1,2,3");
}

TEST(Journal, RefusesASecondWriter) {
  const testing::ScratchFolder folder;
  const Journal first(folder.path("r.jsonl"), kRun);
  EXPECT_THAT([&] { const Journal second(folder.path("r.jsonl"), kRun); },
              ThrowsMessage<Error>(HasSubstr("another process")));
}

TEST(Combine, TakesTheMedianOfCarefulRepeats) {
  Row rough = row_of(1, 99);
  rough.rough = true;
  const Combined all = combine({{{{kRun, {rough, row_of(1, 7), row_of(1, 5), row_of(1, 6)}}}}});
  ASSERT_EQ(all.devices.at(0).timings.size(), 1U);
  EXPECT_EQ(all.devices[0].timings[0].time_us, 6);
  EXPECT_FALSE(all.devices[0].timings[0].rough);
}

TEST(Combine, ACandidateThatEverFailedIsNeverChosen) {
  for (const Status status : {Status::Wrong, Status::Crashed, Status::Hung, Status::Unbuildable}) {
    const std::vector<Row> rows = {row_of(1, 1), row_of(1, 0, status), row_of(2, 9),
                                   row_of(2, 0, Status::Refused)};
    const DeviceResults results = combine({{{{kRun, rows}}}}).devices.at(0);
    ASSERT_EQ(results.timings.size(), 1U);
    EXPECT_EQ(results.timings[0].choice.config.m0, 2U);
    EXPECT_EQ(results.failures.size(), 2U);
  }
}

TEST(Combine, NeverMixesDriversOrKernelSources) {
  auto other_driver = kRun;
  other_driver.driver = "r40";
  Row newer = row_of(1, 9);
  newer.source = "b2";
  const Combined all =
      combine({{{{kRun, {row_of(1, 5)}}, {other_driver, {row_of(1, 3)}}, {kRun, {newer}}}}});
  ASSERT_EQ(all.devices.size(), 2U);
  EXPECT_EQ(all.devices[0].timings.at(0).time_us, 9);
  EXPECT_EQ(all.devices[1].timings.at(0).time_us, 3);
  EXPECT_THAT(all.warnings, ElementsAre(HasSubstr("other kernel sources")));
}

TEST(Combine, KeepsOlderTimesForAUseThatWasNotMeasuredAgain) {
  Row changing = row_of(1, 5);
  changing.rhs = RhsUse::Changing;
  Row constant = row_of(1, 9);
  constant.rhs = RhsUse::Constant;
  constant.source = "b2";
  const Combined all = combine({{{{kRun, {changing}}, {kRun, {constant}}}}});
  EXPECT_EQ(all.devices.at(0).timings.size(), 2U);
  EXPECT_TRUE(all.warnings.empty());

  Row wrong = constant;
  wrong.status = Status::Wrong;
  for (const std::vector<Row>& rows :
       {std::vector{constant, wrong, changing}, std::vector{changing, constant, wrong}}) {
    EXPECT_TRUE(combine({{{{kRun, rows}}}}).devices.at(0).timings.empty());
  }
}

}  // namespace
}  // namespace mlgo::measurements
