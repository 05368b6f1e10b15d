# nvcc turns each module into a fatbin. Where it cannot, this sets `why_not`.
find_program(QUERN_NVCC nvcc HINTS ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT QUERN_NVCC)
  set(why_not "nvcc was not found: install the CUDA Toolkit, or set QUERN_NVCC, and build again")
  return()
endif()

set(QUERN_CUDA_TARGETS "75;80;90" CACHE STRING "Compute capabilities to build machine code for")
set(targets ${QUERN_CUDA_TARGETS})
if(QUERN_ALL_TARGETS)
  set(targets 75 80 86 89 90 100 120)
endif()

# An interpreter's switch should be one indirect jump; by default it is a tree of comparisons.
set(language -x cu -std=c++17 --jump-table-density=25 -Wno-deprecated-gpu-targets)
qn_root(root)

# An nvcc that is too old, or that rejects the host compiler, must not break the rest of the build.
list(SORT targets COMPARE NATURAL)
list(GET targets 0 oldest)
list(GET targets -1 newest)
if(NOT quern_nvcc_works STREQUAL "${QUERN_NVCC} ${oldest} ${newest}")
  foreach(target IN ITEMS ${oldest} ${newest})
    execute_process(COMMAND ${QUERN_NVCC} ${language} -ptx -arch=sm_${target}
                            -I${root} ${CMAKE_CURRENT_LIST_DIR}/language.h -o ${CMAKE_CURRENT_BINARY_DIR}/quern_trial.ptx
                    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE complaint)
    if(failed)
      message(STATUS "${complaint}")
      set(why_not "nvcc could not compile for sm_${target}: install CUDA 12.9, or from sm_75 on 13, and build again")
      return()
    endif()
  endforeach()
  set(quern_nvcc_works "${QUERN_NVCC} ${oldest} ${newest}" CACHE INTERNAL "")
endif()

# Machine code for each target, and PTX of the oldest, which the driver compiles for any later card.
list(TRANSFORM targets REPLACE "(.+)" "-gencode=arch=compute_\\1,code=sm_\\1" OUTPUT_VARIABLE flags)
list(APPEND flags -gencode=arch=compute_${oldest},code=compute_${oldest})
if(QUERN_WERROR)
  list(APPEND flags -Werror=all-warnings)
endif()

qn_add_target(cuda cuda BINARY ${QUERN_NVCC} ${language} -fatbin ${flags})
