set(MLGO_GOOGLETEST_SOURCE "" CACHE PATH "GoogleTest's source, where no built copy suits")
if(MLGO_GOOGLETEST_SOURCE)
  set(INSTALL_GTEST OFF)
  set(BUILD_SHARED_LIBS OFF)
  add_subdirectory("${MLGO_GOOGLETEST_SOURCE}" googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest REQUIRED)
endif()

# A layer's benchmark, built only by name, and only where Google Benchmark is installed.
function(mlgo_benchmark name)
  find_package(benchmark QUIET)
  if(benchmark_FOUND)
    add_executable(${name}_benchmark EXCLUDE_FROM_ALL benchmark/${name}_benchmark.cpp)
    mlgo_configure(${name}_benchmark)
    target_include_directories(${name}_benchmark PRIVATE "${PROJECT_SOURCE_DIR}/tests")
    target_link_libraries(${name}_benchmark PRIVATE mlgo_${name}_layer benchmark::benchmark_main)
  endif()
endfunction()

# CTest runs this script first, so that no test sees the trees that the developer has installed.
set(no_installed_trees "${CMAKE_CURRENT_BINARY_DIR}/no_installed_trees.cmake")
file(CONFIGURE OUTPUT "${no_installed_trees}" @ONLY
     CONTENT [[set(ENV{XDG_DATA_HOME} "@CMAKE_CURRENT_BINARY_DIR@/no-data")]])
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${no_installed_trees}")

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_compile_definitions(MLGO_SANITIZED)
endif()

# tests/NAME tests the layer src/NAME, where that is built.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(TRANSFORM suites REPLACE "/.*" "")
if(WIN32)
  # The others fork, or set limits on resources.
  list(FILTER suites INCLUDE REGEX "^(os|heuristics|loader)$")
elseif(MLGO_LOAD_OPENCL)
  # It watches OpenCL's functions by defining them.
  list(REMOVE_ITEM suites gemm)
endif()
foreach(suite IN LISTS suites)
  if(TARGET mlgo_${suite}_layer)
    add_subdirectory(${suite})
  endif()
endforeach()
add_subdirectory(compatibility)
if(TARGET mlgo_peers AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(cuda)
endif()
