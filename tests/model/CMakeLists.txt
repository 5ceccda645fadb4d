bench_tests(model_tests roofline_test.cpp)
