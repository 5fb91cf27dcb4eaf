# Nothing here knows of GpuSharding.
foreach(bins 16 256 4096)
  add_executable(histogram_${bins} histogram_test.c)
  target_compile_definitions(histogram_${bins} PRIVATE BINS=${bins})

  foreach(count 1 31 32 33 1000 100000)
    add_test(NAME histogram.${bins}.${count} COMMAND histogram_${bins} ${count})
  endforeach()

  add_test(NAME usage.${bins} COMMAND histogram_${bins})
  set_tests_properties(usage.${bins} PROPERTIES PASS_REGULAR_EXPRESSION "^usage:" LABELS cpu)

  add_test(NAME negative_count.${bins} COMMAND histogram_${bins} -1)
  set_tests_properties(negative_count.${bins} PROPERTIES WILL_FAIL TRUE LABELS cpu)
endforeach()
