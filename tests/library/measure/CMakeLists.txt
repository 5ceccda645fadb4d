bench_tests(measure_tests timing_test.cpp buffers_test.cpp compare_test.cpp close_test.cpp launchers_test.cpp method_test.cpp
            adopt_test.cpp intervals_test.cpp misuse_test.cpp print_test.cpp hooks_test.cpp subject_test.cpp
            vote_test.cpp)
