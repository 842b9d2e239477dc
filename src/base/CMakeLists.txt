# Headers alone, so the host's copies serve a cross build too. Their CMake names vary by version.
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp NO_CMAKE_FIND_ROOT_PATH REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h NO_CMAKE_FIND_ROOT_PATH REQUIRED)

mlgo_layer(base mlgo_os_layer)
target_include_directories(mlgo_base_layer SYSTEM PRIVATE "${UTFCPP_INCLUDE_DIR}"
                                                          "${FAST_FLOAT_INCLUDE_DIR}")
