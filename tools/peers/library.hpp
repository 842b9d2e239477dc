#pragma once

#include <string>
#include <vector>

namespace mlgo::peers {

/// A shared library that is opened while the program runs, and stays until it ends.
class Library {
 public:
  /// Opens the first of `names` that loads. If none does, throws an Error that ends in `advice`.
  Library(const std::vector<std::string>& names, const std::string& advice);

  /// Sets `function` to the symbol, or throws.
  template <typename Function>
  void bind(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(address_of(name));
  }

  /// The file that was loaded, with links followed: its name often holds the version.
  std::string file_name() const;

 private:
  void* address_of(const char* name) const;

  void* handle_ = nullptr;
};

}  // namespace mlgo::peers
