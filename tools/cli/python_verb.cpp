#include "cli/python_verb.hpp"

#include <filesystem>
#include <system_error>

#include "base/environment.hpp"
#include "mlgo/error.hpp"
#include "os/program.hpp"

namespace mlgo::cli {
namespace {

std::string interpreter() {
  if (std::string named = environment("MLGO_PYTHON"); !named.empty()) return named;
  // In a virtual environment that is not active, the package belongs to the Python beside us.
  const auto beside =
      std::filesystem::u8path(os::program_path()).replace_filename(os::python_name());
  return std::filesystem::exists(beside) ? beside.u8string() : os::python_name();
}

bool has_package(const std::string& python) {
  return !os::run_to_end(
      {python, "-c",
       "import sys; from importlib.util import find_spec;"
       "spec = find_spec('mlgo'); sys.exit(spec is None or spec.origin is None)"});
}

}  // namespace

void become_python_verb(const std::vector<std::string>& verb_and_arguments) {
  const std::string python = interpreter();
  std::vector<std::string> words = {python, "-m", "mlgo"};
  words.insert(words.end(), verb_and_arguments.begin(), verb_and_arguments.end());
  // Verbs that tune call back into this very program.
  if (!os::environment_variable("MLGO_PROGRAM")) {
    os::set_environment("MLGO_PROGRAM", os::program_path());
  }
  try {
    if (has_package(python)) os::become_program(words);
  } catch (const std::system_error& error) {
    throw Error(
        ErrorCode::Unsupported,
        "cannot start '" + python + "': " + error.code().message() +
            ". This verb needs Python 3; install it, or name an interpreter in MLGO_PYTHON");
  }
  throw Error(ErrorCode::Unsupported,
              "'" + verb_and_arguments.front() + "' needs the mlgo Python package, which '" +
                  python +
                  "' does not have. Run 'pip install .' in mlgo's source folder, or name "
                  "another interpreter in MLGO_PYTHON");
}

}  // namespace mlgo::cli
