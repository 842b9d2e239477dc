#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mlgo/block_weights.hpp"
#include "mlgo/device.hpp"
#include "mlgo/error.hpp"
#include "mlgo/explanation.hpp"
#include "mlgo/export.hpp"
#include "mlgo/packed_rhs.hpp"
#include "mlgo/plan.hpp"
#include "mlgo/problem.hpp"

namespace mlgo {

class Heuristics;

struct Options {
  std::string device;     ///< As for `find_device`. Unused with the caller's own context.
  std::string mlgo_file;  ///< Asked before the shipped trees. Empty means `MLGO_FILE`.

  /// Where compiled kernels are kept. Unset means `MLGO_CACHE_DIR`, else the XDG cache folder.
  /// Empty turns the cache off.
  std::optional<std::string> cache_dir;

  /// If false, `gemm` runs a slower kernel that is ready while the chosen one builds.
  bool wait_for_builds = true;

  /// If false, or if `MLGO_INLINE_PTX=0`, kernels keep to plain OpenCL C on NVIDIA too.
  bool inline_ptx = true;

  /// Receives warnings, and `MLGO_LOG` lines, on any thread. Unset means standard error.
  std::function<void(const std::string&)> log;

  /// Larger products take several launches, so that a GPU's watchdog sees none that is long. In
  /// millions of operations. 0 means `MLGO_MAX_LAUNCH_MFLOP`, else no bound.
  std::size_t max_launch_mflop = 0;
};

/// Multiplies matrices on one OpenCL device, with the kernels that its trees choose.
/// All members are thread-safe. Copies share one runtime.
class MLGO_API Runtime {
 public:
  /// Makes its own context.
  explicit Runtime(const Options& options = {});
  /// Works in the caller's context, which it retains.
  Runtime(cl_context context, cl_device_id device, const Options& options = {});

  const Device& device() const;
  cl_context context() const;
  /// An in-order queue, for callers that have none of their own.
  cl_command_queue queue() const;

  /// Replaces the user's trees, even while other threads multiply. If it throws, the trees that
  /// were in use stay in use.
  void load(const std::string& mlgo_file);
  void load(const Heuristics& heuristics, const std::string& name);

  /// C = A·B, for dense row-major F32 matrices.
  void gemm(cl_command_queue queue, std::size_t m, std::size_t n, std::size_t k, Buffer a, Buffer b,
            Buffer c) const;
  /// Any product. Plans are made on first use and remembered.
  void gemm(cl_command_queue queue, const Problem& problem, const Operands& operands,
            const Events& events = {}) const;

  /// A plan for an RHS that changes on every call. A `forced` choice bypasses the trees and never
  /// falls back: if it cannot run, this throws.
  Plan plan(const Problem& problem, const std::optional<Choice>& forced = {}) const;
  /// A plan for packed weights. It also serves other weights of the same size and layout.
  Plan plan(const Problem& problem, const PackedRhs& weights,
            const std::optional<Choice>& forced = {}) const;

  /// Packs the B of `problem`, whose m, A and C play no part. Runs that use the result wait for
  /// the packing, on whichever queue.
  PackedRhs pack(cl_command_queue queue, const Problem& problem, Buffer b,
                 const Events& events = {}, const std::optional<Choice>& forced = {}) const;

  /// Packs block-quantised weights from the host's memory, and waits until that is done. They go to
  /// a buffer of their own, or to `packed_bytes(weights)` of `into`, whose offset counts bytes.
  PackedRhs pack_blocks(cl_command_queue queue, const BlockWeights& weights, const void* data,
                        std::size_t bytes, Buffer into = {}) const;
  /// The weights that `pack_blocks` left at that place, or that were copied there from one.
  PackedRhs packed_blocks_at(const BlockWeights& weights, Buffer at) const;
  /// Gives back the very bytes that were packed, and waits until that is done.
  void unpack_blocks(cl_command_queue queue, const PackedRhs& weights, void* data,
                     std::size_t bytes) const;

  /// Writes `weights.saved_bytes()` to the host's memory, and waits until that is done.
  void save_packed(cl_command_queue queue, const PackedRhs& weights, void* data,
                   std::size_t bytes) const;
  /// Packs what any runtime saved, for this device and its trees, and waits until that is done.
  PackedRhs load_packed(cl_command_queue queue, const void* data, std::size_t bytes) const;

  /// What the trees choose for a dense row-major shape. Builds nothing.
  Explanation explain(const Shape& shape, DataType dtype = DataType::F32,
                      RhsUse rhs = RhsUse::Changing) const;

  /// Builds every kernel that the trees can choose, for the data types, order and
  /// transposes of `like`, and returns how many choices that was.
  std::size_t precompile(const Problem& like = {}) const;
  /// Builds just what the calls in a record or shapes file need, and returns how many calls that
  /// was. `dtype` is for rows that name none. If some cannot run, it builds for the rest and
  /// throws.
  std::size_t precompile_shapes(const std::string& file, DataType dtype = DataType::F32) const;

  // There is no move, which would leave an object that cannot be used.
  Runtime(const Runtime&) = default;
  Runtime& operator=(const Runtime&) = default;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace mlgo
