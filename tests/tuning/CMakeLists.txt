add_executable(fake_worker worker/main.cpp)
mlgo_configure(fake_worker)
target_include_directories(fake_worker PRIVATE ..)
target_link_libraries(fake_worker PRIVATE mlgo_tuning_layer)

mlgo_test(tuning mlgo_tuning_layer)
add_dependencies(tuning_tests fake_worker)
target_compile_definitions(tuning_tests PRIVATE FAKE_WORKER="$<TARGET_FILE:fake_worker>")
