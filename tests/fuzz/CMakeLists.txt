# ./dev fuzz runs these. In other builds they are only known to clang-tidy. A finding becomes an ordinary test.
if(NOT TARGET graph_loader)
  return()
endif()

foreach(name graph importers ranges)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  target_include_directories(fuzz-${name} PRIVATE "${PROJECT_SOURCE_DIR}/examples")
endforeach()
target_link_libraries(fuzz-graph PRIVATE graph_loader bench::report)
target_link_libraries(fuzz-importers PRIVATE bench::store)
target_link_libraries(fuzz-ranges PRIVATE bench::bench)
