#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "gemm/run/engine.hpp"

namespace mlgo::gemm {

struct BufferList {
  std::array<cl_mem, 6> buffers{};
  std::size_t count = 0;

  void append(std::initializer_list<cl_mem> more) {
    for (cl_mem buffer : more) buffers.at(count++) = buffer;
  }
};

/// A built kernel may allow smaller work-groups than its device does.
struct GroupTooLarge : Error {
  GroupTooLarge(const std::string& kernel, std::size_t its_limit, std::size_t wanted);
  /// For an error of which only the text is left.
  static bool is_message(std::string_view text);

  std::size_t limit;
};

/// The driver would not enqueue a kernel, through no fault of the caller's.
struct LaunchFailed : Error {
  LaunchFailed(const std::string& message, bool written)
      : Error(ErrorCode::OpenCL, message), has_written(written) {}

  bool has_written;  ///< A launch before it writes to C, so the call cannot be made again.
};

/// One kernel launch of a run. Not thread-safe, as `clSetKernelArg` is not.
struct Step {
  using Range = std::array<std::size_t, 2>;

  /// Throws GroupTooLarge if the built kernel cannot have such a work-group.
  Step(Engine& engine, const opencl::ProgramSource& source, opencl::Wait wait, Range its_local,
       Range groups);
  /// For a kernel that works with any group: it gets the largest that it allows, up to `most`.
  static Step of_helper(Engine& engine, const opencl::ProgramSource& source, opencl::Wait wait,
                        Range items, std::size_t most = 64);

  /// Every kernel takes buffers, and then one struct. `more` is for those of an Epilogue.
  template <typename Arguments>
  void bind(std::initializer_list<cl_mem> buffers, const Arguments& arguments,
            const BufferList& more = {}) {
    cl_uint index = 0;
    for (cl_mem buffer : buffers) set_buffer(index++, buffer);
    for (std::size_t i = 0; i < more.count; ++i) set_buffer(index++, more.buffers[i]);
    set_struct(index, &arguments, sizeof arguments);
  }

  cl::Kernel kernel;
  Range local;
  Range global;
  /// If not 0, each launch takes at most this many groups (see common/partial_launches.cl).
  std::size_t most_groups = 0;
  bool writes_c = false;

 private:
  void set_buffer(cl_uint index, cl_mem buffer);
  void set_struct(cl_uint index, const void* arguments, std::size_t bytes);

  // Calls that would change nothing are skipped. A buffer is always set again, because a new one
  // may have a freed one's address.
  std::vector<char> bound_arguments_;
  unsigned null_buffers_ = 0;
};

/// Another kernel of the same program.
inline opencl::ProgramSource with_kernel(opencl::ProgramSource program, const char* name) {
  program.kernel = name;
  return program;
}

/// Enqueues steps that run one after another, on any kind of queue.
class Chain {
 public:
  /// `also_after`, if set, joins the wait list. A chain of a single step that borrows no scratch
  /// need not ask what kind of queue it has.
  Chain(cl_command_queue queue, const Events& events, cl_event also_after, bool is_single);

  /// For a first step that reads nothing of the caller's. It does not wait for the caller's events,
  /// so it runs even if one of them fails.
  void begin_with(const Step& step);
  void add(const Step& step) { enqueue(step, false); }
  void end_with(const Step& step) { enqueue(step, true); }
  /// Ends a chain that has nothing to do.
  void end();

  /// The latest step's event on a queue that runs out of order; else null.
  const cl::Event& latest() const { return latest_; }

 private:
  void enqueue(const Step& step, bool is_last);
  void launch(const Step& step, std::size_t first, std::size_t items, bool is_last);

  cl_command_queue queue_;
  Events events_;
  std::vector<cl_event> longer_wait_list_;
  bool is_out_of_order_ = false;
  bool has_written_ = false;
  cl::Event latest_;
};

}  // namespace mlgo::gemm
