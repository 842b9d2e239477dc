#pragma once

#include <memory>
#include <string>

#include "mlgo/error.hpp"
#include "tuning/measure/opencl_testbed.hpp"
#include "types/types.hpp"

namespace mlgo::peers {

/// A peer's call throws this for a shape that the library does not accept.
struct Declined : std::exception {};

/// Making a peer throws this for a data type that the library is not timed in.
struct WrongType : Error {
  using Error::Error;
};

/// Another GEMM library, with its best call for each workload.
class Peer {
 public:
  virtual ~Peer() = default;

  virtual std::string version() const = 0;
  /// Where its operands are. Every testbed holds the same values.
  virtual tuning::Testbed& testbed() = 0;
  /// The form of a workload that it takes, or does best with.
  virtual tuning::Workload adapt(tuning::Workload workload) const { return workload; }
  /// The testbed must already hold the workload.
  virtual tuning::Call call(const tuning::Workload& workload) = 0;
  /// How many times the latest `call` repeats its product.
  virtual std::size_t products_a_call() const { return 1; }
  /// Returns when it has stopped using the device.
  virtual void settle() {}
};

// These run on the device of `ours`, or throw an Error that says what is missing.
// `rhs` is the use that the headline times.
std::unique_ptr<Peer> make_clblast(tuning::OpenClTestbed& ours, RhsUse rhs);
std::unique_ptr<Peer> make_cublas(tuning::OpenClTestbed& ours, RhsUse rhs);
std::unique_ptr<Peer> make_cublaslt(tuning::OpenClTestbed& ours, RhsUse rhs);
std::unique_ptr<Peer> make_cublaslt_graph(tuning::OpenClTestbed& ours, RhsUse rhs);
std::unique_ptr<Peer> make_openblas(tuning::OpenClTestbed& ours, RhsUse rhs);
// mlgo itself, to show what a data type or a transpose is worth in one run.
std::unique_ptr<Peer> make_own(tuning::OpenClTestbed& ours, DataType dtype, RhsUse rhs);
std::unique_ptr<Peer> make_own_untransposed(tuning::OpenClTestbed& ours, RhsUse rhs);

inline void require_f32(const tuning::Testbed& ours, const std::string& peer) {
  if (ours.dtype() == DataType::F32 || ours.dtype() == types::emulated_f32()) return;
  throw WrongType(ErrorCode::Unsupported, peer + " is timed in F32 only; for " +
                                              to_string(ours.dtype()) +
                                              ", try --against cublas or --against f32");
}

}  // namespace mlgo::peers
