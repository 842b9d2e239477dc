#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "tuning/measure/clock.hpp"
#include "tuning/measure/reference.hpp"

namespace mlgo::tuning {

/// Starts one product on a testbed's operands, and need not wait for it. The argument counts up
/// from call to call; modulo `Workload::rhs_copies`, it is the copy of B to use.
using Call = std::function<void(std::size_t turn)>;

struct Check {
  std::optional<std::string> mismatch;
  double time_us = 0;  ///< Of the one call, with whatever a first call costs.
};

/// One pool of random operands that every workload is cut from, and the way that calls on it are
/// checked and timed. Subclasses say where the memory is.
class Testbed {
 public:
  explicit Testbed(DataType dtype) : dtype_(dtype) {}
  Testbed(const Testbed&) = delete;
  Testbed& operator=(const Testbed&) = delete;
  virtual ~Testbed() = default;

  DataType dtype() const { return dtype_; }

  /// Grows the pool to hold the workload. Calls made before must be made again.
  void reserve(const Workload& workload);

  /// Runs the call once, on the first copy of B.
  Check check(const Call& call, const Reference& reference);

  /// Microseconds a call, by the wall clock, for `calls` back to back to the end of the queue.
  double time(const Call& call, std::size_t calls);

  virtual void finish() = 0;

 protected:
  // Offsets and sizes count bytes; a lattice counts elements.
  virtual void allocate(Operand operand, std::size_t size) = 0;
  virtual void write(Operand operand, const Bytes& start) = 0;
  virtual void repeat_start(Operand operand, std::size_t size, std::size_t at) = 0;
  virtual void poison_result(const Lattice& lattice) = 0;
  virtual void read_result(const Lattice& lattice, Bytes& elements) = 0;
  virtual double now() const { return wall_seconds(); }

  std::size_t result_bytes(std::size_t elements) const {
    return elements * element_bytes(dtype_, Operand::C);
  }

 private:
  void grow(Operand operand, std::size_t size);

  DataType dtype_;
  std::array<std::size_t, 3> sizes_{};
  std::size_t turn_ = 0;
};

/// How many calls of `time_us` each it takes to last `batch_us`.
std::size_t calls_to_fill(double batch_us, double time_us);

}  // namespace mlgo::tuning
