# Headers alone, so the host's copy serves a cross build too. Its CMake names vary by version.
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp NO_CMAKE_FIND_ROOT_PATH REQUIRED)

mlgo_layer(base)
target_include_directories(mlgo_base_layer SYSTEM PRIVATE "${UTFCPP_INCLUDE_DIR}")
