// Prints the version of the first OpenCL platform, or why there is none. It links no OpenCL.
#include <cstdio>
#include <exception>

#include "mlgo/opencl.hpp"

int main() try {
  cl_platform_id platform = nullptr;
  char version[1024] = {};
  if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
      clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, nullptr) !=
          CL_SUCCESS) {
    std::puts("there is no platform");
    return 1;
  }
  std::printf("platform: %s\n", version);
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
