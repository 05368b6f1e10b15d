# nvcc turns each module into a fatbin. The host code needs no CUDA header or library.
find_program(QUERN_NVCC nvcc HINTS ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT QUERN_NVCC)
  qn_leave_out(cuda "nvcc was not found: install the CUDA Toolkit, or set QUERN_NVCC, and build again")
  return()
endif()

set(QUERN_CUDA_TARGETS "75;80;90" CACHE STRING "Compute capabilities to build machine code for")
set(targets ${QUERN_CUDA_TARGETS})
if(QUERN_ALL_TARGETS)
  set(targets 75 80 86 89 90 100 120)
endif()

# An interpreter's switch should be one indirect jump; by default it is a tree of comparisons.
set(language -x cu -std=c++17 --jump-table-density=25 -Wno-deprecated-gpu-targets -I${PROJECT_SOURCE_DIR})

# An nvcc that is too old, or that rejects the host compiler, must not break the rest of the build.
list(SORT targets COMPARE NATURAL)
list(GET targets 0 oldest)
list(GET targets -1 newest)
if(NOT nvcc_works STREQUAL "${QUERN_NVCC} ${oldest} ${newest}")
  foreach(target IN ITEMS ${oldest} ${newest})
    execute_process(COMMAND ${QUERN_NVCC} ${language} -ptx -arch=sm_${target}
                            ${CMAKE_CURRENT_SOURCE_DIR}/language.h -o ${CMAKE_CURRENT_BINARY_DIR}/trial.ptx
                    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE complaint)
    if(failed)
      message(STATUS "${complaint}")
      qn_leave_out(cuda "nvcc could not compile for sm_${target}: install CUDA 12.9, or from sm_75 on 13, and build again")
      return()
    endif()
  endforeach()
  set(nvcc_works "${QUERN_NVCC} ${oldest} ${newest}" CACHE INTERNAL "")
endif()

# Machine code for each target, and PTX of the oldest, which the driver compiles for any later card.
list(TRANSFORM targets REPLACE "(.+)" "-gencode=arch=compute_\\1,code=sm_\\1" OUTPUT_VARIABLE flags)
list(APPEND flags -gencode=arch=compute_${oldest},code=compute_${oldest})
if(QUERN_WERROR)
  list(APPEND flags -Werror=all-warnings)
endif()

qn_add_target(cuda cuda BINARY ${QUERN_NVCC} ${language} -fatbin ${flags} -include ${CMAKE_CURRENT_SOURCE_DIR}/language.h)

target_sources(quern_core PRIVATE cuda.c driver.c)
execute_process(COMMAND ${QUERN_NVCC} --version OUTPUT_VARIABLE version)
string(REGEX MATCH "release ([0-9]+)\\.([0-9]+)" version "${version}")
math(EXPR toolkit "1000 * ${CMAKE_MATCH_1} + 10 * ${CMAKE_MATCH_2}")
list(TRANSFORM targets REPLACE "[a-z]" "")
list(JOIN targets "," targets)
target_compile_definitions(quern_core PRIVATE QN_CUDA_OLDEST_TARGET=${oldest} QN_CUDA_TARGETS=${targets}
                           QN_CUDA_TOOLKIT=${toolkit})
