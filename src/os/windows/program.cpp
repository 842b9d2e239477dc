#include "os/program.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "os/windows/spawning.hpp"
// This needs <windows.h> first.
#include <shellapi.h>

namespace mlgo::os {
namespace {

/// A Ctrl-C reaches both programs, and is left to the other.
DWORD status_of_run(const std::vector<std::string>& command, DWORD output) {
  const Spawned spawned = spawn(command, GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(output), 0);
  const PHANDLER_ROUTINE ignore = [](DWORD /*event*/) WINAPI -> BOOL { return TRUE; };
  SetConsoleCtrlHandler(ignore, TRUE);
  const DWORD status = exit_status_of(spawned.process.get());
  SetConsoleCtrlHandler(ignore, FALSE);
  return status;
}

}  // namespace

std::vector<std::string> start_program(int /*argc*/, char** /*argv*/) {
  // The console outlives this program, so its code page is put back.
  static const UINT code_page = GetConsoleOutputCP();
  if (SetConsoleOutputCP(CP_UTF8)) std::atexit([] { SetConsoleOutputCP(code_page); });

  // `argv` has lost the characters that the system's code page lacks.
  int count = 0;
  wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(to_utf8(words[i]));
  LocalFree(words);
  return arguments;
}

std::string program_path() {
  return text_from(
      [](wchar_t* buffer, DWORD size) { return GetModuleFileNameW(nullptr, buffer, size); });
}

std::string path_to_run_again() { return program_path(); }

const char* python_name() { return "python.exe"; }

// Libraries read the C runtime's copy, and these change the process's own too.
void set_environment(const char* name, const std::string& value) {
  _wputenv_s(to_utf16(name).c_str(), to_utf16(value).c_str());
}

void unset_environment(const char* name) { _wputenv_s(to_utf16(name).c_str(), L""); }

std::size_t usable_cores() { return std::max(std::thread::hardware_concurrency(), 1U); }

bool errors_go_to_terminal() {
  const HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(errors, &mode) &&
         SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void catch_interrupts(void (*handler)(int)) {
  // `signal` would forget the handler after the first Ctrl-C.
  static void (*on_interrupt)(int) = nullptr;
  on_interrupt = handler;
  SetConsoleCtrlHandler(
      [](DWORD /*event*/) WINAPI -> BOOL {
        on_interrupt(SIGINT);
        return TRUE;
      },
      TRUE);
  std::signal(SIGTERM, handler);
}

bool wait_until_output_is_unread() { return false; }

void survive_file_size_limit() {}

std::optional<std::string> run_to_end(std::vector<std::string> command) {
  const DWORD status = status_of_run(command, STD_ERROR_HANDLE);
  return status == 0 ? std::nullopt : std::optional(describe_end(status));
}

void become_program(std::vector<std::string> command) {
  // A process cannot be replaced, so this one waits.
  std::exit(static_cast<int>(status_of_run(command, STD_OUTPUT_HANDLE)));
}

}  // namespace mlgo::os
