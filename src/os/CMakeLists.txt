if(WIN32)
  set(system windows)
else()
  set(system posix)
endif()

# Three parts, so that a library takes in only the system calls that it needs.
function(mlgo_os_layer target)
  list(TRANSFORM ARGN PREPEND "${system}/" OUTPUT_VARIABLE sources)
  add_library(${target} STATIC ${sources})
  mlgo_configure(${target})
endfunction()

mlgo_os_layer(mlgo_os_layer files.cpp exclusive_file.cpp process.cpp)

if(MLGO_BUILD_RUNTIME)
  mlgo_os_layer(mlgo_os_libraries_layer libraries.cpp)
  target_link_libraries(mlgo_os_libraries_layer PUBLIC mlgo_os_layer ${CMAKE_DL_LIBS})
endif()

if(MLGO_BUILD_RUNTIME AND (MLGO_BUILD_TOOLS OR MLGO_BUILD_TESTS OR MLGO_BUILD_PYTHON))
  mlgo_os_layer(mlgo_os_programs_layer child.cpp program.cpp)
  target_link_libraries(mlgo_os_programs_layer PUBLIC mlgo_os_layer)
endif()
