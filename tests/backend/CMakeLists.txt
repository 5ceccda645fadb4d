bench_require_devices()

# One program for whichever device BENCH_TEST_DEVICE names. Those that are not here skip.
bench_test_program(device_tests contract_test.cpp)
target_link_libraries(device_tests PRIVATE bench_devices)

function(device_test name device tags)
  bench_command_test("backend: ${name} on ${device}" env BENCH_TEST_DEVICE=${device}
                     $<TARGET_FILE:device_tests> ${tags})
  set_tests_properties("backend: ${name} on ${device}" PROPERTIES RESOURCE_LOCK ${device})
endfunction()

device_test(contract cpu "[contract]~[queued]")
foreach(device scripted hip cuda)
  device_test(contract ${device} "[contract]")
endforeach()
