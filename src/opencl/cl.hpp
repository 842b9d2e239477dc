#pragma once

// OpenCL-CLHPP, held to version 1.2. Its exceptions stay off: `check` makes ours.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120

#include "mlgo/opencl.hpp"
#include "opencl/driver_use.hpp"
#include "opencl/status.hpp"

// Its wrappers are also copied and destroyed in forked children and during the exit, where the
// driver must not be called. It has no hook for that but the functions' names.
#define clRetainContext(handle) mlgo::opencl::retain_if_safe(clRetainContext, handle)
#define clReleaseContext(handle) mlgo::opencl::release_if_safe(clReleaseContext, handle)
#define clRetainCommandQueue(handle) mlgo::opencl::retain_if_safe(clRetainCommandQueue, handle)
#define clReleaseCommandQueue(handle) mlgo::opencl::release_if_safe(clReleaseCommandQueue, handle)
#define clRetainMemObject(handle) mlgo::opencl::retain_if_safe(clRetainMemObject, handle)
#define clReleaseMemObject(handle) mlgo::opencl::release_if_safe(clReleaseMemObject, handle)
#define clRetainProgram(handle) mlgo::opencl::retain_if_safe(clRetainProgram, handle)
#define clReleaseProgram(handle) mlgo::opencl::release_if_safe(clReleaseProgram, handle)
#define clRetainKernel(handle) mlgo::opencl::retain_if_safe(clRetainKernel, handle)
#define clReleaseKernel(handle) mlgo::opencl::release_if_safe(clReleaseKernel, handle)
#define clRetainEvent(handle) mlgo::opencl::retain_if_safe(clRetainEvent, handle)
#define clReleaseEvent(handle) mlgo::opencl::release_if_safe(clReleaseEvent, handle)

// After the target version is set.
#include <CL/opencl.hpp>

#undef clRetainContext
#undef clReleaseContext
#undef clRetainCommandQueue
#undef clReleaseCommandQueue
#undef clRetainMemObject
#undef clReleaseMemObject
#undef clRetainProgram
#undef clReleaseProgram
#undef clRetainKernel
#undef clReleaseKernel
#undef clRetainEvent
#undef clReleaseEvent
