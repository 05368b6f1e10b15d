# The OpenQASM front end's generated scanner and parser. Its C files are found with the other workloads'.
find_package(BISON 3.6 REQUIRED)
find_package(FLEX 2.6 REQUIRED)
set(here ${CMAKE_CURRENT_BINARY_DIR})
bison_target(parser parser.y ${here}/parser.c DEFINES_FILE ${here}/parser.h COMPILE_FLAGS -Werror)
flex_target(scanner scanner.l ${here}/scanner.c)
add_flex_bison_dependency(scanner parser)

add_library(quern_qasm_syntax OBJECT ${BISON_parser_OUTPUTS} ${FLEX_scanner_OUTPUTS})
target_include_directories(quern_qasm_syntax PRIVATE ${PROJECT_SOURCE_DIR}/api ${PROJECT_SOURCE_DIR} ${here})
target_compile_options(quern_qasm_syntax PRIVATE -Wno-unused-function -Wno-unused-but-set-variable
                       -Wno-sign-compare)
target_sources(quern_core PRIVATE $<TARGET_OBJECTS:quern_qasm_syntax>)
