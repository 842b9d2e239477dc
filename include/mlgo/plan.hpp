#pragma once

#include <cstddef>
#include <memory>

#include "mlgo/explanation.hpp"
#include "mlgo/export.hpp"
#include "mlgo/problem.hpp"

namespace mlgo {

namespace detail {
class Executor;
}

/// A problem with its kernels chosen and built, to run many times. Any thread may run it on any
/// queue of its runtime's context and device. It may outlive the runtime, and a reload leaves it
/// as it is.
class MLGO_API Plan {
 public:
  /// Enqueues the product and returns without waiting.
  void run(cl_command_queue queue, const Operands& operands, const Events& events = {}) const;

  const Explanation& explanation() const;

  /// Scratch memory that a run needs. The runtime supplies it unless `Operands::workspace` does.
  std::size_t workspace_bytes() const;

  // There is no move, which would leave an object that cannot be used.
  Plan(const Plan&) = default;
  Plan& operator=(const Plan&) = default;

 private:
  friend class Runtime;
  friend class detail::Executor;
  explicit Plan(std::shared_ptr<detail::Executor> executor);

  std::shared_ptr<detail::Executor> executor_;
};

}  // namespace mlgo
