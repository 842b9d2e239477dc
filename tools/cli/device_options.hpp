#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "mlgo/runtime.hpp"
#include "shapes/shape.hpp"

// Groups of options that the verbs which run on a device share.
namespace mlgo::cli {

/// `--device`, `--mlgo-file` and `--dtype`.
struct DeviceOptions {
  void declare(CLI::App& command);

  Options runtime;
  DataType dtype = DataType::F32;
};

/// `--config` and `--launch`.
class ForcedChoice {
 public:
  void declare(CLI::App& command);
  std::optional<Choice> get() const;

 private:
  std::optional<Config> config_;
  std::optional<Launch> launch_;
};

/// `--shapes`, `--spread`, `--min-gflop` and `--max-gflop`.
class ShapeOptions {
 public:
  void declare(CLI::App& command);
  const std::vector<std::string>& files() const { return files_; }

  /// The files' shapes and then the spread's. Says how many are left out, and why. Never empty.
  /// Each has its data type: its row's own, or else `dtype`.
  std::vector<shapes::Counted> select(const Device& device, DataType dtype) const;

 private:
  bool in_range(const Shape& shape, double max_gflop) const;
  std::vector<Shape> spread_for(const Device& device, DataType dtype) const;

  std::vector<std::string> files_;
  std::optional<std::uint32_t> spread_;
  double min_gflop_ = 0;
  std::optional<double> max_gflop_;
};

/// `--rhs constant|changing|both`. `uses` starts as both, the changing one first.
void declare_rhs_uses(CLI::App& command, std::vector<RhsUse>& uses);
/// Those of them that the data type can have. Throws if there are none.
std::vector<RhsUse> uses_for(DataType dtype,
                             std::vector<RhsUse> wanted = {RhsUse::Changing, RhsUse::Constant});

/// Those of them in which to measure a row: the one that it ran in, if it says. May be empty.
std::vector<RhsUse> uses_for(const shapes::Counted& entry, const std::vector<RhsUse>& wanted);

void warn(const std::string& message);

}  // namespace mlgo::cli
