#include "gemm/sources.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/digest.hpp"
#include "kernels/program_text.hpp"
#include "kernels/weight_planes.hpp"

namespace mlgo::gemm {
namespace {

using kernels::BuildOptions;

/// For a helper that handles one operand.
Types only(const types::Element& element) { return {{}, &element, &element, &element, &element}; }

std::string_view file_name_of(const types::Element& element) {
  return element.blocks ? "blocks" : element.name;
}

std::string_view text_of(std::string_view file, const Types& types,
                         const std::string& generated = {}, bool has_partial_launches = false) {
  std::vector<std::string> files;
  if (has_partial_launches) files.emplace_back("common/partial_launches.cl");
  for (const types::Element* element : {types.a, types.b, types.c}) {
    files.push_back("types/" + std::string(file_name_of(*element)) + ".cl");
  }
  files.emplace_back(file);
  return kernels::program_text(files, generated);
}

BuildOptions options_for(const Types& types, bool uses_ptx = false) {
  BuildOptions options;
  options.define("A_TYPE", types.a->printed_name()).define("B_IN_BLOCKS", types.has_blocks());
  options.define("B_TYPE", types.has_blocks() ? "BLOCKS" : types.b->printed_name());
  if (types.b->blocks) kernels::define_format(options, *types.b->blocks);
  return options.define("C_TYPE", types.c->printed_name()).define("USES_PTX", uses_ptx);
}

opencl::ProgramSource helper(const std::string& name, const Types& types,
                             const BuildOptions& options) {
  return {name, text_of("helpers/" + name + ".cl", types), options.text()};
}

/// The most registers for a work-item of an NVIDIA GPU that let `resident` groups share a unit.
std::uint32_t register_cap(std::uint32_t work_items, std::uint32_t resident) {
  // Each of a unit's four schedulers has its own registers, and whole warps.
  const std::uint32_t warps_each = ((work_items + 31) / 32 * resident + 3) / 4;
  return std::clamp(512 / warps_each / 8 * 8, 32U, 255U);
}

void define_layout(BuildOptions& options, const std::string& side, const View& view,
                   kernels::Packing packing) {
  options.define(side + "_LAYOUT", static_cast<std::uint32_t>(view.layout));
  if (packing == kernels::Packing::Any) {
    options.define(side + "_RUNS_ALONG_K", view.format.runs_along_k);
    options.define(side + "_INTERLEAVED", view.format.interleaved);
  } else {
    options.define(side + "_PANEL", std::max(view.format.width, 1U));
  }
}

void define_group(BuildOptions& options, const Launch& launch, const Tiling& tiling,
                  const Device& device) {
  options.define("LWS_X", tiling.lws[0]).define("LWS_Y", tiling.lws[1]);
  options.define("LWS_Z", tiling.lws[2]).define("PASS_ROWS", tiling.pass_rows);
  options.define("STAGES", tiling.stages).define("LOCAL_BYTES", tiling.local_bytes);
  const bool caps_registers = launch.resident != 0 && device.compute_capability != 0;
  // NVIDIA ignores a cap on registers for a kernel that states its size. CLBlast's authors found
  // such kernels slower on Adreno.
  options.define("STATES_GROUP_SIZE", !caps_registers && device.family.rfind("adreno", 0) != 0);
  if (caps_registers) {
    options.add("-cl-nv-maxrregcount=" +
                std::to_string(register_cap(tiling.work_items(), launch.resident)));
  }
}

}  // namespace

opencl::ProgramSource product_source(const Choice& choice, const Tiling& tiling,
                                     const Target& target, const View& a, const View& b,
                                     bool has_partial_launches) {
  const kernels::Description& description = description_of(choice.launch.kernel);
  const kernels::Description::Facts& facts = description.facts;
  BuildOptions options = options_for(target.types, kernels::uses_ptx(choice.launch));
  options.define("M0", choice.config.m0).define("N0", choice.config.n0);
  options.define("K0", choice.config.k0).define("B_IMAGE", b.format.image);
  options.define("A_CONVERTED", a.format.kind == PackFormat::Kind::Converted);
  define_layout(options, "A", a, facts.packing);
  define_layout(options, "B", b, facts.packing);
  if (facts.shares_local_memory) define_group(options, choice.launch, tiling, target.device);
  description.define(options, choice, tiling, target);
  return {std::string(facts.entry_point),
          text_of(facts.file, target.types, description.generated_source(), has_partial_launches),
          options.text(), description.rewrite()};
}

opencl::ProgramSource pack_source(const View& from, const PackedGeometry& to, Patch patch) {
  const Types types = only(*to.element);
  return helper(
      "pack", types,
      options_for(types)
          .define("WIDTH", to.block_width)
          .define("K0", to.block_depth)
          .define("STRIP", patch.strip)
          .define("DESCENT", patch.descent)
          .define("FROM_LAYOUT", static_cast<std::uint32_t>(from.layout))
          .define("RUNS_ALONG_K", to.format.runs_along_k)
          .define("INTERLEAVED", to.format.interleaved || to.format.kind == PackFormat::Kind::Plain)
          .define("TO_IMAGE", to.format.image));
}

opencl::ProgramSource combine_source(const Types& types) {
  // It reads neither A nor B, so one program serves all that give this C.
  Types sums = only(types.is_integer() ? types::element(ElementType::QASYMM8) : *types.sum);
  sums.c = types.c;
  return helper("combine", sums, options_for(sums));
}

opencl::ProgramSource column_sums_source(const types::Element& element) {
  return helper("column_sums", only(element), options_for(only(element)));
}

opencl::ProgramSource move_bits_source() {
  return {"move_bits", kernels::program_text({"helpers/move_bits.cl"}, {}), BuildOptions().text()};
}

std::string source_hash(Kernel kernel, const Types& types) {
  std::string text(text_of(description_of(kernel).facts.file, types));
  for (const char* file : {"helpers/pack.cl", "helpers/combine.cl"}) text += text_of(file, types);
  return digest(text);
}

}  // namespace mlgo::gemm
