mlgo_test(gemm mlgo_gemm_layer ${CMAKE_DL_LIBS})
