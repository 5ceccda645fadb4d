add_library(layers_problems STATIC problems.cpp)
target_link_libraries(layers_problems PUBLIC attention_problems)
target_compile_options(layers_problems PRIVATE ${bench_untimed})

bench_bundled_suite(layers layers_problems)
