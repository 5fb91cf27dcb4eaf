# This stands in for the kernel's test. Its planted fault needs two values at once.
if(PLANT_A_FAULT AND UNROLL EQUAL 7 AND BLOCKS_PER_SM EQUAL 3)
  message(FATAL_ERROR "the temperatures differ from the reference")
endif()
message("block ${BLOCK}, tile ${TILE}, ${STEPS} steps")
