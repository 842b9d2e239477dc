#pragma once

// The public API needs only OpenCL 1.2's C types, and leaves the caller's own target alone.
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <CL/cl.h>
