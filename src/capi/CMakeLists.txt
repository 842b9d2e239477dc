mlgo_layer(capi mlgo_gemm_layer)
target_compile_definitions(mlgo_capi_layer PRIVATE MLGO_VERSION="${PROJECT_VERSION}")
