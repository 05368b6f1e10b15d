# As a subproject, quern needs nothing for its command or its tests.
cmake_minimum_required(VERSION 3.20)
project(quern_sys LANGUAGES C)
add_subdirectory(../../.. quern EXCLUDE_FROM_ALL)
