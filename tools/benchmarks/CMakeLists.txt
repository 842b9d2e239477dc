# Plain programs that need only the OpenCL loader, so that they can be copied to a device.
add_custom_target(benchmarks)
foreach(name call_cost first_result replay_search)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
  mlgo_configure(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  target_link_libraries(${name} PRIVATE mlgo_peers)
  add_dependencies(benchmarks ${name})
endforeach()
