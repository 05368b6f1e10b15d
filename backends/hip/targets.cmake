# clang turns each module into a code object for each target. It needs no ROCm. Where it cannot, this sets
# `why_not`.
set(QUERN_HIP_TARGETS "gfx942;gfx1100" CACHE STRING "AMD architectures to build code for")
set(targets ${QUERN_HIP_TARGETS})
if(QUERN_ALL_TARGETS)
  set(targets gfx90a gfx942 gfx1030 gfx1100 gfx1201)
endif()

# Code objects of version 4 load in ROCm 5, 6 and 7. They are not bundled: ROCm 5 aborts on a bundle that lacks
# code for any card in the host.
set(flags -x hip -std=c++17 -O3 --cuda-device-only --no-gpu-bundle-output -nogpulib -nogpuinc
          -mcode-object-version=4 -Wall -Wextra)
qn_root(root)
if(QUERN_WERROR)
  list(APPEND flags -Werror)
endif()

# Takes the first compiler that can build and link for every target. ROCm's is the one that hipcc calls.
set(QUERN_HIP_CLANG "" CACHE STRING "The clang that builds HIP code; empty: look for one")
set(candidates ${QUERN_HIP_CLANG})
if(NOT candidates)
  set(candidates $ENV{ROCM_PATH}/llvm/bin/clang /opt/rocm/llvm/bin/clang amdclang
                 clang clang-22 clang-21 clang-20 clang-19 clang-18 clang-17)
endif()
if(NOT quern_hip_clang_suits STREQUAL "${QUERN_HIP_CLANG} ${targets}")
  unset(quern_hip_clang CACHE)
  set(trial ${CMAKE_CURRENT_BINARY_DIR}/quern_trial)
  file(WRITE ${trial}.c "#include \"backends/hip/language.h\"\nQK_ENTRY(trial, u32, 1) { *QK_BUFFER_AT(0, u32) = args; }\n")
  foreach(candidate IN LISTS candidates)
    foreach(target IN LISTS targets)
      execute_process(COMMAND ${candidate} ${flags} -I${root} --offload-arch=${target} ${trial}.c -o ${trial}.co
                      RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
      if(failed)
        break()
      endif()
    endforeach()
    if(NOT failed)
      set(quern_hip_clang ${candidate} CACHE INTERNAL "")
      set(quern_hip_clang_suits "${QUERN_HIP_CLANG} ${targets}" CACHE INTERNAL "")
      break()
    endif()
  endforeach()
endif()
if(NOT quern_hip_clang)
  unset(quern_hip_clang_suits CACHE)
  list(JOIN targets ", " names)
  set(why_not "no clang could compile for ${names}: install ROCm, or clang-19 and lld-19, and build again")
  return()
endif()

foreach(target IN LISTS targets)
  qn_add_target(hip ${target} BINARY ${quern_hip_clang} ${flags} --offload-arch=${target})
endforeach()
