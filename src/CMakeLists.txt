# Each layer links only those before it.
add_subdirectory(base)
add_subdirectory(types)
add_subdirectory(heuristics)
add_subdirectory(selection)
add_subdirectory(tables)
add_subdirectory(shapes)
mlgo_library(heuristics mlgo-heuristics mlgo_heuristics_layer)

if(MLGO_BUILD_RUNTIME)
  add_subdirectory(opencl)
  add_subdirectory(kernels)
  add_subdirectory(gemm)
  add_subdirectory(capi)
  mlgo_library(mlgo mlgo mlgo_capi_layer)
  target_link_libraries(mlgo PUBLIC OpenCL::OpenCL PRIVATE Threads::Threads)
endif()

# A project that only links the libraries is spared these layers' dependencies.
if(MLGO_BUILD_TOOLS OR MLGO_BUILD_TESTS OR MLGO_BUILD_PYTHON)
  add_subdirectory(measurements)
  if(MLGO_BUILD_RUNTIME)
    add_subdirectory(tuning)
  endif()
endif()

if(MLGO_BUILD_PYTHON)
  add_subdirectory(python)
endif()
