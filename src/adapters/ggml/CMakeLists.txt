# libggml-mlgo.so, for the ggml that MLGO_GGML_SOURCE names. This folder also builds alone, against
# an installed mlgo.
cmake_minimum_required(VERSION 3.22)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(ggml-mlgo CXX)
  get_filename_component(PROJECT_SOURCE_DIR ../../.. ABSOLUTE)
  include("${PROJECT_SOURCE_DIR}/cmake/Targets.cmake")
  include("${PROJECT_SOURCE_DIR}/cmake/Embed.cmake")
  find_package(mlgo REQUIRED)
endif()

get_filename_component(ggml "${MLGO_GGML_SOURCE}" ABSOLUTE BASE_DIR "${PROJECT_SOURCE_DIR}")
if(EXISTS "${ggml}/ggml/src/ggml-backend-impl.h")
  string(APPEND ggml "/ggml")
elseif(NOT EXISTS "${ggml}/src/ggml-backend-impl.h")
  message(FATAL_ERROR "MLGO_GGML_SOURCE must be the source of llama.cpp or of ggml, and "
                      "'${ggml}' has no src/ggml-backend-impl.h")
endif()

# The library compares this with the version that loads it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${ggml}/CMakeLists.txt")
file(STRINGS "${ggml}/CMakeLists.txt" numbers REGEX "^set\\(GGML_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM numbers REPLACE "[^0-9]" "")
list(JOIN numbers "." ggml_version)
if(ggml_version VERSION_LESS 0.11.1)
  message(FATAL_ERROR "The back end needs ggml 0.11.1 or later, and ${ggml} is '${ggml_version}'")
endif()
list(GET numbers 0 ggml_major)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS kernels/*.cl)
add_library(ggml-mlgo MODULE ${sources})
mlgo_configure(ggml-mlgo)
mlgo_embed(ggml-mlgo ggml_kernels "${CMAKE_CURRENT_SOURCE_DIR}/kernels" ${kernels})
target_include_directories(ggml-mlgo SYSTEM PRIVATE "${ggml}/include" "${ggml}/src")
target_compile_definitions(ggml-mlgo PRIVATE MLGO_GGML_VERSION="${ggml_version}"
                                             MLGO_GGML_MAJOR=${ggml_major})
# ggml's own functions come from the program that loads it.
target_link_libraries(ggml-mlgo PRIVATE mlgo::mlgo ${CMAKE_DL_LIBS})
target_link_options(ggml-mlgo PRIVATE
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(ggml-mlgo PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
if(MLGO_INSTALL)
  set_target_properties(ggml-mlgo PROPERTIES INSTALL_RPATH "$ORIGIN")
  install(TARGETS ggml-mlgo LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
