if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# The settings that every target of ours shares.
function(mlgo_configure target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/include"
                                               "${PROJECT_SOURCE_DIR}/src")
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# One layer: a static library of the sources in the current folder. Tools and tests link layers
# directly, so the installed libraries need to export only the public API.
function(mlgo_layer name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(mlgo_${name}_layer STATIC ${sources})
  mlgo_configure(mlgo_${name}_layer)
  target_link_libraries(mlgo_${name}_layer PUBLIC ${ARGN})
endfunction()

# One GoogleTest program from the sources in the current folder.
function(mlgo_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  mlgo_configure(${name}_tests)
  target_include_directories(${name}_tests PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name}_tests PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_tests)
endfunction()
