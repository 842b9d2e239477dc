mlgo_test(gemm mlgo_gemm_layer ${CMAKE_DL_LIBS})
set_source_files_properties(schedule_test.cpp PROPERTIES COMPILE_OPTIONS -Wno-unknown-pragmas
                            INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/src/kernels"
                            SKIP_UNITY_BUILD_INCLUSION ON)

# Nearly all the time goes on PoCL's builds. Keeping their binaries, or fitting them to each
# work-group size, would repeat every one.
set(few_builds MLGO_CACHE_DIR= POCL_WORK_GROUP_SPECIALIZATION=0)
set(threads Builds.*:DiskCache.*:Exit*:Fork.*:Lifetimes.*:Queues.*:Threads.*:Workspace.*)
set(long Kernels/*:Types/*:Formats/*:Clang/*:Compilers/*:Oclgrind*:PtxFallbacks.*:*FourGibibytes*)
add_test(NAME gemm_threads COMMAND gemm_tests --gtest_filter=${threads})
set_property(TEST gemm gemm_threads PROPERTY ENVIRONMENT ${few_builds} POCL_MAX_WORK_GROUP_SIZE=64
             "GTEST_FILTER=-${threads}:${long}")

# `gemm_tests` alone runs every kernel in every family and data type. Here, each kernel meets each
# family and each way to read B. Below, each data type meets one kernel, and Oclgrind runs more.
set(kernels Edges* */block_Reshaped_F32 */block_Reshaped_Only_RHS_F16 */block_Native_QASYMM8
            */cached_Native_F32 */cached_Reshaped_F16 */cached_Reshaped_Only_RHS_QASYMM8
            */tiled_Native_F32 */tiled_Reshaped_Only_RHS_QASYMM8 */tiled_Reshaped_F16
            */gemv_Native_F16 */gemv_Reshaped_Only_RHS_F32 */gemv_Reshaped_QASYMM8
            */dot_Reshaped_F16_Q6_K)
list(TRANSFORM kernels PREPEND Kernels/)
list(JOIN kernels : kernels)
add_test(NAME gemm_kernels COMMAND gemm_tests --gtest_filter=${kernels})
set_property(TEST gemm_kernels PROPERTY ENVIRONMENT ${few_builds})

# The rest test kernels, which the sanitizers do not see. And Oclgrind, too, must be loaded first.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()
# `ctest -C Long` adds those whose builds take too long for every change.
set(slow *FourGibibytes*:PtxFallbacks.TheLastStepIsRight:Types/*_F16_Q*)
add_test(NAME gemm_types COMMAND gemm_tests --gtest_filter=Types/*:Formats/*_Q4_0:PtxFallbacks.*-${slow})
add_test(NAME gemm_slow CONFIGURATIONS Long COMMAND gemm_tests --gtest_filter=${slow})
set_property(TEST gemm_types gemm_slow PROPERTY ENVIRONMENT ${few_builds})

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_test(NAME gemm_avx2 COMMAND gemm_tests --gtest_filter=Kernels/*/cached_Native_QASYMM8_*8_SIGNED)
  set_property(TEST gemm_avx2 PROPERTY ENVIRONMENT ${few_builds} POCL_KERNELLIB_NAME=avx2)
endif()

find_program(CLANG clang)
add_test(NAME gemm_compile COMMAND gemm_tests --gtest_filter=Clang/*)
if(NOT CLANG)
  message(WARNING "Clang is not installed, so the test gemm_compile is disabled")
  set_property(TEST gemm_compile PROPERTY DISABLED ON)
endif()

find_program(OCLGRIND oclgrind)
# Oclgrind 21.10 misreads optimised or inlined code, and announces extensions that it lacks.
set(options "-cl-opt-disable -Dalways_inline=unused -Ucl_arm_integer_dot_product_int8")
string(APPEND options " -Ucl_arm_integer_dot_product_accumulate_int8")
add_test(NAME gemm_oclgrind
         COMMAND ${OCLGRIND} --build-options "${options}" --data-races --check-api
                 --local-mem-size 16384 --max-wgsize 64 --num-threads 1 --max-errors 1000000
                 --log oclgrind.log $<TARGET_FILE:gemm_tests> --gtest_filter=Oclgrind*)
if(NOT OCLGRIND)
  message(WARNING "Oclgrind is not installed, so the test gemm_oclgrind is disabled")
  set_property(TEST gemm_oclgrind PROPERTY DISABLED ON)
endif()
