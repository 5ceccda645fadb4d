add_executable(measure-survey survey.cpp)
target_link_libraries(measure-survey PRIVATE bench::report hardware_kernels)
target_compile_options(measure-survey PRIVATE -O0)
bench_precompile(measure-survey)
