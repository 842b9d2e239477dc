#pragma once

#include <cstdint>
#include <string>

#include "gemm/view.hpp"
#include "opencl/program_source.hpp"

// Puts programs together from the files of src/kernels. No size of a problem goes into one.
namespace mlgo::gemm {

opencl::ProgramSource product_source(const Choice& choice, const Tiling& tiling,
                                     const Target& target, const View& a, const View& b,
                                     bool has_partial_launches = false);

/// The patch of blocks that neighbouring work-items of `pack` cover.
struct Patch {
  std::uint32_t strip;    ///< Along x.
  std::uint32_t descent;  ///< Along K.
};

opencl::ProgramSource pack_source(const View& from, const PackedGeometry& to, Patch patch);
opencl::ProgramSource combine_source(const Types& types);
opencl::ProgramSource column_sums_source(const types::Element& element);
opencl::ProgramSource move_bits_source();

/// Changes when the text of the kernel, or of those that help it, does.
std::string source_hash(Kernel kernel, const Types& types);

}  // namespace mlgo::gemm
