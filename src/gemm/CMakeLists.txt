mlgo_layer(gemm mlgo_opencl_layer mlgo_shapes_layer)

file(GLOB kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/kernels/*.cl")
mlgo_embed(mlgo_gemm_layer kernel_files ${kernels})
