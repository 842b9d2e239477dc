#include "opencl/programs.hpp"

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "mlgo/error.hpp"
#include "opencl/ptx_check.hpp"

namespace mlgo::opencl {
namespace {

constexpr std::size_t kMostLogBytes = 2000;

cl::Kernel kernel_in(const cl::Program& program, const ProgramSource& source) {
  cl_int status = CL_SUCCESS;
  cl::Kernel made(program, source.kernel.c_str(), &status);
  check(status, "clCreateKernel");
  return made;
}

}  // namespace

Programs::Programs(cl::Context context, const Device& device, BinaryCache cache, Warn warn)
    : context_(std::move(context)),
      device_(device.id),
      compiles_to_ptx_(device.compute_capability != 0),
      // A Mali's driver version is the same for many releases. Its device version tells them apart.
      device_key_(join({device.platform, device.name, device.driver, device.version}) + "\n"),
      cache_(std::move(cache)),
      checks_(cache_.subfolder("checks")),
      warn_(std::move(warn)) {}

cl::Kernel Programs::kernel(const ProgramSource& source, Wait wait) {
  const DriverUse use;
  return kernel_in(program(source, wait), source);
}

std::string Programs::key_of(const ProgramSource& source) const {
  return device_key_ + source.options + "\n" + std::string(source.text);
}

std::string Programs::key_of(const ProgramSource& source, const std::string& check) const {
  return device_key_ + source.options + "\n" + digest(source.text) + "\n" + check;
}

bool Programs::has_passed(const ProgramSource& source, const std::string& check) const {
  return checks_.is_on() && checks_.find(key_of(source, check));
}

void Programs::note_check(const ProgramSource& source, const std::string& check,
                          bool passed) const {
  if (!cache_.is_on()) return;
  if (!passed) return cache_.erase(key_of(source));
  try {
    checks_.store(key_of(source, check), "passed");
  } catch (const Error&) {
    // Storing the binary has already warned, and the next process only checks again.
  }
}

cl::Program Programs::program(const ProgramSource& source, Wait wait) {
  const Name name{source.text.data(), source.options};
  std::unique_lock lock(mutex_);
  if (const auto known = programs_.find(name); known != programs_.end()) {
    const std::shared_future<cl::Program> result = known->second;
    lock.unlock();
    if (wait == Wait::No && result.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      throw NotBuilt();
    }
    return result.get();
  }
  if (wait == Wait::No) throw NotBuilt();

  std::promise<cl::Program> promise;
  programs_.emplace(name, promise.get_future());
  lock.unlock();
  std::string warning;
  try {
    cl::Program built = load_or_compile(source, warning);
    promise.set_value(built);
    // Only now, since whoever hears of it may ask for this very program.
    if (!warning.empty()) warn_(warning);
    return built;
  } catch (const BuildFailed&) {
    promise.set_exception(std::current_exception());
    throw;
  } catch (...) {
    promise.set_exception(std::current_exception());
    lock.lock();
    programs_.erase(name);
    throw;
  }
}

cl::Program Programs::load_or_compile(const ProgramSource& source, std::string& warning) const {
  const std::string key = key_of(source);
  if (const auto binary = cache_.find(key)) {
    try {
      cl::Program loaded = load(*binary, source);
      kernel_in(loaded, source);  // Some drivers find the fault only now.
      return loaded;
    } catch (const OutOfMemory&) {
      throw;
    } catch (const Error&) {
      cache_.erase(key);  // The driver has changed without saying so.
    }
  }
  cl::Program compiled = compile(source);
  if (const auto name = compiles_to_ptx_ ? unset_address(binary_of(compiled)) : std::nullopt) {
    throw BuildFailed(ErrorCode::OpenCL, "the driver miscompiled the kernel '" + source.kernel +
                                             "': its PTX never sets the address " + *name);
  }
  if (source.rewrite != nullptr) compiled = load(rewritten(compiled, source), source);
  if (!cache_.is_on()) {
    if (cache_.lacks_a_folder()) {
      warning =
          "compiled kernels are not being kept, as there is no home folder. Set MLGO_CACHE_DIR or "
          "the option cache_dir to a folder, or to empty text for none";
    }
    return compiled;
  }
  // Arm's driver finishes compiling here, and only then does the binary hold machine code.
  kernel_in(compiled, source);
  try {
    cache_.store(key, binary_of(compiled));
  } catch (const Error& error) {
    // Without the file's name, so that the warning is the same for every kernel.
    const std::string_view what = error.what();
    warning = "compiled kernels are not being kept (" +
              std::string(trim(what.substr(what.rfind(':') + 1))) +
              "). Set MLGO_CACHE_DIR to a folder that can be written";
  }
  return compiled;
}

std::string Programs::rewritten(const cl::Program& program, const ProgramSource& source) const {
  std::string binary = binary_of(program);
  try {
    return source.rewrite(std::move(binary));
  } catch (const Error& error) {
    throw BuildFailed(error.code(), error.what());
  }
}

cl::Program Programs::load(const std::string& binary, const ProgramSource& source) const {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int status = CL_SUCCESS;
  cl::Program loaded(
      clCreateProgramWithBinary(context_(), 1, &device_, &size, &bytes, nullptr, &status));
  check(status, "clCreateProgramWithBinary");
  build(loaded, source);
  return loaded;
}

cl::Program Programs::compile(const ProgramSource& source) const {
  cl_int status = CL_SUCCESS;
  cl::Program compiled(context_, std::string(source.text), false, &status);
  check(status, "clCreateProgramWithSource");
  build(compiled, source);
  return compiled;
}

void Programs::build(const cl::Program& program, const ProgramSource& source) const {
  const cl_int status =
      clBuildProgram(program(), 1, &device_, source.options.c_str(), nullptr, nullptr);
  const std::string call = "clBuildProgram for the kernel '" + source.kernel + "'";
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
    const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(cl::Device(device_, true));
    throw BuildFailed(ErrorCode::OpenCL, call + " failed with " + describe_status(status) + ": " +
                                             log.substr(0, kMostLogBytes));
  }
  check(status, call.c_str());
}

std::string Programs::binary_of(const cl::Program& program) const {
  // A program has a binary for each device of its context, and only ours is built.
  cl_int status = CL_SUCCESS;
  const std::vector<cl::Device> devices = program.getInfo<CL_PROGRAM_DEVICES>(&status);
  check(status, "clGetProgramInfo");
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>(&status);
  check(status, "clGetProgramInfo");
  for (std::size_t i = 0; i < std::min(devices.size(), binaries.size()); ++i) {
    if (devices[i]() == device_ && !binaries[i].empty()) {
      return {binaries[i].begin(), binaries[i].end()};
    }
  }
  throw Error(ErrorCode::Unsupported, "the driver gives no program binaries");
}

}  // namespace mlgo::opencl
