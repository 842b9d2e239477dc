#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "mlgo/runtime.hpp"
#include "opencl/cl.hpp"
#include "tuning/measure/workload.hpp"
#include "types/stored_blocks.hpp"

namespace mlgo::tuning {

/// The B of a workload with block-quantised weights. A few panels of columns are random, and the
/// device repeats them, so that the host need neither make nor send a large matrix.
class BlockOperand {
 public:
  explicit BlockOperand(const Workload& workload);

  /// One column's weights, which are the same in each matrix of the batch.
  const std::vector<float>& column(std::size_t index);

  /// Every copy, in `memory`, which is replaced if it is null or too small.
  std::vector<PackedRhs> pack(const Runtime& runtime, cl::Buffer& memory) const;

 private:
  types::StoredBlocks first_rows(std::size_t count) const;

  Workload workload_;
  const types::Element& element_;
  std::size_t in_whole_panels_;
  types::StoredBlocks period_;
  std::map<std::size_t, std::vector<float>> decoded_;
};

}  // namespace mlgo::tuning
