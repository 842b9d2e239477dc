# Debian's and Ubuntu's cross compiler (g++-aarch64-linux-gnu). Tests run under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)

# Only fmt's headers are used, so the host's package serves.
file(GLOB host_fmt "/usr/lib/*/cmake/fmt")
list(APPEND CMAKE_PREFIX_PATH ${host_fmt})

# Static libraries build without this file. Programs need it: ocl-icd-opencl-dev:arm64.
set(OpenCL_LIBRARY /usr/lib/aarch64-linux-gnu/libOpenCL.so CACHE FILEPATH "The board's ICD loader")
