# The host code needs no ROCm header or library.
set(why_not "")
include(targets.cmake)
if(why_not)
  qn_leave_out(hip "${why_not}")
  return()
endif()

list(JOIN targets " " names)
target_sources(quern_core PRIVATE compile.c driver.c hip.c)
target_compile_definitions(quern_core PRIVATE QN_HIP_TARGETS="${names}")
