#pragma once

#include <CLI/App.hpp>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cli/verb.hpp"
#include "mlgo/query.hpp"

// The options that several verbs take, spelled and checked alike in each.
namespace mlgo::cli {

/// An option whose value has a syntax of its own. `store` is called for each value, and whatever it
/// throws is reported as bad usage.
CLI::Option* add_parsed(CLI::App& command, const std::string& names,
                        std::function<void(const std::string&)> store, const std::string& help);

void add_json(CLI::App& command, bool& target);
void add_mlgo_file(CLI::App& command, std::string& target);
void add_device(CLI::App& command, std::string& target);
void add_dtype(CLI::App& command, DataType& target);
void add_jobs(CLI::App& command, std::uint32_t& target);
/// The arguments `M N K [B]`.
CLI::Option* add_sizes(CLI::App& command, std::vector<std::uint32_t>& target);

/// Throws a UsageError unless there are three sizes or four.
Shape shape_of(const std::vector<std::uint32_t>& sizes);

/// These read decimal digits only, where CLI11 would take `010` for 8. They throw a UsageError for
/// a negative number or other text.
std::uint32_t parse_whole_number(const std::string& text);
double parse_amount(const std::string& text);

}  // namespace mlgo::cli
