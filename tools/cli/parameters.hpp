#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "cli/verb.hpp"
#include "mlgo/query.hpp"

namespace mlgo::cli {

/// What a verb takes. Verbs describe their parameters here, so that only main.cpp pays for CLI11.
class Parameters {
 public:
  Parameter& flag(std::string names, bool& target, std::string help);
  Parameter& add(std::string names, std::string& target, std::string help);
  Parameter& add(std::string names, std::vector<std::string>& target, std::string help);
  Parameter& add(std::string names, std::uint32_t& target, std::string help);
  Parameter& add(std::string names, double& target, std::string help);
  /// For a value with a syntax of its own. Whatever `store` throws is reported as bad usage.
  Parameter& add(std::string names, std::function<void(const std::string&)> store,
                 std::string help);

  // The options that verbs share.
  Parameter& json(bool& target);
  Parameter& mlgo_file(std::string& target);  ///< Starts as `MLGO_FILE`.
  Parameter& device(std::string& target);
  Parameter& dtype(DataType& target);
  Parameter& shapes(std::vector<std::string>& target);
  Parameter& sizes(std::vector<std::uint32_t>& target);  ///< The arguments `M N K [B]`.

  const std::deque<Parameter>& all() const { return parameters_; }

 private:
  std::deque<Parameter> parameters_;
};

/// Throws a UsageError unless there are three sizes or four.
Shape shape_of(const std::vector<std::uint32_t>& sizes);

/// These read decimal digits only, and throw a UsageError for a negative number or other text.
std::uint32_t parse_whole_number(const std::string& text);
double parse_amount(const std::string& text);

}  // namespace mlgo::cli
