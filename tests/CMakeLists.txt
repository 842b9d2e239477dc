find_package(GTest REQUIRED)

set(suites heuristics)
if(MLGO_BUILD_RUNTIME)
  list(APPEND suites selection opencl gemm tuning)
endif()

foreach(suite IN LISTS suites)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${suite}/CMakeLists.txt")
    add_subdirectory(${suite})
  endif()
endforeach()
