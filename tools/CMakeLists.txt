find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# Other libraries are opened while the program runs, so none is needed to build or start it.
file(GLOB sources CONFIGURE_DEPENDS peers/*.cpp)
add_library(mlgo_peers STATIC ${sources})
mlgo_configure(mlgo_peers)
target_include_directories(mlgo_peers PUBLIC .)
target_link_libraries(mlgo_peers PUBLIC mlgo_tuning_layer mlgo_os_libraries_layer
                                        fmt::fmt-header-only)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp verbs/*.cpp)
add_executable(mlgo_cli ${sources})
mlgo_configure(mlgo_cli)
set_target_properties(mlgo_cli PROPERTIES OUTPUT_NAME mlgo
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
target_compile_definitions(mlgo_cli PRIVATE MLGO_VERSION="${PROJECT_VERSION}")
target_link_libraries(mlgo_cli PRIVATE mlgo_peers CLI11::CLI11 nlohmann_json::nlohmann_json)

add_subdirectory(benchmarks)
