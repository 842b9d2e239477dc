# Elsewhere, the suites of the recorder and the tuner cover this layer.
if(WIN32 AND TARGET mlgo_os_programs_layer)
  add_executable(os_test_child child/main.cpp)
  mlgo_configure(os_test_child)
  target_link_libraries(os_test_child PRIVATE mlgo_os_programs_layer)

  mlgo_test(os mlgo_base_layer mlgo_os_programs_layer)
  target_compile_definitions(os_tests PRIVATE TEST_CHILD="$<TARGET_FILE:os_test_child>")
  add_dependencies(os_tests os_test_child)
endif()
