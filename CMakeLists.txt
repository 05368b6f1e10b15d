cmake_minimum_required(VERSION 3.20)
project(quern VERSION 0.2.0 LANGUAGES C)

# Before 1.0 a minor release keeps programs' sources working, but may lay out a struct anew.
set(QUERN_ABI ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The list of back ends, in the order that "auto" tries them. Each is a folder in backends/.
set(QUERN_BACKENDS cuda hip opencl cpu)

set(QUERN_WITHOUT "" CACHE STRING "Back ends to leave out")
set(QUERN_REQUIRE "" CACHE STRING "Back ends whose missing compiler is an error")
option(QUERN_ALL_TARGETS "Build device code for every supported GPU, as a release does" OFF)
option(QUERN_WERROR "Treat warnings as errors" OFF)
option(QUERN_PYTHON "Build the Python module, which pip always does" OFF)
option(QUERN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(QUERN_CHECKED "Assert the bounds of the kernels' arithmetic on the CPU, for tests" OFF)

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE $<$<BOOL:${QUERN_CHECKED}>:QUERN_CHECKED>)
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
                    $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation> $<$<BOOL:${QUERN_WERROR}>:-Werror>)
if(QUERN_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Threads REQUIRED)
find_library(JANSSON_LIBRARY jansson)
find_path(JANSSON_INCLUDE_DIR jansson.h)
if(NOT JANSSON_LIBRARY OR NOT JANSSON_INCLUDE_DIR)
  message(FATAL_ERROR "quern needs Jansson: install libjansson-dev (jansson-devel), or run ci/demo")
endif()
set(QUERN_GENERATED ${PROJECT_BINARY_DIR}/generated)
include(cmake/kernels.cmake)

# Everything inside the library. Tests link this, and so reach its internals; all else links `quern`.
add_library(quern_core STATIC)
set_target_properties(quern_core PROPERTIES OUTPUT_NAME quern)
target_include_directories(quern_core PUBLIC api . ${QUERN_GENERATED} ${JANSSON_INCLUDE_DIR})
target_link_libraries(quern_core PUBLIC Threads::Threads ${CMAKE_DL_LIBS} ${JANSSON_LIBRARY} m)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.c runtime/*.c algebra/*.c formats/*.c workloads/*.c)
target_sources(quern_core PRIVATE ${sources})
set_source_files_properties(runtime/version.c PROPERTIES COMPILE_DEFINITIONS QUERN_VERSION="${PROJECT_VERSION}")
add_subdirectory(backends)
add_subdirectory(workloads/sim/qasm)

# Each kernels/FOLDER/NAME.c is the module FOLDER_NAME.
file(GLOB_RECURSE module_sources CONFIGURE_DEPENDS kernels/*.c)
list(TRANSFORM module_sources REPLACE ".*/([^/]+)/([^/]+)\\.c$" "\\1_\\2" OUTPUT_VARIABLE QUERN_MODULES)
foreach(module source IN ZIP_LISTS QUERN_MODULES module_sources)
  qn_add_module(quern_core ${module} ${source})
endforeach()

# The library holds the headers that device code may include, for modules that it compiles at run time.
file(GLOB_RECURSE QUERN_DEVICE_HEADERS CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} kernels/*.h
     backends/*/language.h backends/*/frame.h backends/*/group.h)
list(TRANSFORM QUERN_DEVICE_HEADERS PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
qn_embed_sources("const quern_source qn_headers[]" qn_header "${QUERN_DEVICE_HEADERS}" "${paths}" code)
qn_write_file(${QUERN_GENERATED}/headers.c "#include \"runtime/kernel/source.h\"
${code}const unsigned qn_header_count = sizeof qn_headers / sizeof *qn_headers;\n")
set_source_files_properties(${QUERN_GENERATED}/headers.c PROPERTIES OBJECT_DEPENDS "${paths}" COMPILE_OPTIONS -fno-lto)
target_sources(quern_core PRIVATE ${QUERN_GENERATED}/headers.c)

# The shared library is all of the static one. CMake wants a source for it too.
qn_write_file(${QUERN_GENERATED}/shared.c "#include \"quern/device.h\"\n")
add_library(quern SHARED ${QUERN_GENERATED}/shared.c)
target_include_directories(quern PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api>)
target_link_libraries(quern PRIVATE -Wl,--whole-archive quern_core -Wl,--no-whole-archive)
# dlclose leaves the library in place, as it does the drivers that the library has loaded.
target_link_options(quern PRIVATE LINKER:-z,nodelete)
set_target_properties(quern PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${QUERN_ABI})

# The names that an installed quern has.
add_library(quern::quern ALIAS quern)
add_library(quern_static INTERFACE)
target_link_libraries(quern_static INTERFACE $<LINK_ONLY:quern_core>)
target_include_directories(quern_static INTERFACE api)
add_library(quern::static ALIAS quern_static)

add_subdirectory(mpi)
add_subdirectory(bindings/rapidsnark)
add_subdirectory(cli)
if(QUERN_PYTHON OR SKBUILD)
  add_subdirectory(bindings/python)
endif()
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT SKBUILD)
  include(cmake/install.cmake)
  add_executable(fflonk_files bench/fflonk_files.c)
  target_link_libraries(fflonk_files PRIVATE quern)
  add_executable(groth16_files bench/groth16_files.c)
  target_link_libraries(groth16_files PRIVATE quern_synthetic quern)
  add_executable(survey bench/survey/survey.c)
  target_include_directories(survey PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(survey PRIVATE quern m)
  if(TARGET quern_mpi)
    add_executable(msm_ranks bench/msm_ranks.c)
    target_include_directories(msm_ranks PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(msm_ranks PRIVATE quern::mpi)
  endif()
  enable_testing()
  add_subdirectory(tests)
endif()
