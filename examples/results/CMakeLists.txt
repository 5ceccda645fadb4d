if(NOT TARGET bench::store)
  message(WARNING "bench-results is not built: it needs ${bench_store_missing}")
  return()
endif()

# Most of its time is SQLite's, so a higher level would only double the time to build it.
string(REPLACE "-O3" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_executable(bench-results main.cpp)
target_link_libraries(bench-results PRIVATE bench::app bench::store)

if(BENCH_INSTALL)
  install(TARGETS bench-results)
endif()
