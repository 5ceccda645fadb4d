bench_tests(core_tests values_test.cpp numbers_test.cpp)
