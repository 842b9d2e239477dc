#include "tuning/search_space.hpp"

#include "gemm/choice_traits.hpp"

namespace mlgo::tuning {

std::vector<Choice> search_space(const Device& device, DataType dtype, RhsUse /*rhs*/, Mode mode) {
  std::vector<Choice> space;
  const auto add = [&](GemmType family, std::uint32_t m0, std::uint32_t n0, std::uint32_t k0,
                       const Launch& launch) {
    Choice choice{{family, m0, n0, k0}, launch};
    choice.config.interleave_rhs = family != GemmType::Native;
    if (!gemm::objection_to(choice, dtype, device)) space.push_back(choice);
  };
  for (const GemmType family : {GemmType::Native, GemmType::ReshapedOnlyRhs}) {
    if (device.is_gpu) {
      add(family, 8, 8, 8, {Kernel::Tiled, {16, 16, 1}});
      add(family, 4, 4, 16, {Kernel::Tiled, {16, 16, 1}});
      add(family, 1, 4, 8, {Kernel::Gemv});
    } else {
      add(family, 6, 4 * device.vector_width, 256, {Kernel::Cached});
      add(family, 6, 2 * device.vector_width, 256, {Kernel::Cached});
      add(family, 1, 4 * device.vector_width, 16, {Kernel::Cached});
    }
    if (mode != Mode::Rapid) add(family, 4, 4, 4, {Kernel::Block});
  }
  return space;
}

bool suits(const Choice& choice, const Shape& shape) {
  return choice.launch.kernel != Kernel::Gemv || shape.m <= 16;
}

}  // namespace mlgo::tuning
