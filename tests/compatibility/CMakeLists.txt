# Programs written against each release. Every later one must build and pass them as they are, so
# never edit one: add a program for the new version.
function(compatibility_test name source library)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library})
  if(MLGO_LOAD_OPENCL AND library STREQUAL "mlgo::mlgo")
    target_link_libraries(${name} PRIVATE mlgo_loader_layer)  # For its own calls to OpenCL.
  endif()
  target_compile_options(${name} PRIVATE -UNDEBUG -O0)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

if(NOT WIN32)  # There, its paths are not strings.
  compatibility_test(compatible_heuristics heuristics_0_1.cpp mlgo::heuristics)
endif()
if(MLGO_BUILD_RUNTIME)
  compatibility_test(compatible_runtime runtime_0_1.cpp mlgo::mlgo)
  compatibility_test(compatible_c c_0_1.c mlgo::mlgo)
  compatibility_test(compatible_runtime_0_2 runtime_0_2.cpp mlgo::mlgo)
  compatibility_test(compatible_c_0_2 c_0_2.c mlgo::mlgo)
endif()
