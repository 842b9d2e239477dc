#pragma once

#include <string>

namespace mlgo::shapes {

/// A file, made if need be and open for appending, that no other process of ours holds meanwhile.
/// The lock follows the name: it holds for a file that the previous holder replaced or removed.
class LockedFile {
 public:
  enum class IfBusy { Wait, Throw };

  LockedFile(const std::string& path, IfBusy if_busy);
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;
  ~LockedFile();

  int descriptor() const { return descriptor_; }

 private:
  int descriptor_ = -1;
};

}  // namespace mlgo::shapes
