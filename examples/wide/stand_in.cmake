# This stands in for the kernel's test. Its planted fault needs two values at once.
if(PLANT_A_FAULT AND BLOCK MATCHES "^96," AND STEPS EQUAL 7)
  message(FATAL_ERROR "the temperatures differ from the reference")
endif()
message("block ${BLOCK}, tile ${TILE}, ${STEPS} steps")
