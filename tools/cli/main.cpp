#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <iostream>
#include <map>

#include "base/text.hpp"
#include "cli/python_verb.hpp"
#include "cli/verb.hpp"
#include "mlgo/heuristics.hpp"
#include "os/program.hpp"

namespace mlgo::cli {
namespace {

/// Python verbs parse their own arguments, so theirs are handed over untouched.
void check_verb(const std::vector<std::string>& words) {
  if (words.empty() || words.front().rfind('-', 0) == 0) return;
  const auto entry = std::find_if(verbs().begin(), verbs().end(), [&](const VerbEntry& verb) {
    return verb.name == words.front();
  });
  if (entry == verbs().end()) throw UsageError("there is no verb '" + words.front() + "'");
  if (!entry->make) become_python_verb(words);
}

ExitStatus parse_and_run(std::vector<std::string> words) {
  check_verb(words);

  CLI::App program("OpenCL GEMM that learns which kernel to launch.", "mlgo");
  program.allow_windows_style_options(false);  // A path may start with a slash there too.
  program.set_version_flag("--version", "mlgo " MLGO_VERSION);
  program.require_subcommand(0, 1);
  std::map<const CLI::App*, std::unique_ptr<Verb>> verb_of;
  for (const VerbEntry& entry : verbs()) {
    CLI::App* command = program.add_subcommand(entry.name, entry.summary);
    command->group(entry.summary.empty() ? "" : entry.make ? "Verbs" : "Verbs that need Python");
    if (entry.make) (verb_of[command] = entry.make())->declare(*command);
  }

  try {
    std::reverse(words.begin(), words.end());  // CLI11 consumes from the back.
    program.parse(words);
  } catch (const CLI::Success& help_or_version) {
    program.exit(help_or_version);
    return kDone;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (program.get_subcommands().empty()) {
    std::cerr << program.help();
    return kBadUsage;
  }
  const ExitStatus status = verb_of.at(program.get_subcommands().front())->run();
  if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw Error(ErrorCode::Io, "cannot write to standard output");
  }
  return status;
}

}  // namespace
}  // namespace mlgo::cli

int main(int argc, char** argv) {
  try {
    return mlgo::cli::parse_and_run(mlgo::os::start_program(argc, argv));
  } catch (const mlgo::cli::UsageError& error) {
    std::cerr << "mlgo: " << mlgo::printable_lines(error.what())
              << "\nRun with --help for the usage.\n";
    return mlgo::cli::kBadUsage;
  } catch (const mlgo::ParseError& error) {
    std::cerr << mlgo::printable(error.file()) << ':' << error.line() << ':' << error.column()
              << ": " << error.reason() << '\n'
              << error.excerpt() << '\n';
  } catch (const std::bad_alloc&) {
    std::cerr << "mlgo: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "mlgo: " << mlgo::printable_lines(error.what()) << '\n';
  }
  return mlgo::cli::kFailed;
}
