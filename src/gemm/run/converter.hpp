#pragma once

#include <cstdint>

#include "gemm/run/binding.hpp"
#include "gemm/run/step.hpp"
#include "gemm/view.hpp"

namespace mlgo::gemm {

/// How the product reads the converted copy of `from`.
View view_of(const kernels::Conversion& conversion, const View& from);

/// The launch of a kernel's own first pass over A.
class Converter {
 public:
  /// `program` is that of the product.
  Converter(Engine& engine, opencl::ProgramSource program, const kernels::Conversion& conversion,
            const View& from, const Shape& shape, opencl::Wait wait);

  const Step& step() const { return step_; }
  /// The step, ready to be enqueued.
  const Step& bound(const Binding& from, const Binding& to);

 private:
  abi::PackArguments arguments_;
  Step step_;
};

}  // namespace mlgo::gemm
