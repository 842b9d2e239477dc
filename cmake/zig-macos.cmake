# Compiles for an Apple silicon Mac from Linux, with Zig's Clang, which carries macOS's C headers and
# libc++. The program `zig` must be on the PATH.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER zig cc -target aarch64-macos.13.3)
set(CMAKE_CXX_COMPILER zig c++ -target aarch64-macos.13.3)
foreach(language C CXX)
  set(CMAKE_${language}_ARCHIVE_CREATE "zig ar qcs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_FINISH "")
endforeach()
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
# Only shared libraries need it, but CMake insists on one.
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "")
include("${CMAKE_CURRENT_LIST_DIR}/HostHeaders.cmake")
