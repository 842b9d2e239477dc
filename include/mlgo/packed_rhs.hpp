#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "mlgo/export.hpp"
#include "mlgo/query.hpp"

namespace mlgo {

namespace detail {
struct PackedWeights;
}

/// Weights packed once by `Runtime::pack` or `pack_blocks`, which then serve every M. It holds its
/// device memory, so the original may be freed. Copies share that memory.
class MLGO_API PackedRhs {
 public:
  DataType dtype() const;    ///< That they were packed for. Blocks: with F32 activations.
  ElementType type() const;  ///< Their own. They serve any type of A that goes with it.
  std::size_t k() const;
  std::size_t n() const;
  std::size_t batch() const;        ///< 1 for weights that any batch shares.
  std::size_t bytes() const;        ///< Device memory held.
  std::string layout() const;       ///< A name to show to people, such as `panels32`.
  std::size_t saved_bytes() const;  ///< What `Runtime::save_packed` writes.

  // There is no move, which would leave an object that cannot be used.
  PackedRhs(const PackedRhs&) = default;
  PackedRhs& operator=(const PackedRhs&) = default;

 private:
  friend struct detail::PackedWeights;
  explicit PackedRhs(std::shared_ptr<const detail::PackedWeights> weights);

  std::shared_ptr<const detail::PackedWeights> weights_;
};

}  // namespace mlgo
