#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "heuristics/tree.hpp"
#include "mlgo/error.hpp"

// The words of the format, once, for the parser, the writer and the messages.
namespace mlgo::heuristics {

/// The names of an enumeration's values, in order.
template <typename Enum, std::size_t Count>
struct Names {
  std::string_view what;
  std::array<std::string_view, Count> names;

  constexpr std::string_view operator[](Enum value) const {
    return names.at(static_cast<std::size_t>(value));
  }

  /// Takes any letter case.
  std::optional<Enum> find(std::string_view text) const {
    for (std::size_t i = 0; i < Count; ++i) {
      if (equal_ignoring_case(text, names[i])) return static_cast<Enum>(i);
    }
    return std::nullopt;
  }

  /// `a mode (static or dynamic)`
  std::string describe() const {
    return std::string(what) + " (" + join({names.begin(), names.end()}, " or ") + ")";
  }

  Enum parse(std::string_view text) const {
    if (const auto value = find(trim(text))) return *value;
    throw Error(ErrorCode::Parse, "expected " + describe() + ", saw " + quote(text));
  }
};

template <typename Enum, typename... Texts>
constexpr Names<Enum, sizeof...(Texts)> name_all(std::string_view what, Texts... names) {
  return {what, {names...}};
}

inline constexpr auto kRhsUses = name_all<RhsUse>("a use of the RHS", "constant", "changing");
inline constexpr auto kKernels =
    name_all<Kernel>("a kernel", "block", "tiled", "gemv", "cached", "mma", "wgmma", "dequant_mma",
                     "dequant_wgmma", "shuffle", "dot", "tma", "bf16x6");
inline constexpr auto kGemmTypes =
    name_all<GemmType>("a GEMM type", "native", "reshaped-only-rhs", "reshaped");
inline constexpr auto kHeuristicTypes =
    name_all<HeuristicType>("a heuristic type", "gemm-type", "gemm-config-native",
                            "gemm-config-reshaped-only-rhs", "gemm-config-reshaped");
inline constexpr auto kFeatures =
    name_all<Feature>("a feature", "m", "n", "k", "b", "r_mn", "r_mk", "r_nk", "r_mnk", "workload",
                      "align_n", "align_k");
inline constexpr auto kComparisons =
    name_all<Comparison>("a comparison", "<", "<=", "==", ">=", ">");
inline constexpr auto kIsForGpu = name_all<bool>("an IP type", "cpu", "gpu");
inline constexpr auto kFavoursMemory =
    name_all<bool>("a priority", "best-performance", "best-memory-usage");
inline constexpr auto kTreesAnswer = name_all<bool>("who answers", "earlier", "trees");
inline constexpr auto kIsDynamic = name_all<bool>("a mode", "static", "dynamic");

inline constexpr std::array kFamilies{GemmType::Native, GemmType::ReshapedOnlyRhs,
                                      GemmType::Reshaped};

/// The type of a family's config tree, and the reverse.
constexpr HeuristicType config_type_of(GemmType family) {
  return static_cast<HeuristicType>(static_cast<int>(family) + 1);
}
constexpr GemmType family_of(HeuristicType config_type) {
  return static_cast<GemmType>(static_cast<int>(config_type) - 1);
}

}  // namespace mlgo::heuristics
