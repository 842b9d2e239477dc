#pragma once

#include <string>
#include <vector>

#include "measurements/record.hpp"

namespace mlgo::measurements {

/// All that is known of one device under one driver.
struct DeviceResults {
  Run run;
  std::vector<Row> timings;   ///< Usable: one for each data type, shape, RHS use and choice.
  std::vector<Row> failures;  ///< Every row whose status is not Ok.
};

struct Combined {
  std::vector<DeviceResults> devices;  ///< In order of first appearance.
  std::vector<std::string> warnings;   ///< The files' own, and what was left out here.
};

/// Merges files, which are taken to be in order of age.
///  - Devices, drivers and poses stay apart.
///  - A choice keeps only the rows of its last kernel source.
///  - A shape keeps only the times of its last transposes, which trees cannot tell apart.
///  - A choice that was ever wrong, crashed, hung or unbuildable has no timings, for either use.
///  - Repeats give their median. Rough times count only where there is no other.
///  - A shape has the highest count that any of its rows has.
Combined combine(const std::vector<File>& files);

/// Of two middles, the lower: noise only ever adds time.
double median(std::vector<double> times);

}  // namespace mlgo::measurements
