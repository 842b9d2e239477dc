# A project of its own, because libFuzzer needs Clang. tools/fuzz.sh builds and runs it.
cmake_minimum_required(VERSION 3.22)
project(mlgo_fuzzers LANGUAGES C CXX)

add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined
                    -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)
set(CMAKE_UNITY_BUILD ON)
set(MLGO_BUILD_RUNTIME OFF)
set(MLGO_BUILD_TOOLS ON)  # For the measurements layer.
add_subdirectory(../.. mlgo EXCLUDE_FROM_ALL)

# NAME_fuzzer.cpp starts from the files in seeds/NAME, and splices in the words of NAME.dict.
function(mlgo_fuzzer name layer)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_include_directories(${name}_fuzzer PRIVATE ../../include ../../src)
  target_link_libraries(${name}_fuzzer PRIVATE mlgo_${layer}_layer)
endfunction()

mlgo_fuzzer(mlgo heuristics)
mlgo_fuzzer(printed heuristics)
mlgo_fuzzer(shapes shapes)
mlgo_fuzzer(measurements measurements)
mlgo_fuzzer(tables measurements)
