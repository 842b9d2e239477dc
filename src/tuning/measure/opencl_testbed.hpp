#pragma once

#include <array>
#include <optional>
#include <vector>

#include "mlgo/runtime.hpp"
#include "opencl/cl.hpp"
#include "tuning/measure/testbed.hpp"

namespace mlgo::tuning {

/// A testbed in a runtime's context, on its queue.
class OpenClTestbed : public Testbed {
 public:
  OpenClTestbed(const Runtime& runtime, DataType dtype)
      : Testbed(dtype), runtime_(runtime), context_(runtime.context(), true) {}

  const Runtime& runtime() const { return runtime_; }
  const cl::Context& context() const { return context_; }
  cl_mem buffer(Operand operand) const { return buffers_[static_cast<std::size_t>(operand)](); }

  /// Packs every copy of B, and waits for that.
  std::vector<PackedRhs> pack(const Workload& workload, const std::optional<Choice>& forced = {});

  struct Product {
    Call call;
    Explanation explanation;
  };
  /// Plans the product on `weights` if there are any, else on B as it lies.
  Product plan(const Workload& workload, const std::vector<PackedRhs>& weights,
               const std::optional<Choice>& forced) const;
  /// Packs first if the RHS is constant.
  Product plan(const Workload& workload, RhsUse rhs, const std::optional<Choice>& forced = {}) {
    return plan(workload, pack_if_constant(workload, rhs, forced), forced);
  }

  /// The same through `Runtime::gemm`, as a program calls it. Only a plan can force a choice.
  Product public_call(const Workload& workload, RhsUse rhs,
                      const std::optional<Choice>& forced = {});

  /// Copies between two buffers, and returns bytes read and written a second.
  double copy_bandwidth();

  void finish() override;

 private:
  std::vector<PackedRhs> pack_if_constant(const Workload& workload, RhsUse rhs,
                                          const std::optional<Choice>& forced) {
    return rhs == RhsUse::Constant ? pack(workload, forced) : std::vector<PackedRhs>();
  }

  /// A call that gives `run` the operands, with the copy of B whose turn it is.
  template <typename Run>
  Call rotating(const Workload& workload, const std::vector<PackedRhs>& weights, Run run) const;

  void allocate(Operand operand, std::size_t size) override;
  void write(Operand operand, const Bytes& start) override;
  void repeat_start(Operand operand, std::size_t size, std::size_t at) override;
  void poison_result(const Lattice& lattice) override;
  void read_result(const Lattice& lattice, Bytes& elements) override;

  void copy(cl_mem from, cl_mem to, std::size_t at, std::size_t size) const;
  void fill(cl_mem memory, std::size_t at, std::size_t size) const;
  /// Moves the lattice's elements into `samples_`, and leaves poison in their places.
  void take_samples(const Lattice& lattice);

  Runtime runtime_;
  cl::Context context_;
  std::array<cl::Buffer, 3> buffers_;
  cl::Kernel sampler_;
  cl::Buffer blocks_;  ///< Holds the block-quantised weights of the latest `pack`.
  cl::Buffer samples_;
  std::size_t samples_size_ = 0;
};

}  // namespace mlgo::tuning
