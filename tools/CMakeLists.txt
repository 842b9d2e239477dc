find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mlgo_cli ${sources})
mlgo_configure(mlgo_cli)
set_target_properties(mlgo_cli PROPERTIES OUTPUT_NAME mlgo
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS
                            MLGO_VERSION="${PROJECT_VERSION}")
target_link_libraries(mlgo_cli PRIVATE mlgo_selection_layer mlgo_shapes_layer CLI11::CLI11
                                       fmt::fmt-header-only nlohmann_json::nlohmann_json)
