# Every module is compiled once for each instruction set; builds.c chooses among them at run time.
set(flags -ffp-contract=fast -fno-strict-aliasing -fno-math-errno)
qn_add_target(cpu baseline LINKED ${flags})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND flags -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  qn_add_target(cpu avx2 LINKED ${flags})
  qn_add_target(cpu avx512 LINKED ${flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512)
endif()
