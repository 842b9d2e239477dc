#include "verbs/bench_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "cli/json.hpp"
#include "shapes/shape.hpp"

namespace mlgo::cli {
namespace {

using Row = BenchReport::Row;
using shapes::class_of;

constexpr std::size_t kWorstShown = 5;
/// Above this, a peer's time is its kernel's and not its launch's.
constexpr double kHeavyMicroseconds = 20;

std::vector<std::string_view> groups() {
  std::vector<std::string_view> names{"all"};
  names.insert(names.end(), shapes::kShapeClasses.begin(), shapes::kShapeClasses.end());
  names.emplace_back("heavy");
  return names;
}

double gflops_of(const Row& row) {
  return shapes::flops(row.workload.shape) / row.ours.front().us / 1e3;
}

/// The least that must pass through memory, over the time.
double bytes_a_second(const Row& row) {
  tuning::Workload once = row.workload;
  once.rhs_copies = 1;
  using tuning::Operand;
  const std::size_t bytes =
      once.bytes(Operand::A) + once.bytes(Operand::B) + once.bytes(Operand::C);
  return static_cast<double>(bytes) / row.ours.front().us * 1e6;
}

std::size_t width_of(const BenchReport::Peer& peer) {
  return std::max<std::size_t>(11, peer.name.size() + 2);
}

bool has_transposed_b(const Row& row) { return row.workload.transpose_b; }

struct Speedup {
  double ratio;
  Shape shape;
};

/// The peer's time over ours, for the group's shapes, the worst first.
std::vector<Speedup> speedups(const std::vector<Row>& rows, const std::string& peer,
                              std::string_view group, std::size_t use = 0) {
  std::vector<Speedup> found;
  for (const Row& row : rows) {
    const auto timed = row.peer_us.find(peer);
    if (timed == row.peer_us.end()) continue;
    if (group == "all" || group == class_of(row.workload.shape) ||
        (group == "heavy" && timed->second > kHeavyMicroseconds)) {
      found.push_back(
          {timed->second / (use == 0 ? row.ours.front() : row.ours.back()).us, row.workload.shape});
    }
  }
  std::sort(found.begin(), found.end(),
            [](const Speedup& left, const Speedup& right) { return left.ratio < right.ratio; });
  return found;
}

double geomean(const std::vector<Speedup>& speedups) {
  double sum = 0;
  for (const Speedup& speedup : speedups) sum += std::log(speedup.ratio);
  return std::exp(sum / static_cast<double>(speedups.size()));
}

std::vector<Speedup> worst_of(const std::vector<Row>& rows, const std::string& peer) {
  std::vector<Speedup> worst = speedups(rows, peer, "all");
  worst.resize(std::min(worst.size(), kWorstShown));
  return worst;
}

Json row_fields(const Row& row) {
  Json json = fields_of(row.workload.shape);
  json["dtype"] = to_string(row.workload.dtype);
  json["rhs"] = to_string(row.ours.front().rhs);
  json["transpose_b"] = row.workload.transpose_b;
  json["class"] = class_of(row.workload.shape);
  json["us"]["mlgo"] = row.ours.front().us;
  for (const auto& [peer, us] : row.peer_us) json["us"][peer] = us;
  json["gflops"] = gflops_of(row);
  json["gb_per_s"] = bytes_a_second(row) / 1e9;
  json["rhs_copies"] = row.workload.rhs_copies;
  json.update(fields_of(row.ours.front().choice));
  if (row.ours.size() > 1) {
    json["packed"] = {{"us", row.ours.back().us}};
    json["packed"].update(fields_of(row.ours.back().choice));
  }
  return json;
}

}  // namespace

std::string BenchReport::heading() const {
  std::string text =
      fmt::format("Device: {} ({}), driver {}\nCopy bandwidth: {:.1f} GB/s, read and written\n",
                  device.name, device.ip, device.driver, copy_bytes_a_second / 1e9);
  for (const Peer& peer : peers) text += fmt::format("{}: {}\n", peer.name, peer.version);
  text += fmt::format("Microseconds a call. The mlgo column is for a {} RHS.\n\n{:<22}{:<8}{:>10}",
                      to_string(uses.front()), "shape", "class", "mlgo");
  if (uses.size() > 1) text += fmt::format("{:>10}", "packed");
  for (const Peer& peer : peers) {
    text += fmt::format("{:>{}}{:>7}", peer.name, width_of(peer), "gain");
  }
  return text + fmt::format("{:>10}{:>8}\n", "GFLOP/s", "GB/s");
}

std::string BenchReport::line(const Row& row) const {
  std::string text =
      fmt::format("{:<22}{:<8}", shapes::name_of(row.workload.shape), class_of(row.workload.shape));
  for (const Ours& ours : row.ours) text += fmt::format("{:>10.1f}", ours.us);
  if (row.ours.size() < uses.size()) text += fmt::format("{:>10}", "-");
  for (const Peer& peer : peers) {
    const auto timed = row.peer_us.find(peer.name);
    text += timed == row.peer_us.end()
                ? fmt::format("{:>{}}{:>7}", "-", width_of(peer), "")
                : fmt::format("{:>{}.1f}{:>7.2f}", timed->second, width_of(peer),
                              timed->second / row.ours.front().us);
  }
  text += fmt::format("{:>10.1f}{:>8.1f}", gflops_of(row), bytes_a_second(row) / 1e9);
  if (has_several_types) text += "  " + types::name_of(row.workload.dtype);
  if (row.ours.front().rhs != uses.front()) text += "  " + to_string(row.ours.front().rhs);
  return text + '\n';
}

std::string BenchReport::summary() const {
  std::string text;
  for (const Peer& peer : peers) {
    text += fmt::format("\n{}'s time over ours\n{:<8}{:>7}{:>9}{}{:>8}\n", peer.name, "class",
                        "shapes", "geomean", uses.size() > 1 ? "   packed" : "", "worst");
    for (const std::string_view group : groups()) {
      const std::vector<Speedup> found = speedups(rows, peer.name, group);
      if (found.empty()) continue;
      text += fmt::format("{:<8}{:>7}", group, found.size());
      for (std::size_t use = 0; use < uses.size(); ++use) {
        text += fmt::format("{:>9.2f}", geomean(speedups(rows, peer.name, group, use)));
      }
      text += fmt::format("{:>8.2f}\n", found.front().ratio);
    }
    std::vector<std::string> worst;
    for (const auto& [ratio, shape] : worst_of(rows, peer.name)) {
      worst.push_back(fmt::format("{} {:.2f}", shapes::name_of(shape), ratio));
    }
    text += "Worst: " + join(worst) + '\n';
  }
  for (const std::string& line : declined) text += line + '\n';
  return text;
}

std::string BenchReport::json() const {
  Json report = {
      {"device", device.name},
      {"ip", device.ip},
      {"driver", device.driver},
      {"dtype", rows.empty() || has_several_types ? "" : to_string(rows.front().workload.dtype)},
      {"rhs", to_string(uses.front())},
      {"transpose_b", !rows.empty() && std::all_of(rows.begin(), rows.end(), has_transposed_b)},
      {"copy_gb_per_s", copy_bytes_a_second / 1e9},
      {"peers", Json::object()},
      {"rows", Json::array()},
      {"speedup", Json::object()},
      {"declined", declined},
      {"failures", failures}};
  for (const Row& row : rows) report["rows"].push_back(row_fields(row));
  for (const Peer& peer : peers) {
    report["peers"][peer.name] = peer.version;
    for (const std::string_view group : groups()) {
      const std::vector<Speedup> found = speedups(rows, peer.name, group);
      if (found.empty()) continue;
      Json entry = {
          {"shapes", found.size()}, {"geomean", geomean(found)}, {"worst", found.front().ratio}};
      if (uses.size() > 1) entry["packed"] = geomean(speedups(rows, peer.name, group, 1));
      if (group == "all") report["speedup"][peer.name] = entry["geomean"];
      report["classes"][peer.name][std::string(group)] = entry;
    }
    for (const auto& [ratio, shape] : worst_of(rows, peer.name)) {
      Json entry = fields_of(shape);
      entry["speedup"] = ratio;
      report["worst"][peer.name].push_back(entry);
    }
  }
  return text_of(report) + '\n';
}

}  // namespace mlgo::cli
