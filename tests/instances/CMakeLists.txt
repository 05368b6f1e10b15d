# Instances of the generic kernels that the library does not have.
add_library(quern_test_instances STATIC)
target_link_libraries(quern_test_instances PRIVATE quern_core)
qn_add_module(quern_test_instances test_babybear ${CMAKE_CURRENT_SOURCE_DIR}/babybear_kernels.c)
qn_add_module(quern_test_instances test_checksum ${CMAKE_CURRENT_SOURCE_DIR}/checksum_kernels.c)
target_link_libraries(test_instances_babybear PRIVATE quern_test_instances)
target_link_libraries(test_instances_checksum PRIVATE quern_test_instances)
