# Also a project of its own, against an installed mlgo:
#   cmake -S examples -B build/examples -G Ninja -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(mlgo_examples LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(mlgo 0.1 REQUIRED)
endif()
# Two of them make OpenCL calls of their own.
find_package(OpenCL REQUIRED)

add_executable(layer layer.cpp)
target_link_libraries(layer PRIVATE mlgo::mlgo OpenCL::OpenCL)

add_executable(sgemm sgemm.c)
target_link_libraries(sgemm PRIVATE mlgo::mlgo OpenCL::OpenCL)

add_executable(choose choose.cpp)
target_link_libraries(choose PRIVATE mlgo::heuristics)
