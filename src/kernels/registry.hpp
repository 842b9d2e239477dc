#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/description.hpp"

// The list of kernels, and what follows for a choice from its kernel's description.
namespace mlgo::kernels {

const std::vector<Kernel>& all_kernels();
const Description& description_of(Kernel kernel);

inline bool uses_ptx(const Launch& launch) {
  return launch.async || description_of(launch.kernel).facts.uses_tensor_cores;
}

/// False under `MLGO_INLINE_PTX=0`.
bool ptx_is_allowed();

PackFormat lhs_format(const Choice& choice, const types::Types& types);
PackFormat rhs_format(const Choice& choice, const types::Types& types);

/// Whether it is plain OpenCL C 1.2, with no images.
inline bool is_portable(const Choice& choice, const types::Types& types) {
  return !uses_ptx(choice.launch) && !rhs_format(choice, types).image;
}

/// Why the kernel cannot serve these types on this device, whatever the leaf.
std::optional<std::string> why_unsupported(Kernel kernel, const Target& target);
/// Why the choice cannot run, as far as is known without building it.
std::optional<std::string> why_unsupported(const Choice& choice, const Target& target);
/// Whether each of its fields lies in its range, as `tiling_of` needs.
bool is_in_range(const Choice& choice, const types::Types& types);

/// `m` only guides a work-group size that the leaf leaves open.
Tiling tiling_of(const Choice& choice, const Target& target, std::uint32_t m = UINT32_MAX);

/// For a choice with inline PTX: the nearest one that asks less of the driver.
Choice fallback_of(const Choice& choice, const types::Types& types);
/// Where those steps end. A choice with no inline PTX stays as it is.
Choice portable_fallback_of(Choice choice, const types::Types& types);

/// The same choice without the fields that would change nothing here. They do no harm, but the
/// tuner would measure one kernel twice.
Choice without_idle_fields(Choice choice, const Target& target);

}  // namespace mlgo::kernels
