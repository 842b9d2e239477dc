#pragma once

#include <cstdio>
#include <vector>

#include "os/windows/win32.hpp"

namespace mlgo::os {

/// One line, which the C runtime splits into these words again.
inline std::wstring command_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += line.empty() ? "\"" : " \"";
    // Backslashes are doubled only before a quote.
    std::size_t backslashes = 0;
    for (const char c : word) {
      if (c == '"') line.append(backslashes + 1, '\\');
      backslashes = c == '\\' ? backslashes + 1 : 0;
      line += c;
    }
    line.append(backslashes, '\\') += '"';
  }
  return to_utf16(line);
}

/// A copy that a new process inherits. Empty if `handle` is none.
inline Handle inheritable(HANDLE handle) {
  HANDLE copy = nullptr;
  const HANDLE self = GetCurrentProcess();
  if (handle != INVALID_HANDLE_VALUE) {
    DuplicateHandle(self, handle, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
  }
  return owned(copy);
}

/// A process in a job, which ends along with all that it has started when the job is closed.
struct Spawned {
  Handle process;
  Handle job;
};

inline Spawned spawn(const std::vector<std::string>& command, HANDLE input, HANDLE output,
                     DWORD flags) {
  Handle job = owned(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  if (!job || !SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits,
                                       sizeof limits)) {
    throw std::system_error(last_error());
  }

  const Handle streams[] = {inheritable(input), inheritable(output),
                            inheritable(GetStdHandle(STD_ERROR_HANDLE))};
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = streams[0].get();
  startup.hStdOutput = streams[1].get();
  startup.hStdError = streams[2].get();
  PROCESS_INFORMATION started{};
  // Suspended, so that it starts nothing before it is in the job.
  if (!CreateProcessW(nullptr, command_line(command).data(), nullptr, nullptr, TRUE,
                      flags | CREATE_SUSPENDED, nullptr, nullptr, &startup, &started)) {
    throw std::system_error(last_error());
  }
  Handle process = owned(started.hProcess);
  const Handle thread = owned(started.hThread);
  if (!AssignProcessToJobObject(job.get(), process.get())) {
    const std::error_code cause = last_error();
    TerminateProcess(process.get(), 1);
    throw std::system_error(cause);
  }
  ResumeThread(thread.get());
  return {std::move(process), std::move(job)};
}

/// Waits for the process to end.
inline DWORD exit_status_of(HANDLE process) {
  DWORD status = 1;
  WaitForSingleObject(process, INFINITE);
  GetExitCodeProcess(process, &status);
  return status;
}

inline std::string describe_end(DWORD status) {
  // Faults have codes such as 0xC0000005.
  if (status < 0x80000000) return "exited with status " + std::to_string(status);
  char code[16];
  std::snprintf(code, sizeof code, "0x%08lX", status);
  return std::string("ended with the exception ") + code;
}

}  // namespace mlgo::os
