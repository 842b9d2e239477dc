#pragma once

#include <map>
#include <string>
#include <vector>

#include "mlgo/device.hpp"
#include "mlgo/launch.hpp"
#include "tuning/measure/workload.hpp"

namespace mlgo::cli {

/// What `mlgo bench` measured, and how it is printed.
struct BenchReport {
  struct Ours {
    Choice choice;
    RhsUse rhs = RhsUse::Changing;
    double us = 0;
  };
  struct Row {
    tuning::Workload workload;
    std::vector<Ours> ours;  ///< One for each of its uses. The first is the headline.
    std::map<std::string, double> peer_us;  ///< Without a peer that failed here.
  };
  struct Peer {
    std::string name;
    std::string version;
  };

  std::string heading() const;
  std::string line(const Row& row) const;
  std::string summary() const;
  std::string json() const;

  Device device;
  std::vector<RhsUse> uses;  ///< That any row has.
  bool has_several_types = false;
  std::vector<Peer> peers;
  double copy_bytes_a_second = 0;
  std::vector<Row> rows;
  std::vector<std::string> declined;  ///< Left out of that peer's figures.
  std::vector<std::string> failures;
};

}  // namespace mlgo::cli
