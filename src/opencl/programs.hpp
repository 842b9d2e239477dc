#pragma once

#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "mlgo/device.hpp"
#include "opencl/binary_cache.hpp"
#include "opencl/cl.hpp"
#include "opencl/program_source.hpp"

namespace mlgo::opencl {

enum class Wait : bool { No, Yes };

/// Thrown under `Wait::No` for a program that is not built yet.
struct NotBuilt : std::exception {};

/// The compiler refused the source. Unlike a lack of memory, that will happen again.
struct BuildFailed : Error {
  using Error::Error;
};

/// Builds each program once for one context and device. Thread-safe: threads that want different
/// programs do not wait for one another.
class Programs {
 public:
  using Warn = std::function<void(const std::string&)>;

  Programs(cl::Context context, const Device& device, BinaryCache cache, Warn warn);

  /// A new kernel object, whose arguments are the caller's alone.
  cl::Kernel kernel(const ProgramSource& source, Wait wait);

  /// Whether this build has passed the check called `check`, in any process that shares the cache.
  bool has_passed(const ProgramSource& source, const std::string& check) const;
  /// A binary that fails leaves the cache, in case it is only stale.
  void note_check(const ProgramSource& source, const std::string& check, bool passed) const;

 private:
  using Name = std::pair<const void*, std::string>;

  std::string key_of(const ProgramSource& source) const;
  std::string key_of(const ProgramSource& source, const std::string& check) const;
  cl::Program program(const ProgramSource& source, Wait wait);
  cl::Program load_or_compile(const ProgramSource& source, std::string& warning) const;
  std::string rewritten(const cl::Program& program, const ProgramSource& source) const;
  cl::Program load(const std::string& binary, const ProgramSource& source) const;
  cl::Program compile(const ProgramSource& source) const;
  void build(const cl::Program& program, const ProgramSource& source) const;
  std::string binary_of(const cl::Program& program) const;

  const cl::Context context_;
  const cl_device_id device_;
  bool compiles_to_ptx_;
  const std::string device_key_;
  const BinaryCache cache_;
  const BinaryCache checks_;
  const Warn warn_;

  std::mutex mutex_;
  std::map<Name, std::shared_future<cl::Program>> programs_;
};

}  // namespace mlgo::opencl
