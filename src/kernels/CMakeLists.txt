mlgo_layer(kernels mlgo_opencl_layer)

file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cl)
mlgo_embed(mlgo_kernels_layer kernel_files "${CMAKE_CURRENT_SOURCE_DIR}" ${files})
