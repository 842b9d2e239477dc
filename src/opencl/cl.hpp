#pragma once

// OpenCL-CLHPP, held to version 1.2. Its exceptions stay off: `check` makes ours.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120

#include "mlgo/opencl.hpp"
#include "opencl/status.hpp"

// After the target version is set.
#include <CL/opencl.hpp>
