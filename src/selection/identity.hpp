#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mlgo::selection {

/// What a driver says about a device.
struct DeviceFacts {
  std::string name;
  std::string vendor;
  std::string version;  ///< CL_DEVICE_VERSION, where Adreno keeps its model.
  bool is_gpu = false;
  std::uint32_t compute_capability = 0;  ///< NVIDIA's, as in 90; else 0.
  std::uint32_t vector_width = 1;        ///< Floats in a native vector.
  bool has_local_memory = true;          ///< False where it is a part of global memory.
  std::uint64_t local_memory_bytes = UINT64_MAX;
  bool is_accelerator = false;  ///< Neither a GPU nor a CPU.
};

// Kinds of device, which are wider than families. Other GPUs have no kind.
inline constexpr std::string_view kNoLocalKind = "nolocal";  ///< Gains nothing from local memory.
inline constexpr std::string_view kIntelKind = "intel";
inline constexpr std::string_view kAmpereKind = "sm80plus";  ///< NVIDIA from Ampere on.

/// A GPU with less local memory than this counts as having none.
inline constexpr std::uint64_t kUsefulLocalBytes = 16 << 10;

/// The names under which a device looks for trees.
struct Identity {
  std::string ip;
  std::string family;
  bool is_gpu = false;
  std::string kind{};                       ///< If empty, the family's own kind applies.
  std::vector<std::string> former_names{};  ///< From release 0.1, where they have changed since.
};

/// Empty if it has none.
std::string kind_of(const Identity& identity);

/// 86 for the family `sm86`, and 0 for one that is not NVIDIA's.
std::uint32_t compute_capability_of(std::string_view family);

Identity identify(const DeviceFacts& facts);

/// For an IP name with no device at hand. A name that we do not know is a GPU of its own family.
Identity identity_of(std::string_view ip);

}  // namespace mlgo::selection
