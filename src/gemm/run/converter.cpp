#include "gemm/run/converter.hpp"

#include <utility>

#include "base/arithmetic.hpp"

namespace mlgo::gemm {
namespace {

Step conversion_step(Engine& engine, const opencl::ProgramSource& source, opencl::Wait wait,
                     std::size_t groups) {
  constexpr std::size_t kItems = kernels::Conversion::kWorkItems;
  // The tensor cores' conversions need the whole group. The others work with any.
  if (engine.device.compute_capability != 0)
    return {engine, source, wait, {kItems, 1}, {groups, 1}};
  Step step = Step::of_helper(engine, source, wait, {1, 1}, kItems);
  step.global[0] = groups * step.local[0];
  return step;
}

}  // namespace

View view_of(const kernels::Conversion& conversion, const View& from) {
  View view{View::Layout::AlongK,
            {PackFormat::Kind::Converted},
            {0, 0, conversion.stride, 1, conversion.group, 1},
            from.matrices};
  lay_end_to_end(view.operand, from.matrices, conversion.elements);
  return view;
}

Converter::Converter(Engine& engine, opencl::ProgramSource program,
                     const kernels::Conversion& conversion, const View& from, const Shape& shape,
                     opencl::Wait wait)
    : arguments_{from.operand,
                 view_of(conversion, from).operand,
                 shape.m,
                 shape.k,
                 static_cast<std::uint32_t>(conversion.work_groups),
                 0,
                 from.matrices.inner},
      step_(conversion_step(
          engine, with_kernel(std::move(program), "convert_lhs"), wait,
          static_cast<std::size_t>(times(conversion.work_groups, from.matrices.count())))) {}

const Step& Converter::bound(const Binding& from, const Binding& to) {
  abi::PackArguments arguments = arguments_;
  arguments.from = placed(arguments.from, from);
  arguments.to = placed(arguments.to, to);
  step_.bind({from.memory, to.memory}, arguments);
  return step_;
}

}  // namespace mlgo::gemm
