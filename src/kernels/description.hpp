#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/build_options.hpp"
#include "kernels/pack_format.hpp"
#include "kernels/requirements.hpp"
#include "mlgo/device.hpp"
#include "mlgo/query.hpp"
#include "types/types.hpp"

namespace mlgo::kernels {

using Lws = std::array<std::uint32_t, 3>;  ///< Work-items along N, M and K.

// Every field is first held to a range, so that no later product of them overflows.
inline constexpr Range kAnyLws{1, 1024};
inline constexpr Range kOnlyOne{1, 1};
inline constexpr Range kAnyStages{1, 16};

/// What a kernel is built for.
struct Target {
  const Device& device;
  types::Types types;
};

/// The fields of a leaf that a kernel honours.
struct Fields {
  Range m0, n0, k0;
  std::array<Range, 3> lws;
  Range stages{};
  Range tile{};
  bool splits_k = false;  ///< It takes `split_k`, `balance` and `resident`.
  bool has_async = false;
  bool is_reshaped_only = false;  ///< It always converts A first.
};

/// What a work-group does under a choice, with every default filled in.
struct Tiling {
  Lws lws{1, 1, 1};
  std::uint32_t rows = 1;
  std::uint32_t columns = 1;
  std::uint32_t depth = 1;  ///< Values of k in a step.
  std::uint32_t stages = 2;
  std::uint32_t pass_rows = 1;  ///< See epilogue/pass.cl.
  std::size_t local_bytes = 0;  ///< In the layouts that need most.

  std::uint32_t work_items() const { return lws[0] * lws[1] * lws[2]; }

  /// Sizes the output passes to fit in `floats` of local memory, if one row of each work-item does.
  void plan_output(std::uint32_t m0, std::size_t floats);
};

/// The rows and columns of C in a tile.
struct TileSize {
  std::uint32_t rows;
  std::uint32_t columns;
};

/// A kernel's own first pass over one matrix of A: the kernel `convert_lhs` of its program.
struct Conversion {
  static constexpr std::uint32_t kWorkItems = 256;
  static constexpr std::uint32_t kElementBytes = 2;

  std::uint64_t elements;
  std::uint64_t stride;  ///< These two are for the converted operand's fields of the same names.
  std::uint32_t group;
  std::uint64_t work_groups;
};

class Candidates;

/// All that the rest of mlgo knows about one kernel. Each kernel's folder defines one.
class Description {
 public:
  struct Facts {
    std::string_view file;         ///< Within src/kernels.
    std::string_view entry_point;  ///< The OpenCL kernel in it.
    Packing packing;
    /// It is launched flat, and includes common/group.cl.
    bool shares_local_memory = false;
    /// A work-group may end one tile and start the next (stream-K).
    bool crosses_tiles = false;
    /// It uses inline PTX whatever the leaf says, and needs compute capability 8.0 or more.
    bool uses_tensor_cores = false;
    /// It rounds its operands, which a caller may forbid: both to 16-bit floats on tensor cores,
    /// and otherwise A to bytes.
    bool rounds_operands = false;
    /// An OpenCL kernel in the file that is launched as gemm/run/persistent.hpp describes. Unless
    /// it is the entry point above, it takes only the calls that suit tensor maps.
    std::string_view persistent_entry_point{};

    bool is_always_persistent() const { return persistent_entry_point == entry_point; }
    bool has_two_forms() const {
      return !persistent_entry_point.empty() && !is_always_persistent();
    }
  };

  explicit Description(const Facts& its_facts) : facts(its_facts) {}
  Description(const Description&) = delete;
  Description& operator=(const Description&) = delete;
  virtual ~Description() = default;

  // What it can run.

  /// Its needs of the types and the device, whatever the leaf.
  virtual void require(Requirements& /*rules*/, const Target& /*target*/) const {}
  virtual Fields fields(const types::Types& types) const = 0;
  /// Its rules between fields, each of which lies in its range.
  virtual void constrain(Requirements& /*rules*/, const Choice& /*choice*/,
                         const Tiling& /*tiling*/, const Target& /*target*/) const {}
  /// The release that first has all its inline PTX. Copies that may write zeros came with PTX 7.5,
  /// and Hopper's own instructions with 8.0.
  virtual std::uint32_t least_nvidia_driver() const { return rewrite() != nullptr ? 525 : 495; }
  /// Whether `async=1` changes more than how split sums are added.
  virtual bool copies_asynchronously(const types::Types& /*types*/) const { return false; }
  /// For a choice with inline PTX: the nearest one that asks less of the driver.
  virtual Choice fallback_of(Choice choice, const types::Types& types) const;

  // How it is built and launched.

  /// For the sizes that a leaf leaves open, on a product of `m` rows.
  virtual Lws default_lws(const Config& config, std::uint32_t m) const = 0;
  /// Completes a tiling whose `lws`, `rows`, `columns` and `depth` follow from the leaf.
  virtual void plan(Tiling& /*tiling*/, const Choice& /*choice*/, const Target& /*target*/) const {}
  /// The tiles for one shape. They may be smaller than those that it was built for.
  virtual TileSize tile_size(const Config& config, const Tiling& tiling, const Shape& shape,
                             std::uint32_t compute_units) const;
  /// If it has one, that takes the place of packing A. Whether it has does not depend on the shape.
  virtual std::optional<Conversion> conversion(const Choice& /*choice*/,
                                               const types::Types& /*types*/,
                                               const Shape& /*shape*/) const {
    return std::nullopt;
  }
  /// Macros beyond those of common/product.cl and common/group.cl.
  virtual void define(BuildOptions& /*options*/, const Choice& /*choice*/, const Tiling& /*tiling*/,
                      const Target& /*target*/) const {}
  /// OpenCL C that the host writes, to go ahead of `facts.file`.
  virtual std::string generated_source() const { return {}; }
  /// See `opencl::ProgramSource::rewrite`.
  using Rewrite = std::string (*)(std::string binary);
  virtual Rewrite rewrite() const { return nullptr; }

  // What it costs, and what is worth measuring.

  /// Multiply-adds of one compute unit in a clock. The default is an H100's in plain OpenCL C.
  virtual double products_per_clock(const types::Types& /*types*/) const { return 100; }
  virtual void offer(const Candidates& candidates) const = 0;
  /// False where a choice is hopeless by construction. By default, where its tiles dwarf the shape.
  virtual bool suits(const Choice& choice, const Shape& shape) const;

  const Facts facts;
};

}  // namespace mlgo::kernels
