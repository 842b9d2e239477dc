# Each layer links only those above it in this list.
set(layers heuristics)
if(MLGO_BUILD_RUNTIME)
  list(APPEND layers selection opencl gemm tuning)
endif()
if(MLGO_BUILD_PYTHON)
  list(APPEND layers python)
endif()

foreach(layer IN LISTS layers)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt")
    add_subdirectory(${layer})
  endif()
endforeach()
