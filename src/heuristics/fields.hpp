#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "mlgo/launch.hpp"

// Each field of a leaf is described here once. Parsing, printing and comparing follow from it.
namespace mlgo::heuristics {

struct ConfigField {
  std::string_view name;
  std::variant<std::uint32_t Config::*, bool Config::*> member;
  GemmType first_family;  ///< Each family has all the fields of the one before it.

  bool belongs_to(GemmType family) const { return family >= first_family; }
  bool is_flag() const { return std::holds_alternative<bool Config::*>(member); }
  std::uint32_t get(const Config& config) const;
  void set(Config& config, std::uint32_t value) const;
};

/// In the order of a leaf's list.
inline constexpr ConfigField kConfigFields[] = {
    {"m0", &Config::m0, GemmType::Native},
    {"n0", &Config::n0, GemmType::Native},
    {"k0", &Config::k0, GemmType::Native},
    {"v0", &Config::v0, GemmType::Reshaped},
    {"h0", &Config::h0, GemmType::ReshapedOnlyRhs},
    {"interleave_lhs", &Config::interleave_lhs, GemmType::Reshaped},
    {"interleave_rhs", &Config::interleave_rhs, GemmType::ReshapedOnlyRhs},
    {"transpose_rhs", &Config::transpose_rhs, GemmType::ReshapedOnlyRhs},
    {"export_cl_image", &Config::export_cl_image, GemmType::ReshapedOnlyRhs},
};

struct LaunchField {
  std::string_view name;
  std::variant<Kernel Launch::*, bool Launch::*, std::uint32_t Launch::*,
               std::array<std::uint32_t, 2> Launch::*, std::array<std::uint32_t, 3> Launch::*>
      member;
};

/// In the order that they print.
inline constexpr LaunchField kLaunchFields[] = {
    {"kernel", &Launch::kernel},      //
    {"lws", &Launch::lws},            //
    {"tile", &Launch::tile},          //
    {"stages", &Launch::stages},      //
    {"resident", &Launch::resident},  //
    {"split_k", &Launch::split_k},    //
    {"balance", &Launch::balance},    //
    {"async", &Launch::async},
};

/// Reads `name=value` pairs into one Launch, and throws an Error for a bad or repeated one.
class LaunchReader {
 public:
  void read(std::string_view pairs);
  const Launch& launch() const { return launch_; }

 private:
  void assign(std::string_view name, std::string_view value);

  Launch launch_;
  std::array<bool, std::size(kLaunchFields)> is_set_{};
};

}  // namespace mlgo::heuristics
