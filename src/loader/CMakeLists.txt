mlgo_layer(loader mlgo_base_layer mlgo_os_libraries_layer)
target_include_directories(mlgo_loader_layer SYSTEM PUBLIC "${OpenCL_INCLUDE_DIR}")
target_compile_options(mlgo_loader_layer INTERFACE
                       "SHELL:-include \"${CMAKE_CURRENT_SOURCE_DIR}/functions.h\"")

# On macOS, OpenCL-CLHPP asks for Apple's headers, which clash with Khronos's.
if(APPLE)
  file(CONFIGURE OUTPUT headers/OpenCL/opencl.h CONTENT "#include <CL/opencl.h>\n")
  target_include_directories(mlgo_loader_layer SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/headers")
endif()
