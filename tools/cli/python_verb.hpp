#pragma once

#include <string>
#include <vector>

namespace mlgo::cli {

/// Replaces this process with `python3 -m mlgo VERB …`. Throws an Error that says what to install
/// if there is no interpreter, or no package.
[[noreturn]] void become_python_verb(const std::vector<std::string>& verb_and_arguments);

}  // namespace mlgo::cli
