# Every module is compiled once for each instruction set; builds.c chooses among them at run time.
set(builds baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND builds avx2 avx512)
  set(flags_avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  set(flags_avx512 ${flags_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512)
  set(flags_crypto -maes -msha)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(flags_crypto -march=armv8-a+crypto)
endif()

foreach(build IN LISTS builds)
  foreach(module IN LISTS QUERN_MODULES)
    set(target quern_cpu_${build}_${module})
    add_library(${target} OBJECT ${QUERN_MODULE_${module}})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_definitions(${target} PRIVATE QK_BUILD=${build} QK_MODULE=${module})
    target_compile_options(${target} PRIVATE ${flags_${build}} -ffp-contract=fast -fno-strict-aliasing
                           "SHELL:-include \"${CMAKE_CURRENT_SOURCE_DIR}/dialect.h\"")
    target_sources(quern_core PRIVATE $<TARGET_OBJECTS:${target}>)
  endforeach()
  # Compilers emit these instructions only where asked, and the kernel asks only if the processor has them.
  target_compile_options(quern_cpu_${build}_uhash_chains PRIVATE ${flags_crypto})
endforeach()
if(TARGET quern_cpu_avx2_circle_fft)
  target_compile_definitions(quern_cpu_avx2_circle_fft PRIVATE QK_SCHEDULE_EARLY)
endif()

target_sources(quern_core PRIVATE cpu.c builds.c)
