if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# The settings that every target of ours shares.
function(mlgo_configure target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/include"
                                               "${PROJECT_SOURCE_DIR}/src")
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  if(WIN32 AND BUILD_SHARED_LIBS)
    target_compile_definitions(${target} PRIVATE MLGO_BUILDING_DLL)
  endif()
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                        UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# One layer: a static library of the sources in the current folder. Tools and tests link layers
# directly, so the installed libraries need to export only the public API.
function(mlgo_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(mlgo_${name}_layer STATIC ${sources})
  mlgo_configure(mlgo_${name}_layer)
  target_link_libraries(mlgo_${name}_layer PUBLIC ${ARGN})
endfunction()

# The library mlgo::NAME, which users link: the objects of TOP_LAYER and of every layer below it.
function(mlgo_library name file_name top_layer)
  set(pending ${top_layer})
  set(layers "")
  while(pending)
    list(POP_FRONT pending layer)
    list(APPEND layers ${layer})
    get_target_property(links ${layer} LINK_LIBRARIES)
    list(FILTER links INCLUDE REGEX "^mlgo_.*_layer$")
    list(APPEND pending ${links})
  endwhile()
  list(REMOVE_DUPLICATES layers)
  list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)

  add_library(${file_name} ${objects})
  add_library(mlgo::${name} ALIAS ${file_name})
  target_compile_features(${file_name} INTERFACE cxx_std_17)
  target_include_directories(${file_name} INTERFACE
                             "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                             "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  # Only ELF has versions of symbols.
  if(NOT APPLE AND NOT WIN32)
    set(exports "${PROJECT_BINARY_DIR}/exports.map")
    configure_file("${PROJECT_SOURCE_DIR}/cmake/exports.map.in" "${exports}" @ONLY)
    target_link_options(${file_name} PRIVATE "LINKER:--version-script=${exports}")
  endif()
  # Built C programs look for this SOVERSION, so it never changes.
  set_target_properties(${file_name} PROPERTIES EXPORT_NAME ${name} LINKER_LANGUAGE CXX
                        VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS "${exports}"
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
                        ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
endfunction()

# One GoogleTest program from the sources in the current folder.
function(mlgo_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  mlgo_configure(${name}_tests)
  # Optimising test code further takes longer than running it.
  target_compile_options(${name}_tests PRIVATE $<$<CONFIG:Release>:-O1>)
  target_include_directories(${name}_tests PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name}_tests PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_tests)
endfunction()
