#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "mlgo/config.hpp"
#include "mlgo/export.hpp"

namespace mlgo {

enum class Kernel : std::uint8_t {
  Block,         ///< Register blocks. Honours every config field, and runs plain files.
  Tiled,         ///< Work-group tiles staged in local memory.
  Gemv,          ///< Few rows: a work-group divides K and streams the RHS once.
  Cached,        ///< Vectors and cache blocking, for CPUs.
  Mma,           ///< 16-bit floats and bytes on NVIDIA's tensor cores, with `mma.sync`.
  Wgmma,         ///< The same with Hopper's `wgmma`.
  DequantMma,    ///< Block-quantised weights on the tensor cores, for few rows.
  DequantWgmma,  ///< The same with `wgmma`, for many rows.
  Shuffle,       ///< Register blocks whose sub-group shares A, with no local memory.
  Dot,           ///< Block-quantised weights times A as bytes, by integer dot products.
  Tma,           ///< `Wgmma` in persistent work-groups, with tensor-map copies.
  Bf16x6,        ///< F32 on Hopper's tensor cores, as six products of BF16 parts.
};

/// How a config is launched. A zero means "derive it from the device and the shape".
struct Launch {
  Kernel kernel = Kernel::Block;
  std::array<std::uint32_t, 3> lws{};   ///< Work-items along N, M and K.
  std::array<std::uint32_t, 2> tile{};  ///< The most rows and columns of C in a cache tile.
  std::uint32_t stages = 0;             ///< Tiles of K held in local memory at once.
  std::uint32_t resident = 0;           ///< Work-groups meant to share a compute unit.
  std::uint32_t split_k = 0;            ///< Work-groups that share each tile's K.
  bool balance = false;  ///< Split K only where whole tiles would leave compute units idle.
  bool async = false;    ///< NVIDIA: copy with `cp.async`, and add split sums in one launch.
};

/// All that a leaf says: what to run and how.
struct Choice {
  Config config;
  Launch launch;
};

MLGO_API bool operator==(const Launch& left, const Launch& right);
inline bool operator!=(const Launch& left, const Launch& right) { return !(left == right); }
inline bool operator==(const Choice& left, const Choice& right) {
  return left.config == right.config && left.launch == right.launch;
}
inline bool operator!=(const Choice& left, const Choice& right) { return !(left == right); }

MLGO_API std::string to_string(Kernel kernel);  ///< `tiled`

/// `kernel=tiled, lws=16x16, split_k=4`: the kernel, then each field that is set.
MLGO_API std::string to_string(const Launch& launch);

/// Reads launch parameters as `to_string` prints them. Empty text gives the defaults.
MLGO_API Launch parse_launch(std::string_view text);

}  // namespace mlgo
