mlgo_test(heuristics mlgo_heuristics_layer)
target_compile_definitions(heuristics_tests PRIVATE MLGO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
mlgo_benchmark(heuristics)
