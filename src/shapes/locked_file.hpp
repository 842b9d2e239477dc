#pragma once

#include <string>
#include <string_view>

#include "os/exclusive_file.hpp"

namespace mlgo::shapes {

/// A file, made if need be, that no other process of ours holds meanwhile. Where a function returns
/// false, `fail` throws the cause.
class LockedFile : public os::ExclusiveFile {
 public:
  enum class IfBusy { Wait, Throw };

  LockedFile(std::string file_path, IfBusy if_busy);

  /// Adds all of the bytes or none.
  bool append(std::string_view bytes) const;
  [[noreturn]] void fail(std::string_view advice = {}) const;
};

}  // namespace mlgo::shapes
