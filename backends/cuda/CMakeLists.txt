# The host code needs no CUDA header or library.
set(why_not "")
include(targets.cmake)
if(why_not)
  qn_leave_out(cuda "${why_not}")
  return()
endif()

target_sources(quern_core PRIVATE compile.c cuda.c driver.c)
execute_process(COMMAND ${QUERN_NVCC} --version OUTPUT_VARIABLE version)
string(REGEX MATCH "release ([0-9]+)\\.([0-9]+)" version "${version}")
math(EXPR toolkit "1000 * ${CMAKE_MATCH_1} + 10 * ${CMAKE_MATCH_2}")
list(TRANSFORM targets REPLACE "[a-z]" "")
list(JOIN targets "," targets)
target_compile_definitions(quern_core PRIVATE QN_CUDA_OLDEST_TARGET=${oldest} QN_CUDA_TARGETS=${targets}
                           QN_CUDA_TOOLKIT=${toolkit})
