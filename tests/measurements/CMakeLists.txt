mlgo_test(measurements mlgo_measurements_layer)
target_compile_definitions(measurements_tests PRIVATE SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}")
