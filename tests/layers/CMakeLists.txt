# bench-layers, the references of its operations, and their built-in kernels on a GPU.
bench_test_program(layers_tests program_test.cpp reference_test.cpp)
target_link_libraries(layers_tests PRIVATE layers_problems bench::report)
target_compile_definitions(layers_tests PRIVATE "BENCH_BIN=\"${PROJECT_BINARY_DIR}/bin\"")
target_compile_options(layers_tests PRIVATE -O0)
add_dependencies(layers_tests bench-layers)

bench_command_test("layers: the references" $<TARGET_FILE:layers_tests> "[reference]")
bench_command_test("layers: the program" $<TARGET_FILE:layers_tests> "[program]")
foreach(device cpu hip cuda)
  bench_device_test("layers: the assortment" ${device} layers_tests "[device]")
endforeach()
