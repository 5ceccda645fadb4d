bench_tests(dnn_tests model_config_test.cpp programs_test.cpp reference_test.cpp windows_test.cpp)
target_link_libraries(dnn_tests PRIVATE attention_problems gemm_variants)
target_compile_definitions(dnn_tests PRIVATE "BENCH_BIN=\"${PROJECT_BINARY_DIR}/bin\"")
target_compile_options(dnn_tests PRIVATE -O0)
add_dependencies(dnn_tests bench-attention bench-gemm)

foreach(vendor hip cuda)
  bench_device_test("dnn: GEMM and attention" ${vendor} dnn_tests "[.device]")
endforeach()
if(TARGET bench::hip)
  bench_command_test("dnn: registers for AMD with no GPU" $<TARGET_FILE:bench-gemm> -M 16 --print_vgpr --arch gfx90a)
  set_tests_properties("dnn: registers for AMD with no GPU" PROPERTIES PASS_REGULAR_EXPRESSION "VGPRs.* gemm +[1-9][0-9]+ +0 +[1-9].*mfma")
else()
  bench_missing_test("dnn: registers for AMD with no GPU" HIP)
endif()

if(EXISTS "${rocm_7}/.complete")
  add_library(hipblaslt_stand_in OBJECT hipblaslt_stand_in.cpp
                                        "${PROJECT_SOURCE_DIR}/examples/support/dnn/engines/hipblaslt.cpp")
  target_link_libraries(hipblaslt_stand_in PRIVATE dnn)
  # The library dnn has a find_hipblaslt too.
  target_compile_definitions(hipblaslt_stand_in PUBLIC BENCH_USE_HIPBLASLT find_hipblaslt=find_stand_in
                                                PRIVATE __HIP_PLATFORM_AMD__)
  target_compile_options(hipblaslt_stand_in PRIVATE "-isystem${rocm_7}/include")
  bench_tests(hipblaslt_tests hipblaslt_test.cpp)
  target_link_libraries(hipblaslt_tests PRIVATE hipblaslt_stand_in gemm_variants)
else()
  bench_rocm_7_missing("hipblaslt: the engine")
endif()
