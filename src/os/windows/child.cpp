#include "os/child.hpp"

#include <atomic>

#include "os/windows/spawning.hpp"

namespace mlgo::os {
namespace {

HANDLE as_handle(std::intptr_t number) { return reinterpret_cast<HANDLE>(number); }

/// An event and the state of one read or write, which must stay in place until that has ended.
struct Transfer {
  Transfer() { state.hEvent = done.get(); }
  Handle done = owned(CreateEventW(nullptr, TRUE, FALSE, nullptr));
  OVERLAPPED state{};
};

/// Calls ReadFile or WriteFile until all of the bytes have gone through.
template <typename Call, typename Byte>
bool transfer_all(Call call, HANDLE pipe, Byte* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    Transfer transfer;
    DWORD count = 0;
    if (!call(pipe, bytes + done, static_cast<DWORD>(size - done), &count, &transfer.state) &&
        (GetLastError() != ERROR_IO_PENDING ||
         !GetOverlappedResult(pipe, &transfer.state, &count, TRUE))) {
      return false;
    }
    done += count;
  }
  return true;
}

bool is_readable(HANDLE pipe) {
  DWORD waiting = 0;
  return !PeekNamedPipe(pipe, nullptr, 0, nullptr, &waiting, nullptr) || waiting > 0;
}

}  // namespace

Child::Child(std::vector<std::string> command) {
  // Only a pipe with a name goes both ways, and can be waited for.
  constexpr DWORD kBufferBytes = 65536;
  static std::atomic<unsigned> serial{0};
  const std::wstring name = LR"(\\.\pipe\mlgo-)" + std::to_wstring(GetCurrentProcessId()) + L"-" +
                            std::to_wstring(serial++);
  Handle ours = owned(CreateNamedPipeW(
      name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
      PIPE_REJECT_REMOTE_CLIENTS, 1, kBufferBytes, kBufferBytes, 0, nullptr));
  if (!ours) throw std::system_error(last_error());
  const Handle theirs = owned(CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr,
                                          OPEN_EXISTING, 0, nullptr));
  if (!theirs) throw std::system_error(last_error());

  Spawned spawned =
      spawn(command, theirs.get(), GetStdHandle(STD_ERROR_HANDLE), CREATE_NEW_PROCESS_GROUP);
  process_ = reinterpret_cast<std::intptr_t>(spawned.process.release());
  group_ = reinterpret_cast<std::intptr_t>(spawned.job.release());
  channel_ = reinterpret_cast<std::intptr_t>(ours.release());
}

Child::~Child() {
  finish();
  CloseHandle(as_handle(group_));
  CloseHandle(as_handle(channel_));
}

void Child::send(const void* bytes, std::size_t size) const {
  transfer_all(WriteFile, as_handle(channel_), static_cast<const char*>(bytes), size);
}

bool Child::receive(void* bytes, std::size_t size) const {
  if (transfer_all(ReadFile, as_handle(channel_), static_cast<char*>(bytes), size)) return true;
  // Its pipe may close before its status is set, which killing it would then overwrite.
  constexpr DWORD kLongestEndMilliseconds = 2000;
  if (process_ != 0) WaitForSingleObject(as_handle(process_), kLongestEndMilliseconds);
  return false;
}

void Child::kill() const { TerminateJobObject(as_handle(group_), 1); }

std::string Child::finish() {
  kill();
  const Handle process = owned(as_handle(process_));
  process_ = 0;
  return describe_end(process ? exit_status_of(process.get()) : 0);
}

std::vector<bool> Child::wait_for_any(const std::vector<const Child*>& children,
                                      int most_milliseconds) {
  // A read of no bytes ends when there are some, and takes none.
  std::vector<Transfer> reads(children.size());
  std::vector<HANDLE> events;
  std::vector<std::size_t> waiting;
  bool must_wait = true;
  for (std::size_t i = 0; i < children.size() && must_wait; ++i) {
    if (children[i] == nullptr || events.size() == MAXIMUM_WAIT_OBJECTS) continue;
    char none = 0;
    must_wait = !ReadFile(as_handle(children[i]->channel_), &none, 0, nullptr, &reads[i].state) &&
                GetLastError() == ERROR_IO_PENDING;
    if (!must_wait) break;
    events.push_back(reads[i].done.get());
    waiting.push_back(i);
  }
  const auto timeout = static_cast<DWORD>(most_milliseconds);
  if (must_wait && events.empty()) {
    Sleep(timeout);
  } else if (must_wait) {
    WaitForMultipleObjects(static_cast<DWORD>(events.size()), events.data(), FALSE, timeout);
  }
  for (const std::size_t i : waiting) {
    DWORD count = 0;
    CancelIoEx(as_handle(children[i]->channel_), &reads[i].state);
    GetOverlappedResult(as_handle(children[i]->channel_), &reads[i].state, &count, TRUE);
  }

  std::vector<bool> is_ready(children.size());
  for (std::size_t i = 0; i < children.size(); ++i) {
    is_ready[i] = children[i] != nullptr && is_readable(as_handle(children[i]->channel_));
  }
  return is_ready;
}

bool attach_to_parent() {
  // The parent's job ends this process.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS*)
                                  WINAPI -> LONG { return EXCEPTION_EXECUTE_HANDLER; });
  return true;
}

void send_to_parent(const void* bytes, std::size_t size) {
  transfer_all(WriteFile, GetStdHandle(STD_INPUT_HANDLE), static_cast<const char*>(bytes), size);
}

bool receive_from_parent(void* bytes, std::size_t size) {
  return transfer_all(ReadFile, GetStdHandle(STD_INPUT_HANDLE), static_cast<char*>(bytes), size);
}

}  // namespace mlgo::os
