#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "gemm/run/converter.hpp"
#include "gemm/run/job.hpp"
#include "gemm/run/packer.hpp"
#include "gemm/run/persistent.hpp"
#include "gemm/run/realigner.hpp"
#include "gemm/vocabulary.hpp"
#include "kernels/block/last_resort.hpp"
#include "mlgo/explanation.hpp"
#include "mlgo/plan.hpp"

namespace mlgo::detail {

/// The launches of one job under one choice: pack or realign A and B, multiply, combine.
class Executor {
 public:
  enum class Strides : bool { BuiltIn, AtLaunch };

  /// `choice` must have passed `why_unsupported`. Throws if it cannot be built, or not for this
  /// job.
  Executor(std::shared_ptr<gemm::Engine> engine, const gemm::Job& job, const Choice& choice,
           opencl::Wait wait, Strides strides = Strides::BuiltIn);

  static Executor& of(const Plan& plan) { return *plan.executor_; }

  /// Thread-safe.
  void run(cl_command_queue queue, const Operands& operands, const Events& events);

  const gemm::Job& job() const { return job_; }
  std::size_t workspace_bytes() const { return workspace_bytes_; }

  bool packs_rhs() const { return repack_b_.has_value(); }
  bool splits_k() const { return combine_.has_value(); }
  /// The multiplying kernel's program and work-group, as fitted to the device.
  const opencl::ProgramSource& program() const { return program_; }
  const kernels::Lws& lws() const { return lws_; }

  /// The multiplying launch of the last run, with its arguments. Null before there was one.
  const gemm::Step* last_product() const { return last_product_; }
  /// Every launch that a run may make.
  std::vector<const gemm::Step*> steps() const;

  // The planner sets these before anyone else sees the executor.
  Explanation explanation;
  std::function<void()> count_run;  ///< For `MLGO_RECORD`.

 private:
  /// An operand that each run packs into its workspace, or into an image.
  struct Repack {
    gemm::Packer packer;
    std::uint64_t offset;
  };

  /// An operand that each run copies to aligned lines in its workspace.
  struct Realignment {
    gemm::Realigner realigner;
    std::uint64_t offset;
  };

  /// An A that each run converts in its workspace.
  struct Conversion {
    gemm::Converter converter;
    std::uint64_t offset;
  };

  gemm::View prepare(std::optional<Repack>& repack, const gemm::View& from,
                     const kernels::PackFormat& format, const Choice& choice, bool is_rhs,
                     opencl::Wait wait);
  /// Makes `multiply_`, for a single work-group.
  kernels::Tiling build_product(const Choice& choice, const gemm::View& a, const gemm::View& b,
                                std::uint32_t m, opencl::Wait wait);
  gemm::View prepare_rhs(const Choice& choice, opencl::Wait wait);
  gemm::View standby_rhs();
  gemm::View view_of_weights(const kernels::PackFormat& format,
                             std::optional<std::uint32_t> block_width) const;
  void consider_realigning(const Choice& choice, const kernels::Tiling& tiling, const gemm::View& a,
                           const gemm::View& b, bool may_map, opencl::Wait wait);
  void consider_mapping(const Choice& choice, const kernels::Tiling& tiling, const gemm::View& a,
                        const gemm::View& b, opencl::Wait wait);
  void reserve_partial_sums();
  /// Whether `mapped_` takes a call on these operands, as the caller gave them.
  bool can_map(const kernels::abi::Arguments& arguments, const gemm::Binding& a,
               const gemm::Binding& b) const;
  /// Returns where they start in the workspace, in bytes.
  std::uint64_t reserve(std::uint64_t bytes);

  const PackedWeights* weights_in(const Operands& operands) const;
  Executor& scaler();

  const std::shared_ptr<gemm::Engine> engine_;
  const gemm::Job job_;
  bool reads_plain_copy_ = false;
  std::uint64_t workspace_bytes_ = 0;
  kernels::abi::Arguments arguments_{};
  opencl::ProgramSource program_;
  kernels::Lws lws_{};

  std::mutex mutex_;  ///< Held from setting a kernel's arguments until it is enqueued.
  std::optional<Conversion> convert_a_;
  std::optional<Repack> repack_a_;
  std::optional<Repack> repack_b_;
  std::optional<Realignment> realign_a_;
  std::optional<Realignment> realign_b_;
  std::optional<gemm::Step> multiply_;
  std::optional<gemm::MappedForm>
      mapped_;  ///< In place of `multiply_`, for the calls that it takes.
  std::optional<gemm::Step> combine_;
  const gemm::Step* last_product_ = nullptr;
  std::unique_ptr<Executor> scaler_;
};

}  // namespace mlgo::detail

namespace mlgo::gemm {

inline detail::Executor::Strides strides_for(const Choice& choice) {
  using Strides = detail::Executor::Strides;
  return choice == kernels::kStandbyChoice ? Strides::AtLaunch : Strides::BuiltIn;
}

}  // namespace mlgo::gemm
