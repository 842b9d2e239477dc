#pragma once

#include <optional>
#include <vector>

#include "gemm/sources.hpp"
#include "kernels/candidates.hpp"
#include "kernels/registry.hpp"

// Choices and programs for a device that need not be there.
namespace mlgo::testing {

/// What a kernel offers the tuner for weights, of the choices that can run.
inline std::vector<Choice> offered_by(Kernel kernel, const kernels::Target& target) {
  std::vector<Choice> choices;
  if (kernels::why_unsupported(kernel, target)) return choices;
  const auto take = [&](const Choice& choice) {
    if (!kernels::why_unsupported(choice, target)) choices.push_back(choice);
  };
  const bool has_ptx = target.device.compute_capability >= 80;
  for (const auto tier : {kernels::Mode::Rapid, kernels::Mode::Normal}) {
    kernels::description_of(kernel).offer(
        {kernel, target, RhsUse::Constant, tier, has_ptx, false, take});
  }
  return choices;
}

/// The program that multiplies row-major operands.
inline opencl::ProgramSource program_of(const Choice& choice, const kernels::Target& target) {
  using Kind = kernels::PackFormat::Kind;
  using Layout = gemm::View::Layout;
  const bool in_blocks =
      kernels::description_of(choice.launch.kernel).facts.packing == kernels::Packing::Any;
  const auto view = [&](const kernels::PackFormat& format, Layout plain) -> gemm::View {
    switch (format.kind) {
      case Kind::Plain:
        return {plain, format};
      case Kind::Lines:
      case Kind::Converted:
        return {Layout::AlongK, format};
      case Kind::Quantized:
        return {Layout::Quantized, format};
      default:
        return {in_blocks ? Layout::ArmBlocks : Layout::Panels, format};
    }
  };
  return gemm::product_source(choice, kernels::tiling_of(choice, target), target,
                              view(kernels::lhs_format(choice, target.types), Layout::AlongK),
                              view(kernels::rhs_format(choice, target.types), Layout::AlongX));
}

}  // namespace mlgo::testing
