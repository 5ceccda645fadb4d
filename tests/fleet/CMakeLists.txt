bench_add_suite(cards cards.cpp)
