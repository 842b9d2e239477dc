#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace mlgo::os {

/// A process with a two-way channel to this one, in place of its standard input. All that it prints
/// goes to our standard error, and a Ctrl-C does not reach it. It ends, along with the programs
/// that it runs, with this object or this process; on Linux, also with the thread that made it.
class Child {
 public:
  /// `command` starts with a path. Throws std::system_error.
  explicit Child(std::vector<std::string> command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// If the child has gone, the next `receive` says so.
  void send(const void* bytes, std::size_t size) const;
  /// Waits for all of the bytes. False if the child has gone.
  bool receive(void* bytes, std::size_t size) const;

  /// Tells it to end, and does not wait.
  void kill() const;
  /// Ends it, and says how it ended: "exited with status 3".
  std::string finish();

  /// Waits until a child has sent something or has gone, and says which have. Nulls are passed
  /// over.
  static std::vector<bool> wait_for_any(const std::vector<const Child*>& children,
                                        int most_milliseconds);

 private:
  std::intptr_t process_ = 0;  ///< Its id, or on Windows its handle. 0 once it has finished.
  std::intptr_t group_ = 0;    ///< The same for its process group, or on Windows its job.
  std::intptr_t channel_ = 0;
};

// The child's side.

/// From here on this process ends with its parent, and a crash leaves no core file or dialog.
/// False if the parent has gone already.
bool attach_to_parent();
void send_to_parent(const void* bytes, std::size_t size);
bool receive_from_parent(void* bytes, std::size_t size);

}  // namespace mlgo::os
