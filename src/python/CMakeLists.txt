find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
if(NOT pybind11_DIR)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m pybind11 --cmakedir
                  OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
find_package(pybind11 2.12 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(mlgo_python MODULE NO_EXTRAS ${sources})
mlgo_configure(mlgo_python)
target_compile_definitions(mlgo_python PRIVATE MLGO_VERSION="${PROJECT_VERSION}")
target_link_libraries(mlgo_python PRIVATE mlgo_gemm_layer mlgo_measurements_layer)
install(TARGETS mlgo_python LIBRARY DESTINATION mlgo COMPONENT python EXCLUDE_FROM_ALL)

# With PYTHONPATH=BUILD/python, the package runs from its sources, with nothing installed.
set(package "${PROJECT_BINARY_DIR}/python/mlgo")
set_target_properties(mlgo_python PROPERTIES OUTPUT_NAME _core
                      LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
file(GLOB entries CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/python/mlgo/*")
list(FILTER entries EXCLUDE REGEX "__pycache__$")
foreach(entry IN LISTS entries)
  cmake_path(GET entry FILENAME name)
  file(CREATE_LINK "${entry}" "${package}/${name}" SYMBOLIC)
endforeach()
