# The library is chosen once in a process, so each case is a run of this program.
add_executable(first_platform first_platform.cpp)
mlgo_configure(first_platform)
target_link_libraries(first_platform PRIVATE mlgo_loader_layer)

add_library(partial_opencl MODULE partial_opencl.c)
add_library(no_opencl MODULE partial_opencl.c)
target_compile_definitions(no_opencl PRIVATE clGetPlatformIDs=something_else)

function(loader_test name library expected)
  add_test(NAME loader_${name} COMMAND first_platform)
  set_tests_properties(loader_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}"
                       ENVIRONMENT "MLGO_OPENCL_LIBRARY=${library}")
endfunction()

loader_test(finds_the_system "" "platform: OpenCL [1-9]")
# The system's library must not stand in for the one that was asked for.
loader_test(missing_file not-there "MLGO_OPENCL_LIBRARY names cannot be used:.*not-there")
loader_test(other_library $<TARGET_FILE:no_opencl> "no_opencl.*: it has no OpenCL functions")
loader_test(missing_function $<TARGET_FILE:partial_opencl>
            "partial_opencl.* has no clGetPlatformInfo")
