# Operations are ranges, nested, for a profiler that attaches as NVIDIA's do and for one that attaches as AMD's do.
add_library(profiler MODULE profiler.c)
target_include_directories(profiler PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(profiler PROPERTIES C_VISIBILITY_PRESET default)
set(attach_nvtx NVTX_INJECTION64_PATH)
set(attach_roctx LD_PRELOAD)
foreach(api IN ITEMS nvtx roctx)
  add_test(NAME ranges_${api} COMMAND test_runtime_embedding operations_*)
  set_tests_properties(ranges_${api} PROPERTIES
    ENVIRONMENT "${attach_${api}}=$<TARGET_FILE:profiler>;ASAN_OPTIONS=verify_asan_link_order=0"
    PASS_REGULAR_EXPRESSION "${api} 0 quern_uhash_with\n.*${api} 1 quern_uhash_batch\n.*${api} 0 quern_buffer_fill\n")
endforeach()
