# One mock under the names of NVIDIA's driver and of its libraries, which `mlgo bench` opens.
add_library(mock_cuda SHARED mock_cuda.cpp)
mlgo_configure(mock_cuda)
# Its callers know the handles only as void pointers, which UBSan would take for the wrong type.
target_compile_options(mock_cuda PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
set_target_properties(mock_cuda PROPERTIES CXX_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
foreach(name libcuda.so.1 libcublasLt.so.13)
  file(CREATE_LINK libmock_cuda.so "${CMAKE_CURRENT_BINARY_DIR}/${name}" SYMBOLIC)
endforeach()
