#pragma once

#include <cstddef>
#include <string>

#include "gemm/vocabulary.hpp"

namespace mlgo::gemm {

/// What the tuner records about a choice, so that training needs no device.
struct ChoiceTraits {
  std::string rhs_layout;  ///< Choices with equal names can share one packed RHS. Native: `plain`.
  bool portable = true;    ///< Plain OpenCL C 1.2, with no images.
  std::size_t local_memory_bytes = 0;
  std::size_t work_group_size = 1;
  std::string source_hash;  ///< Of the kernel sources that it runs.
};

ChoiceTraits traits_of(const Choice& choice, DataType dtype, const Device& device);

}  // namespace mlgo::gemm
