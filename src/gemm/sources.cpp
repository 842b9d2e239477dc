#include "gemm/sources.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>
#include <string_view>
#include <utility>

#include "base/digest.hpp"
#include "gemm/wgmma_text.hpp"

namespace mlgo::gemm {
namespace {

constexpr std::pair<std::string_view, std::string_view> kFiles[] = {
#include "kernel_files.inc"
};

std::string joined(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) {
    const std::string name = std::string(part) + ".cl";
    const auto* file = std::find_if(std::begin(kFiles), std::end(kFiles),
                                    [&](const auto& known) { return known.first == name; });
    text.append("#line 1 \"" + name + "\"\n").append(file->second);
  }
  return text;
}

using Texts = std::map<std::string, std::string>;

Texts texts_for(std::string_view element, std::string_view epilogue) {
  const std::string base = joined({"arguments", element, "common"});
  const std::string product = base + joined({epilogue, "schedule"});
  const std::string group = product + joined({"ptx", "group"});
  const std::string quads =
      group + joined({"sums", "quad_layout", "group_output", "column_output", "meeting"});
  const std::string lines =
      group + joined({"fragment_layout", "group_output", "shifted_output", "meeting", "lines",
                      "skewed_lines", "line_copy", "realign"});
  return {
      {"block", product + joined({"sums", "blocks", "block"})},
      {"tiled", quads + joined({"tile_copy", "tiled"})},
      {"gemv", quads + joined({"gemv"})},
      {"cached", product + joined({"vector_input", "vector_output", "cached"})},
      {"mma", lines + joined({"mma", "line_sums", "tensor"})},
      {"wgmma", lines + wgmma_macros() + joined({"wgmma", "line_sums", "tensor"})},
      {"combine", product + joined({"combine"})},
      {"pack", base + joined({"blocks", "pack"})},
      {"column_sums", base + joined({"column_sums"})},
  };
}

const std::string& text_of(const std::string& program, DataType dtype) {
  // Never freed: a build in the background may still be reading it while the process exits.
  static const auto* const texts = new std::array<Texts, 3>{
      texts_for("element_f32", "epilogue_float"), texts_for("element_f16", "epilogue_float"),
      texts_for("element_qasymm8", "epilogue_quantized")};
  return texts->at(static_cast<std::size_t>(dtype)).at(program);
}

class Builder {
 public:
  Builder(const std::string& program, DataType dtype)
      : source_{program, text_of(program, dtype), "-cl-std=CL1.2 -w"} {}

  Builder& option(const std::string& text) {
    source_.options += " " + text;
    return *this;
  }
  Builder& define(const std::string& name, std::uint32_t value) {
    return option("-D" + name + "=" + std::to_string(value));
  }
  Builder& define(const std::string& name, View::Layout layout) {
    return define(name, static_cast<std::uint32_t>(layout));
  }

  const opencl::ProgramSource& source() const { return source_; }

 private:
  opencl::ProgramSource source_;
};

/// The most registers for a work-item of an NVIDIA GPU that let `resident` groups share a unit.
std::uint32_t register_cap(std::uint32_t work_items, std::uint32_t resident) {
  // Each of a unit's four schedulers has its own registers, and whole warps.
  const std::uint32_t warps_each = ((work_items + 31) / 32 * resident + 3) / 4;
  return std::clamp(512 / warps_each / 8 * 8, 32U, 255U);
}

}  // namespace

opencl::ProgramSource product_source(const Choice& choice, const Tiling& tiling,
                                     const Product& product, const View& a, const View& b,
                                     const Device& device) {
  const Launch& launch = choice.launch;
  Builder builder(to_string(launch.kernel), product.dtype);
  builder.define("REQUANTIZES", product.requantize);
  builder.define("M0", choice.config.m0).define("N0", choice.config.n0);
  builder.define("K0", choice.config.k0);
  for (const auto& [side, view] :
       {std::pair(std::string("A_"), a), std::pair(std::string("B_"), b)}) {
    builder.define(side + "LAYOUT", view.layout);
    if (launch.kernel == Kernel::Block) {
      builder.define(side + "RUNS_ALONG_K", view.format.runs_along_k);
      builder.define(side + "INTERLEAVED", view.format.interleaved);
    } else {
      builder.define(side + "PANEL", std::max(view.format.width, 1U));
    }
  }

  if (launch.kernel == Kernel::Block) return builder.define("B_IMAGE", b.format.image).source();
  if (launch.kernel == Kernel::Cached) {
    builder.define("TILE_M", tiling.rows).define("TILE_N", tiling.columns);
    return builder.define("VECTOR", tiling.vector).source();
  }
  builder.define("LWS_X", tiling.lws[0]).define("LWS_Y", tiling.lws[1]);
  builder.define("LWS_Z", tiling.lws[2]).define("PASS_ROWS", tiling.pass_rows);
  builder.define("STAGES", tiling.stages).define("ASYNC", uses_ptx(launch));
  if (launch.resident != 0 && device.compute_capability != 0) {
    builder.define("CAPS_REGISTERS", 1)
        .option("-cl-nv-maxrregcount=" +
                std::to_string(register_cap(tiling.work_items(), launch.resident)));
  }
  if (!uses_tensor_cores(launch.kernel)) return builder.source();
  opencl::ProgramSource source = builder.define("WGMMA", launch.kernel == Kernel::Wgmma).source();
  source.kernel = "tensor";
  if (launch.kernel == Kernel::Wgmma) source.rewrite = reveal_wgmma;
  return source;
}

opencl::ProgramSource pack_source(const View& from, const PackedGeometry& to, Patch patch) {
  return Builder("pack", to.dtype)
      .define("WIDTH", to.block_width)
      .define("K0", to.block_depth)
      .define("STRIP", patch.strip)
      .define("DESCENT", patch.descent)
      .define("FROM_LAYOUT", from.layout)
      .define("RUNS_ALONG_K", to.format.runs_along_k)
      .define("INTERLEAVED", to.format.interleaved || to.format.kind == PackFormat::Kind::Plain)
      .define("TO_IMAGE", to.format.image)
      .source();
}

opencl::ProgramSource combine_source(const Product& product) {
  return Builder("combine", product.dtype).define("REQUANTIZES", product.requantize).source();
}

opencl::ProgramSource column_sums_source() {
  return Builder("column_sums", DataType::QASYMM8).source();
}

std::string source_hash(Kernel kernel, DataType dtype) {
  return digest(text_of(to_string(kernel), dtype) + text_of("pack", dtype) +
                text_of("combine", dtype));
}

}  // namespace mlgo::gemm
