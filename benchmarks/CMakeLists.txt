# Programs that measure bench itself. docs/benchmarks.md says how to run them, and has the figures.
if(NOT TARGET bench_devices)
  return()
endif()

add_executable(measure-stream stream_vs_memcpy.cpp)
target_link_libraries(measure-stream PRIVATE bench_devices stream_kernels)

add_executable(measure-gate gate.cpp)
target_link_libraries(measure-gate PRIVATE bench::bench)

if(TARGET bench-results)
  add_executable(measure-store store.cpp)
  add_dependencies(measure-store bench-results)
  target_link_libraries(measure-store PRIVATE bench::store)
  target_compile_options(measure-store PRIVATE -O1)
endif()

if(TARGET bench::cuda AND TARGET CUDA::cublas)
  add_executable(measure-paired paired.cpp)
  target_link_libraries(measure-paired PRIVATE bench::cuda CUDA::cublas)
  bench_precompile(measure-paired)
endif()

if(BENCH_NVCC AND TARGET CUDA::cupti)
  bench_add_vendor_program(libsubjects.so cuda subjects.cu -shared -cudart=shared -Xcompiler=-fPIC -Xlinker=-soname=libsubjects.so)
  add_executable(measure-accuracy accuracy.cpp)
  add_dependencies(measure-accuracy build-libsubjects.so)
  target_link_libraries(measure-accuracy PRIVATE bench::cuda CUDA::cupti "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/libsubjects.so")
  bench_precompile(measure-accuracy)
endif()

foreach(percent 0 3)
  bench_add_suite(planted-${percent} planted.cpp)
  target_link_libraries(planted-${percent} PRIVATE stream_kernels)
  target_compile_definitions(planted-${percent} PRIVATE PLANTED_PERCENT=${percent})
endforeach()
include(roofs.cmake)
include(survey.cmake)
