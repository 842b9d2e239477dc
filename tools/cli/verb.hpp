#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace mlgo::cli {

enum ExitStatus : int { kDone = 0, kFailed = 1, kBadUsage = 2 };

/// A command line that cannot be right. Any other exception is a failed run.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One verb of the program. Results go to standard output, and all else to standard error.
class Verb {
 public:
  virtual ~Verb() = default;

  virtual void declare(CLI::App& command) = 0;
  virtual ExitStatus run() = 0;
};

struct VerbEntry {
  std::string name;
  std::string summary;                          ///< Empty hides the verb from the help.
  std::function<std::unique_ptr<Verb>()> make;  ///< Unset for a verb of the Python package.
};

/// In the order that the help lists them.
const std::vector<VerbEntry>& verbs();

}  // namespace mlgo::cli
