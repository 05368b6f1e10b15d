# usage: cmake -DCOMMAND=PROGRAM -DVERSION=V -DOUTPUT=FILE -P manual.cmake
# Fills quern.1.in with what the command's help says.

function(help_of out)
  execute_process(COMMAND ${COMMAND} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REGEX REPLACE "\n(['.])" "\n\\\\&\\1" text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Each line "  --name VALUE   help" becomes a tagged paragraph.
function(tag_options variable)
  string(REGEX REPLACE "\n  --([a-z-]+)( ?[A-Z=]*) +" "\n.TP\n.BI \\\\-\\\\-\\1 \"\\2\"\n" text "${${variable}}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

set(common_options "\n\nOptions of every command:((\n  [^\n]*)*)")
help_of(overview)
string(REGEX MATCH "${common_options}" common "${overview}")
set(common "${CMAKE_MATCH_1}")
tag_options(common)

string(REGEX MATCHALL "\n  [a-z][a-z0-9-]*" names "${overview}")
foreach(name IN LISTS names)
  string(STRIP "${name}" name)
  help_of(text ${name})
  string(REGEX REPLACE "${common_options}" "" text "${text}")
  string(REGEX REPLACE "^usage: ([^\n]*) \\[OPTION...\\]\n\n" ".SS \"\\1\"\n" text "${text}")
  string(REPLACE "\n\nOptions:" "" text "${text}")
  tag_options(text)
  string(REPLACE "\n\n" "\n.PP\n" text "${text}")
  string(APPEND commands "${text}")
endforeach()
string(STRIP "${commands}" commands)
string(STRIP "${common}" common)
configure_file(${CMAKE_CURRENT_LIST_DIR}/quern.1.in ${OUTPUT} @ONLY)
