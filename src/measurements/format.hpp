#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "measurements/record.hpp"

// The measurements file holds one JSON object a line: a run, then its rows, then perhaps another
// run. Files therefore concatenate, and a writer that is cut off loses at most its last line.
namespace mlgo::measurements {

/// Version 2 has the same fields as 1, with more data types and kernels.
inline constexpr int kVersion = 3;

/// Also for what a compressed file unpacks to.
inline constexpr std::size_t kMaxFileBytes = std::size_t{2} << 30;

/// Whether a file starts as measurements do, rather than as a table.
bool is_ours(std::string_view bytes);

/// Throws a ParseError. Half a line at the end of a run's file is only a warning.
File parse(std::string_view bytes, const std::string& name);
std::string read_bytes(const std::string& path);
inline File load(const std::string& path) { return parse(read_bytes(path), path); }

/// These end in a newline.
std::string to_line(const Run& run);
std::string to_line(const Row& row);

std::string to_string(Status status);  ///< `ok`, `wrong`
std::optional<Status> status_named(std::string_view name);

}  // namespace mlgo::measurements
