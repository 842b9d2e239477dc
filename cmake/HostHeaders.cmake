# For a toolchain file. Every library that mlgo uses is headers alone, so the host's packages serve
# any target. They are searched last, so that the host's C library does not hide the target's.
set(CMAKE_C_FLAGS_INIT "-idirafter /usr/include")
set(CMAKE_CXX_FLAGS_INIT "-idirafter /usr/include")
file(GLOB host_fmt "/usr/lib/*/cmake/fmt")
list(APPEND CMAKE_PREFIX_PATH /usr ${host_fmt})
