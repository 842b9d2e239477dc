#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

// What a whole program may do, and a library may not. Text is UTF-8 on Windows too.
namespace mlgo::os {

/// To be called first in `main`. Gives the arguments, without the program's name.
std::vector<std::string> start_program(int argc, char** argv);

std::string program_path();
/// A path that starts this program again, even after its file has been replaced, where the system
/// has one.
std::string path_to_run_again();
/// The file name of Python 3.
const char* python_name();

void set_environment(const char* name, const std::string& value);
void unset_environment(const char* name);

/// The cores that this process may run on.
std::size_t usable_cores();

/// Whether standard error is a terminal that obeys escape codes.
bool errors_go_to_terminal();

/// Calls `handler`, as a signal does, in place of ending on a Ctrl-C or a request to terminate.
void catch_interrupts(void (*handler)(int));

/// Waits until nothing reads standard output any more. False if that cannot be known.
bool wait_until_output_is_unread();

/// Makes a limit on file size an error like a full disk, where it would end the process.
void survive_file_size_limit();

// These two look for the program on the PATH, and throw std::system_error if it cannot start.

/// Waits for the program. All that it prints goes to our standard error, and a Ctrl-C ends it but
/// not us. Gives nothing if it succeeds, and else how it ended: "exited with status 3".
std::optional<std::string> run_to_end(std::vector<std::string> command);
/// The program takes over this one's streams, and gives the exit status.
[[noreturn]] void become_program(std::vector<std::string> command);

}  // namespace mlgo::os
