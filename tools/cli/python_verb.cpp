#include "cli/python_verb.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "cli/this_program.hpp"
#include "mlgo/error.hpp"

namespace mlgo::cli {
namespace {

std::string interpreter() {
  const char* named = std::getenv("MLGO_PYTHON");
  if (named != nullptr && *named != '\0') return named;
  // In a virtual environment that is not active, the package belongs to the python3 beside us.
  const std::filesystem::path beside = this_program().replace_filename("python3");
  return std::filesystem::exists(beside) ? beside.string() : "python3";
}

std::vector<char*> as_argv(std::vector<std::string>& words) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  return argv;
}

[[noreturn]] void cannot_start(const std::string& python, int error) {
  throw Error(ErrorCode::Unsupported,
              "cannot start '" + python + "': " + std::strerror(error) +
                  ". This verb needs Python 3; install it, or name an interpreter in MLGO_PYTHON");
}

bool has_package(const std::string& python) {
  std::vector<std::string> words = {
      python, "-c",
      "import sys; from importlib.util import find_spec;"
      "spec = find_spec('mlgo'); sys.exit(spec is None or spec.origin is None)"};
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, python.c_str(), nullptr, nullptr, as_argv(words).data(), environ);
  if (error != 0) cannot_start(python, error);
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

void become_python_verb(const std::vector<std::string>& verb_and_arguments) {
  const std::string python = interpreter();
  if (!has_package(python)) {
    throw Error(ErrorCode::Unsupported,
                "'" + verb_and_arguments.front() + "' needs the mlgo Python package, which '" +
                    python +
                    "' does not have. Run 'pip install .' in mlgo's source folder, or name "
                    "another interpreter in MLGO_PYTHON");
  }
  // Verbs that tune call back into this very program.
  setenv("MLGO_PROGRAM", this_program().c_str(), /*replace=*/0);
  std::vector<std::string> words = {python, "-m", "mlgo"};
  words.insert(words.end(), verb_and_arguments.begin(), verb_and_arguments.end());
  execvp(python.c_str(), as_argv(words).data());
  cannot_start(python, errno);
}

}  // namespace mlgo::cli
