# The optional library quern_rapidsnark, beside libquern. -DQUERN_WITHOUT=rapidsnark leaves it out.
if("rapidsnark" IN_LIST QUERN_WITHOUT)
  return()
endif()

add_library(quern_rapidsnark SHARED prover.c)
target_include_directories(quern_rapidsnark PRIVATE ${PROJECT_SOURCE_DIR}
                                            INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(quern_rapidsnark PUBLIC quern PRIVATE Threads::Threads)
add_library(quern::rapidsnark ALIAS quern_rapidsnark)
set_target_properties(quern_rapidsnark PROPERTIES EXPORT_NAME rapidsnark VERSION ${PROJECT_VERSION} SOVERSION 0
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
