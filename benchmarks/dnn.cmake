add_executable(measure-dnn dnn.cpp)
target_link_libraries(measure-dnn PRIVATE attention_problems gemm_variants stream_kernels)
target_compile_options(measure-dnn PRIVATE -O1)
