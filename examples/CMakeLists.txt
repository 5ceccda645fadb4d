add_executable(quickstart-cpu quickstart/cpu.cpp)
target_link_libraries(quickstart-cpu PRIVATE bench::bench)
bench_add_vendor_program(quickstart-hip hip quickstart/quickstart.hip)
bench_add_vendor_program(quickstart-cuda cuda quickstart/quickstart.hip)

if(NOT TARGET bench::app)
  message(WARNING "The suites are not built: they need ${bench_app_missing}")
  return()
endif()

# The kernels are a library of their own, because the tests and the self-test use them too.
add_library(stream_kernels INTERFACE)
target_include_directories(stream_kernels INTERFACE .)
bench_embed_kernels(stream_kernels stream/stream.hip)
add_dependencies(generated-headers stream_kernels)
bench_add_suite(bench-stream stream/suite.cpp)
target_link_libraries(bench-stream PRIVATE stream_kernels)

add_subdirectory(results)

add_executable(bench-selftest selftest/main.cpp)
target_link_libraries(bench-selftest PRIVATE bench::app bench_devices stream_kernels)

if(BENCH_INSTALL)
  install(TARGETS bench-stream bench-selftest)
endif()
