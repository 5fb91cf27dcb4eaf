# This script succeeds if it can lock FILE, or if only another process keeps it from doing so.
file(LOCK "${FILE}" TIMEOUT 0 RESULT_VARIABLE result)
if(NOT result MATCHES "^(0|Timeout reached)$")
  message(FATAL_ERROR "${result}")
endif()
