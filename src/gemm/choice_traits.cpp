#include "gemm/choice_traits.hpp"

#include "gemm/sources.hpp"

namespace mlgo::gemm {

ChoiceTraits traits_of(const Choice& choice, DataType dtype, const Device& device) {
  const Types types = types::types_of(dtype);
  const Tiling tiling =
      kernels::is_in_range(choice, types) ? kernels::tiling_of(choice, {device, types}) : Tiling{};
  const PackFormat rhs = kernels::rhs_format(choice, types);
  return {to_string(rhs), kernels::is_portable(choice, types), tiling.local_bytes,
          tiling.work_items(), source_hash(choice.launch.kernel, types)};
}

}  // namespace mlgo::gemm
