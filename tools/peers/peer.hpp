#pragma once

#include <memory>
#include <string>

#include "tuning/opencl_testbed.hpp"

namespace mlgo::peers {

/// Another GEMM library, with its best call for each workload.
class Peer {
 public:
  virtual ~Peer() = default;

  virtual std::string version() const = 0;
  /// Where its operands are. Every testbed holds the same values.
  virtual tuning::Testbed& testbed() = 0;
  /// The testbed must already hold the workload.
  virtual tuning::Call call(const tuning::Workload& workload) = 0;
  /// Returns when it has stopped using the device.
  virtual void settle() {}
};

// These run on the device of `ours`, or throw an Error that says what is missing.
std::unique_ptr<Peer> make_clblast(tuning::OpenClTestbed& ours);
std::unique_ptr<Peer> make_cublas(tuning::OpenClTestbed& ours);
std::unique_ptr<Peer> make_openblas(tuning::OpenClTestbed& ours);

}  // namespace mlgo::peers
