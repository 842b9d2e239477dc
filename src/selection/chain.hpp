#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "selection/identity.hpp"
#include "selection/tree_file.hpp"

namespace mlgo::selection {

/// The IP name of trees for any GPU, or for any CPU: the file's `ip-type` says which.
inline constexpr std::string_view kDefaultIp = "default";

enum class Owner : std::uint8_t { User, Installed, Shipped };

/// The files that a device asks, in this order. They must outlive the chain.
struct Files {
  const TreeFiles& users;
  const TreeFiles& installed;
  const TreeFiles& shipped;
};

/// One place to look: the trees that a file has under one name.
struct Source {
  const TreeFile* file = nullptr;  ///< Null where there are none.
  std::string ip;
  Owner owner = Owner::Shipped;
  std::string description;         ///< Where the trees are, or that there are none.
  DataType dtype = DataType::F32;  ///< Whose trees: the type that was asked for, or a stand-in.
  bool has_scope = false;          ///< It is meant to leave some shapes to the sources after it.
};

/// A tree, and the position in the chain of the source that holds it.
struct Found {
  const heuristics::Tree* tree;
  std::size_t source;
};

/// The places to look for one device, data type and use of the RHS, best first.
class Chain {
 public:
  /// With a shape, trees whose scope lacks it are left out.
  Chain(const Identity& identity, DataType dtype, RhsUse rhs, const Files& files,
        const std::optional<Shape>& shape);

  const std::vector<Source>& sources() const { return sources_; }

  // A source may hold only some of the four trees. As in Arm Compute Library, what it lacks comes
  // from further down the chain.

  /// The tree that picks the family for source `at`: a gemm-type tree, or a lone config tree.
  std::optional<Found> family_tree(std::size_t at) const;
  std::optional<Found> config_tree(std::size_t at, GemmType family) const;

 private:
  void add(const std::vector<const TreeFile*>& files, Owner owner, const Identity& identity);
  void add_scoped(const TreeFile& file, Owner owner, const Identity& identity,
                  const std::optional<Shape>& shape);
  std::optional<DataType> first_served(const TreeFile& file, std::string_view ip) const;
  template <typename Lookup>
  std::optional<Found> search_from(std::size_t at, Lookup lookup) const;

  std::vector<DataType> dtypes_;  ///< The one asked for, then its stand-ins.
  RhsUse rhs_;
  std::vector<Source> sources_;
};

/// Whether the device would look at trees with this IP name in this file.
bool is_meant_for(const Identity& identity, const TreeFile& file, std::string_view ip);
/// All such names, best first.
std::vector<std::string> ips_to_ask(const Identity& identity, const TreeFile& file);

}  // namespace mlgo::selection
