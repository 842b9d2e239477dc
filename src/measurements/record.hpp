#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mlgo/launch.hpp"
#include "mlgo/query.hpp"

namespace mlgo::measurements {

/// Where and how the rows after it were measured.
struct Run {
  std::string device;
  std::string ip;
  std::string family;
  bool is_gpu = false;
  std::string driver;
  std::string mode;
  std::string pose{};  ///< `MLGO_POSE`, if the device posed as another.
};

/// What tells devices apart. It refers to the run's own text.
using DeviceKey = std::array<std::string_view, 4>;
inline DeviceKey device_of(const Run& run) { return {run.device, run.ip, run.driver, run.pose}; }

inline bool same_device(const Run& left, const Run& right) {
  return device_of(left) == device_of(right);
}

enum class Status : std::uint8_t {
  Ok,
  Refused,  ///< This shape passes a limit of the candidate's. Other shapes may be fine.
  Wrong,
  Crashed,
  Hung,
  Unbuildable,
};

/// Whether one such outcome, on any shape, rules a candidate out for the whole device.
inline bool disqualifies(Status status) {
  return status != Status::Ok && status != Status::Refused;
}

/// One candidate on one shape.
struct Row {
  DataType dtype = DataType::F32;
  Shape shape;
  std::uint64_t count = 1;  ///< How often the user's program runs the shape.
  RhsUse rhs = RhsUse::Changing;
  std::array<bool, 2> transposed{};  ///< A and B.
  Choice choice;

  std::string layout;  ///< Choices with equal layouts can share one packed RHS.
  bool portable = true;
  std::uint64_t local_bytes = 0;
  std::uint64_t work_group = 1;
  std::string source;  ///< A hash of the kernel sources.

  Status status = Status::Ok;
  double time_us = 0;  ///< Above zero if the status is Ok.
  bool rough = false;  ///< So far behind the shape's best that it was run only once.
  double drift = 1;    ///< The device's slowdown at the time, already divided out of `time_us`.
  std::string reason;  ///< Why the status is not Ok.
};

struct Section {
  Run run;
  std::vector<Row> rows;
};

/// A measurements file as it was written.
struct File {
  std::vector<Section> sections;
  std::vector<std::string> warnings;
  bool ends_in_half_a_line = false;
};

}  // namespace mlgo::measurements
