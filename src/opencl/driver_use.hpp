#pragma once

#include <new>

namespace mlgo::opencl {

/// Whether this process was forked from one in which OpenCL had started. The driver's threads do
/// not exist here, and its locks may be held for ever, so it must not be called.
bool is_forked() noexcept;

/// Throws an Error that says why, if `is_forked`.
void refuse_if_forked();

/// To be called once a driver has answered: from then on, forks and the exit matter.
void note_driver_started();

/// Held around calls to the driver, so that `exit` on another thread does not destroy the driver's
/// globals under them. The exit waits for the uses that have begun, and later ones wait for the
/// process to end. Uses may nest.
class DriverUse {
 public:
  /// Throws in a forked child.
  DriverUse();
  /// Neither throws nor waits: it is false where the other would.
  explicit DriverUse(std::nothrow_t) noexcept;
  DriverUse(const DriverUse&) = delete;
  DriverUse& operator=(const DriverUse&) = delete;
  ~DriverUse();

  explicit operator bool() const noexcept { return has_begun_; }

 private:
  bool has_begun_ = true;
};

/// Calls one of the `clRelease` functions, or leaves the object to the end of the process.
template <typename Release, typename Handle>
int release_if_safe(Release release, Handle handle) noexcept {
  const DriverUse use(std::nothrow);
  return use ? release(handle) : 0;
}

/// Calls one of the `clRetain` functions, except where nothing will be released.
template <typename Retain, typename Handle>
int retain_if_safe(Retain retain, Handle handle) noexcept {
  return is_forked() ? 0 : retain(handle);
}

}  // namespace mlgo::opencl
