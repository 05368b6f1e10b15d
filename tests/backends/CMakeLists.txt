target_link_options(test_backends_hip PRIVATE LINKER:--wrap=dlopen,--wrap=dlsym)
target_compile_definitions(test_backends_hip PRIVATE $<TARGET_PROPERTY:quern_core,COMPILE_DEFINITIONS>)
target_compile_definitions(test_backends_cuda PRIVATE $<TARGET_PROPERTY:quern_core,COMPILE_DEFINITIONS>)

# A test that needs something which is not installed is listed as skipped.
function(qn_test_if found what name)
  if(found)
    add_test(NAME ${name} COMMAND ${ARGN})
  else()
    add_test(NAME ${name} COMMAND sh -c "echo 'skipped: ${what} is not installed'; exit 77")
  endif()
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Our declarations of the drivers agree with the vendors' headers.
find_path(QUERN_HEADERS_opencl CL/cl.h)
find_path(QUERN_HEADERS_hip hip/hip_runtime_api.h PATHS /opt/rocm/include)
find_path(QUERN_HEADERS_nvtx nvtx3/nvToolsExt.h PATHS /usr/local/cuda/include)
foreach(api IN ITEMS opencl hip nvtx)
  qn_test_if("${QUERN_HEADERS_${api}}" "the header" ${api}_header ${CMAKE_C_COMPILER} -fsyntax-only
             -I${PROJECT_SOURCE_DIR} -I${QUERN_HEADERS_${api}} ${CMAKE_CURRENT_SOURCE_DIR}/headers/${api}.c)
endforeach()

# Every module is strict OpenCL C 1.2, which PoCL does not insist on, folded and with inline PTX too. Only those named
# f64 need doubles.
find_program(QUERN_CLANG NAMES clang-19 clang)
foreach(module source IN ZIP_LISTS QUERN_MODULES module_sources)
  set(check ${QUERN_CLANG} -x cl -cl-std=CL1.2 -pedantic-errors -fsyntax-only
            -include ${PROJECT_SOURCE_DIR}/backends/opencl/language.h -I${PROJECT_SOURCE_DIR} ${source})
  set(extensions -all)
  if(module MATCHES f64)
    set(extensions -all,+cl_khr_fp64)
  endif()
  qn_test_if("${QUERN_CLANG}" clang opencl_syntax_${module} ${check} -target spir64 -Xclang -cl-ext=${extensions})
  qn_test_if("${QUERN_CLANG}" clang opencl_syntax_${module}_folded ${check} -target spir64 -DQK_FOLD=4 -DQK_OCLGRIND)
  qn_test_if("${QUERN_CLANG}" clang opencl_syntax_${module}_ptx ${check} -target nvptx64-nvidia-nvcl -DQK_PTX)
endforeach()

set(oclgrind ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh)
add_test(NAME oclgrind_probe COMMAND ${oclgrind} $<TARGET_FILE:test_probe_jobs> small_*)
add_test(NAME oclgrind_finds_faults COMMAND ${oclgrind} $<TARGET_FILE:test_backends_opencl> overrun)
add_test(NAME oclgrind_folded COMMAND ${oclgrind} $<TARGET_FILE:test_backends_opencl> folded)
set_tests_properties(oclgrind_probe oclgrind_folded oclgrind_finds_faults PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(oclgrind_finds_faults PROPERTIES PASS_REGULAR_EXPRESSION "log is not empty.*Invalid write")

# The interpreter of AMD's machine code is tested on each target of the build. amd.sh builds the copy that runs; this one
# gives its files the project's warnings, and their flags to ci/lint.
get_property(amd_targets GLOBAL PROPERTY QUERN_TARGETS)
list(FILTER amd_targets INCLUDE REGEX "^gfx(90a|942|1030|1100|1201)$")
if(amd_targets)
  file(GLOB amd_sources CONFIGURE_DEPENDS amd/*.c)
  add_library(amd_interpreter OBJECT ${amd_sources})
  target_compile_options(amd_interpreter PRIVATE -O0 -I${PROJECT_SOURCE_DIR})
endif()
find_program(QUERN_CLANG_19 clang-19)
foreach(target IN LISTS amd_targets)
  qn_test_if("${QUERN_CLANG_19}" clang-19 amd_${target} ${CMAKE_CURRENT_SOURCE_DIR}/amd.sh ${target}
             ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/amd/test_interpreter.py)
  set_property(TEST amd_${target} PROPERTY ENVIRONMENT QUERN_PROGRAM=${PROJECT_BINARY_DIR}/quern)
endforeach()

set(QUERN_HIP_STAND_IN "" CACHE PATH "A CUDA 12 toolkit with which to build a test-only libamdhip64 for NVIDIA")
if(QUERN_HIP_STAND_IN)
  add_subdirectory(hip_stand_in)
endif()
