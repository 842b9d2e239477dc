find_package(fmt REQUIRED)

mlgo_layer(tuning mlgo_gemm_layer mlgo_measurements_layer mlgo_os_programs_layer)
target_link_libraries(mlgo_tuning_layer PRIVATE fmt::fmt-header-only)
