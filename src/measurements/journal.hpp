#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "measurements/record.hpp"
#include "shapes/locked_file.hpp"

namespace mlgo::measurements {

/// A measurements file that one run appends to. It only ever grows by whole lines, so whatever
/// ends the run, the rows before survive. A file that stays empty is removed.
class Journal {
 public:
  /// Throws if the file is not a measurements file, or if another run has it.
  Journal(const std::string& path, const Run& run);
  ~Journal();

  /// What the file held before.
  const File& earlier() const { return earlier_; }

  void append(const std::vector<Row>& rows);
  /// Writes a run's first line, which may have more fields than ours, with no rows to follow.
  void append_run(const std::string& line);

 private:
  void write(const std::string& text);

  std::string path_;
  shapes::LockedFile file_;
  File earlier_;
  std::size_t size_ = 0;
  std::string preamble_;  ///< Goes ahead of this run's first row.
};

}  // namespace mlgo::measurements
