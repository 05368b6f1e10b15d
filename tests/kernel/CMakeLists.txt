# A file as an editor on Windows saves it, under a name that is no identifier.
string(ASCII 239 187 191 byte_order_mark)
qn_write_file("${CMAKE_CURRENT_BINARY_DIR}/from windows.txt" "${byte_order_mark}#include \"deep/first.h\"\r
/* 核函数\r\nQK_KERNEL(commented, u32, 1) {}\r\n#include \"absent.h\" */\r
  QK_KERNEL ( Mixed_Case , u32 , 32 ) { // ядро\r
    QK_BUFFERS((u32, out));\r
    QK_FOR_EACH (at, args) { out[at] = FROM_HEADERS + FROM_CMAKE + ONE; }\r
}")

add_library(quern_test_kernels STATIC)
target_include_directories(quern_test_kernels PRIVATE ${PROJECT_SOURCE_DIR}/api)
quern_add_kernels(quern_test_kernels user.c "${CMAKE_CURRENT_BINARY_DIR}/from windows.txt" INCLUDE_DIRECTORIES include
                  DEFINITIONS FROM_CMAKE=20 ONE)
foreach(name IN ITEMS launch tune)
  target_link_libraries(test_kernel_${name} PRIVATE quern_test_kernels)
endforeach()
target_compile_definitions(test_kernel_compile PRIVATE COMPILER="${CMAKE_C_COMPILER}")
target_compile_definitions(test_kernel_vendors PRIVATE $<TARGET_PROPERTY:quern_core,COMPILE_DEFINITIONS>)

# The bindings' tests compile this at run time. Here it is built only for the compilers and the linter to check it.
add_library(quern_kernels_for_bindings STATIC)
target_include_directories(quern_kernels_for_bindings PRIVATE ${PROJECT_SOURCE_DIR}/api)
quern_add_kernels(quern_kernels_for_bindings for_bindings.c)
