bench_tests(app_tests values_test.cpp)
