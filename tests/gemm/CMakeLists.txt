mlgo_test(gemm mlgo_gemm_layer ${CMAKE_DL_LIBS})
set_source_files_properties(schedule_test.cpp PROPERTIES COMPILE_OPTIONS -Wno-unknown-pragmas
                            INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/src/kernels"
                            SKIP_UNITY_BUILD_INCLUSION ON)

# Nearly all the time goes on PoCL's builds. Keeping their binaries, or fitting them to each
# work-group size, would repeat every one.
set(few_builds MLGO_CACHE_DIR= POCL_WORK_GROUP_SPECIALIZATION=0)
set_property(TEST gemm PROPERTY ENVIRONMENT ${few_builds} POCL_MAX_WORK_GROUP_SIZE=64
             "GTEST_FILTER=-Kernels/*:Types/*:Formats/*:Clang/*:Oclgrind*")

# `gemm_tests` alone runs every kernel in every family and data type. Here, each data type meets one
# kernel, and each kernel meets each family and each way to read B. Oclgrind runs more.
set(kernels Edges* */block_Reshaped_F32 */block_Reshaped_Only_RHS_F16 */block_Native_QASYMM8
            */cached_Native_F32 */cached_Reshaped_F16 */cached_Reshaped_Only_RHS_QASYMM8
            */tiled_Native_F32 */tiled_Reshaped_Only_RHS_QASYMM8 */tiled_Reshaped_F16
            */gemv_Native_F16 */gemv_Reshaped_Only_RHS_F32 */gemv_Reshaped_QASYMM8)
list(TRANSFORM kernels PREPEND Kernels/)
list(JOIN kernels : kernels)
add_test(NAME gemm_kernels COMMAND gemm_tests --gtest_filter=${kernels}:Types/*:Formats/*_Q4_0)
set_property(TEST gemm_kernels PROPERTY ENVIRONMENT ${few_builds})

# Oclgrind and the sanitizers each need to be loaded first.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()
find_program(CLANG clang)
add_test(NAME gemm_compile COMMAND gemm_tests --gtest_filter=Clang/*)
if(NOT CLANG)
  message(WARNING "Clang is not installed, so the test gemm_compile is disabled")
  set_property(TEST gemm_compile PROPERTY DISABLED ON)
endif()

find_program(OCLGRIND oclgrind)
# Oclgrind 21.10 misreads optimised or inlined code, and announces an extension that it lacks.
set(options "-cl-opt-disable -Dalways_inline=unused -Ucl_arm_integer_dot_product_int8")
add_test(NAME gemm_oclgrind
         COMMAND ${OCLGRIND} --build-options "${options}" --data-races --check-api
                 --local-mem-size 16384 --max-wgsize 64 --num-threads 1 --max-errors 1000000
                 --log oclgrind.log $<TARGET_FILE:gemm_tests> --gtest_filter=Oclgrind*)
if(NOT OCLGRIND)
  message(WARNING "Oclgrind is not installed, so the test gemm_oclgrind is disabled")
  set_property(TEST gemm_oclgrind PROPERTY DISABLED ON)
endif()
