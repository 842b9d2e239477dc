include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/mlgo")

# Each library has its own targets file, so that `heuristics` can be found with no OpenCL.
function(mlgo_install_library target description requires)
  install(TARGETS ${target} EXPORT ${target}-targets)
  install(EXPORT ${target}-targets NAMESPACE mlgo:: DESTINATION "${package_folder}")

  # pkg-config's paths are relative to its own file, so the prefix can be chosen late or moved.
  set(pc_folder "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
  file(RELATIVE_PATH pc_to_include "${pc_folder}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  if(NOT BUILD_SHARED_LIBS)
    set(cxx_library ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
    list(FILTER cxx_library INCLUDE REGEX "^(std)?c\\+\\+$")
    list(TRANSFORM cxx_library PREPEND " -l")
    string(CONCAT static_links ${cxx_library} " -lm -pthread")
    if(MLGO_LOAD_OPENCL AND CMAKE_DL_LIBS)
      string(APPEND static_links " -l${CMAKE_DL_LIBS}")
    endif()
  endif()
  configure_file(cmake/library.pc.in ${target}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${target}.pc"
          DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

install(DIRECTORY include/mlgo TYPE INCLUDE)
mlgo_install_library(mlgo-heuristics "Reads, writes and queries .mlgo files" "")
if(MLGO_BUILD_RUNTIME AND MLGO_LOAD_OPENCL)
  mlgo_install_library(mlgo "${PROJECT_DESCRIPTION}" "")
elseif(MLGO_BUILD_RUNTIME)
  mlgo_install_library(mlgo "${PROJECT_DESCRIPTION}" OpenCL)
endif()

configure_file(cmake/mlgo-config.cmake.in mlgo-config.cmake @ONLY)
write_basic_package_version_file(mlgo-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/mlgo-config.cmake"
              "${PROJECT_BINARY_DIR}/mlgo-config-version.cmake" DESTINATION "${package_folder}")

if(MLGO_BUILD_RUNTIME AND MLGO_BUILD_TOOLS)
  install(TARGETS mlgo_cli)
  install(TARGETS mlgo_cli DESTINATION mlgo/bin COMPONENT python EXCLUDE_FROM_ALL)
endif()
