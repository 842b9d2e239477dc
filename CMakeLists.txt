cmake_minimum_required(VERSION 3.22)
project(mlgo VERSION 0.1.0 DESCRIPTION "OpenCL GEMM that learns which kernel to launch"
        LANGUAGES C CXX)

option(MLGO_BUILD_RUNTIME "Build the OpenCL runtime; off leaves the heuristics library alone" ON)
option(MLGO_BUILD_TOOLS "Build the mlgo program" ${PROJECT_IS_TOP_LEVEL})
option(MLGO_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MLGO_BUILD_PYTHON "Build the Python extension" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Targets)
include(Embed)

add_subdirectory(src)
if(MLGO_BUILD_TOOLS AND MLGO_BUILD_RUNTIME)
  add_subdirectory(tools)
endif()
if(MLGO_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
