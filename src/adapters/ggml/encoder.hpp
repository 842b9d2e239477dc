#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "adapters/ggml/engine.hpp"
#include "adapters/ggml/view.hpp"

namespace mlgo::ggml {

inline std::size_t ceil_div(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

/// The smallest that is no less than `value`.
inline std::size_t power_of_two_for(std::size_t value) {
  std::size_t power = 1;
  while (power < value) power *= 2;
  return power;
}

/// A launch with its arguments bound. `enqueue` may give an event, if it is asked for one.
struct Step {
  std::string name;
  std::function<void(cl_event*)> enqueue;
};

/// A back end's own device memory: numbered buffers, which only grow.
class Scratch {
 public:
  explicit Scratch(Engine& engine) : engine_(engine) {}

  cl_mem reserve(std::size_t index, std::size_t bytes);
  /// Returns whether any buffer has grown. If so, the steps made until now must not run.
  bool release_outgrown();

 private:
  struct Piece {
    Handle<cl_mem> memory;
    std::size_t bytes = 0;
  };

  Engine& engine_;
  std::map<std::size_t, Piece> pieces_;
  std::vector<Handle<cl_mem>> outgrown_;
};

/// Collects the steps of one graph. Each launch has a kernel object of its own, so running the
/// graph again sets no argument.
class Encoder {
 public:
  /// `most_threads` is a power of two.
  Encoder(Engine& engine, Scratch& scratch, std::size_t most_threads);

  Engine& engine() const { return engine_; }

  /// On a CPU, work-items that share a row would only take turns, so each row gets one.
  bool is_serial() const { return is_serial_; }
  /// The size of a work-group that shares `items` pieces of work.
  std::size_t threads_for(std::size_t items) const;

  /// Memory that lasts until the next call for the same one of the `kTemporaries` buffers.
  View temporary(std::size_t buffer, const Sizes& sizes, ggml_type type = GGML_TYPE_F32);
  /// Floats that last to the end of the graph, and whether this is the first call with that key.
  std::pair<View, bool> table(const std::string& key, const Sizes& sizes);

  /// A View is two of the kernel's arguments, and anything else is one.
  template <typename... Arguments>
  void launch(const Kernel& kernel, std::size_t groups, const Arguments&... arguments) {
    if (groups == 0) return;
    const Handle<cl_kernel> instance = engine_.programs().instantiate(kernel);
    cl_uint index = 0;
    (bind(instance.get(), index, arguments), ...);
    add_launch(kernel, instance, groups);
  }

  /// For kernels with a work-item to each element, or to each vector.
  Kernel elementwise(const char* name, std::size_t width = 1) const;
  /// For kernels with a work-group to each row of x.
  Kernel row_wise(const char* name, const View& x, std::size_t width) const;
  static std::size_t groups_for(const Kernel& kernel, std::size_t items) {
    return ceil_div(items, kernel.threads);
  }

  /// Makes sure, on each run, that a quantised tensor has the form that the next step reads.
  void require_packed(const ggml_tensor& tensor);
  void require_unpacked(const ggml_tensor& tensor);

  void add(Step step) { steps_.push_back(std::move(step)); }
  std::vector<Step> take_steps() { return std::move(steps_); }

 private:
  static void bind_bytes(cl_kernel kernel, cl_uint& index, const void* value, std::size_t bytes);
  static void bind(cl_kernel kernel, cl_uint& index, const View& view);
  template <typename Value>
  static void bind(cl_kernel kernel, cl_uint& index, const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value> && alignof(Value) == 4);
    bind_bytes(kernel, index, &value, sizeof value);
  }
  void add_launch(const Kernel& kernel, const Handle<cl_kernel>& instance, std::size_t groups);
  static constexpr std::size_t kTemporaries = 4;

  Engine& engine_;
  Scratch& scratch_;
  bool is_serial_;
  std::size_t most_threads_;
  std::vector<Step> steps_;
  std::map<std::string, View> tables_;
};

}  // namespace mlgo::ggml
