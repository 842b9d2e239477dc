#include "tuning/search/search_space.hpp"

#include <algorithm>

#include "kernels/registry.hpp"

namespace mlgo::tuning {

std::vector<Choice> search_space(const Device& device, DataType dtype, RhsUse rhs, Mode mode) {
  const kernels::Target target{device, types::types_of(dtype)};
  const bool has_ptx = device.compute_capability >= 80 && kernels::ptx_is_allowed();
  std::vector<Choice> space;
  const auto offer = [&](const Choice& offered) {
    const Choice choice = kernels::without_idle_fields(offered, target);
    const bool is_new = std::find(space.begin(), space.end(), choice) == space.end();
    const bool is_allowed = has_ptx || !kernels::uses_ptx(choice.launch);
    if (is_new && is_allowed && !kernels::why_unsupported(choice, target)) space.push_back(choice);
  };

  // The registry lists the more specialised kernels later, and they are the likelier winners.
  std::vector<Kernel> usable;
  bool has_tensor_cores = false;
  for (const Kernel kernel : kernels::all_kernels()) {
    if (kernels::why_unsupported(kernel, target)) continue;
    usable.insert(usable.begin(), kernel);
    has_tensor_cores |= has_ptx && kernels::description_of(kernel).facts.uses_tensor_cores;
  }
  // Emulating F32 pays only on larger products.
  has_tensor_cores &= !target.types.may_emulate;
  for (const Mode tier : {Mode::Rapid, Mode::Normal, Mode::Exhaustive}) {
    for (const Kernel kernel : usable) {
      kernels::description_of(kernel).offer(
          {kernel, target, rhs, tier, has_ptx, has_tensor_cores, offer});
    }
    if (tier == mode) break;
  }
  return space;
}

bool suits(const Choice& choice, const Shape& shape) {
  return kernels::description_of(choice.launch.kernel).suits(choice, shape);
}

}  // namespace mlgo::tuning
