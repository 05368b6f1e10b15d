# Builds modules: files of kernels, compiled for each target that a back end has registered, and embedded with their
# source. quern/module.h describes the result. This file is installed, and builds users' modules as it does ours.

# The folder that has kernels/ and backends/.
function(qn_root out)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  set(${out} ${root} PARENT_SCOPE)
endfunction()

# Writes a file only if that changes it, so that nothing is rebuilt needlessly.
function(qn_write_file path text)
  file(WRITE ${path}.new "${text}")
  configure_file(${path}.new ${path} COPYONLY)
  file(REMOVE ${path}.new)
endfunction()

# Gives a text as a C string.
function(qn_quote text out)
  string(REGEX REPLACE "[\\\"?]" "\\\\\\0" text "${text}")
  set(${out} "\"${text}\"" PARENT_SCOPE)
endfunction()

# Gives C that embeds a file between the symbols LABEL and LABEL_end, with a zero byte after it.
function(qn_embed label path out)
  string(REGEX REPLACE "[\\\"]" "\\\\\\0" path "${path}")
  qn_quote(".incbin \"${path}\"" inclusion)
  set(${out} "__asm__(\".pushsection .rodata\\n.balign 16\\n${label}:\\n\" ${inclusion}
        \"\\n${label}_end:\\n.byte 0\\n.popsection\");
extern __attribute__((visibility(\"hidden\"))) const char ${label}[], ${label}_end[];\n" PARENT_SCOPE)
endfunction()

# Gives C that embeds files, and defines an array of quern_source that starts with `declaration`.
function(qn_embed_sources declaration label names paths out)
  set(code "")
  set(rows "")
  set(k 0)
  foreach(name path IN ZIP_LISTS names paths)
    qn_embed(${label}_${k} ${path} embedding)
    qn_quote(${name} name)
    string(APPEND code "${embedding}")
    string(APPEND rows "{${name}, ${label}_${k}}, ")
    math(EXPR k "${k} + 1")
  endforeach()
  set(${out} "${code}${declaration} = {${rows}};\n" PARENT_SCOPE)
endfunction()

# qn_add_target(BACKEND TARGET FORM [ARGUMENT...]) has every module built for a target, in one of two forms:
#   BINARY   the arguments are a command, which is given `SOURCE -o FILE`, and the file is embedded
#   LINKED   the arguments are flags for the host's compiler, and the object is linked
function(qn_add_target backend target form)
  set_property(GLOBAL APPEND PROPERTY QUERN_TARGETS ${target})
  set_property(GLOBAL PROPERTY QUERN_TARGET_${target} ${backend} ${form} ${ARGN})
endfunction()

# Gives a file's text without its comments, and with a line feed before every line.
function(qn_read_code path out)
  file(READ ${path} text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  string(ASCII 239 187 191 byte_order_mark)
  string(REPLACE "${byte_order_mark}" "" text "${text}")
  string(REGEX REPLACE "/\\*[^*]*\\*+([^/*][^*]*\\*+)*/|//[^\n]*" " " text "${text}")
  set(${out} "\n${text}" PARENT_SCOPE)
endfunction()

# Follows a file's `#include "..."` lines: beside each file, then in `folders`, then in quern. It sets
#   text     the code of all the files
#   files    their paths
#   names    for those that the library does not hold, the names by which runtime/kernel/expand.c will look for them
#   paths    and their paths
function(qn_follow_includes source folders)
  qn_root(root)
  cmake_path(GET source FILENAME names)
  set(paths ${source})
  set(files ${source})
  set(text "")
  set(k 0)
  set(count 1)
  while(k LESS count)
    list(GET files ${k} file)
    qn_read_code(${file} code)
    string(APPEND text "${code}")
    list(FIND paths ${file} own)
    string(REGEX MATCHALL "\n[ \t]*#[ \t]*include[ \t]*\"[^\"\n]+" includes "${code}")
    list(TRANSFORM includes REPLACE ".*\"" "")
    cmake_path(GET file PARENT_PATH beside)
    foreach(name IN LISTS includes)
      foreach(folder IN ITEMS ${beside} ${folders} ${root} "")
        cmake_path(APPEND folder ${name} OUTPUT_VARIABLE path)
        cmake_path(NORMAL_PATH path)
        if(folder STREQUAL "" OR (EXISTS ${path} AND NOT IS_DIRECTORY ${path}))
          set(found_in "${folder}")
          break()
        endif()
      endforeach()
      if(found_in STREQUAL "") # the compiler will object, unless an #if hides it
        continue()
      endif()
      if(found_in STREQUAL beside AND own GREATER_EQUAL 0)
        list(GET names ${own} includer)
        cmake_path(REMOVE_FILENAME includer)
        cmake_path(APPEND includer ${name} OUTPUT_VARIABLE name)
        cmake_path(NORMAL_PATH name)
      endif()
      if(NOT name IN_LIST names AND NOT (found_in STREQUAL root AND name MATCHES "^kernels/.*\\.h$"))
        list(APPEND names ${name})
        list(APPEND paths ${path})
      endif()
      if(NOT path IN_LIST files)
        list(APPEND files ${path})
      endif()
    endforeach()
    list(LENGTH files count)
    math(EXPR k "${k} + 1")
  endwhile()
  foreach(result IN ITEMS text files names paths)
    set(${result} "${${result}}" PARENT_SCOPE)
  endforeach()
endfunction()

# Gives the flags that a module's lines QK_BUILD_FLAGS(WHERE, "FLAGS") declare for any of the places in ARGN.
function(qn_declared_flags text out)
  list(JOIN ARGN "|" places)
  string(REGEX MATCHALL "\n[ \t]*QK_BUILD_FLAGS *\\( *(${places}) *, *\"[^\"]*" lines "${text}")
  list(TRANSFORM lines REPLACE ".*\"" "")
  string(REPLACE " " ";" flags "${lines}")
  set(${out} ${flags} PARENT_SCOPE)
endfunction()

# For qn_add_module, whose variables it reads: builds the module for each target, and gives C that defines `images`.
function(qn_add_images out)
  qn_root(root)
  set(code "struct qn_cpu_group;\ntypedef void qn_cpu_kernel(const struct qn_cpu_group *group);\n")
  set(rows "")
  list(TRANSFORM arg_FOLDERS PREPEND -I OUTPUT_VARIABLE search)
  set(mark "")
  if(arg_USERS)
    set(mark -DQK_USERS_MODULE)
  endif()
  get_property(targets GLOBAL PROPERTY QUERN_TARGETS)
  foreach(target IN LISTS targets)
    get_property(arguments GLOBAL PROPERTY QUERN_TARGET_${target})
    list(POP_FRONT arguments backend form)
    set(label qn_image_${module}_${target})
    set(language ${root}/backends/${backend}/language.h)
    if(form STREQUAL "LINKED")
      qn_declared_flags("${text}" flags ${backend} ${target} ${CMAKE_SYSTEM_PROCESSOR})
      add_library(${label} OBJECT ${source})
      set_target_properties(${label} PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                            INTERPROCEDURAL_OPTIMIZATION OFF)
      target_include_directories(${label} PRIVATE ${arg_FOLDERS} ${root})
      target_compile_options(${label} PRIVATE ${arguments} "SHELL:-include \"${language}\"" ${arg_CPU_FLAGS} ${flags}
                             ${mark} -DQK_BUILD=${target} -DQK_MODULE=${module})
      target_sources(${library} PRIVATE $<TARGET_OBJECTS:${label}>)
      list(TRANSFORM entries PREPEND qn_cpu_${target}_${module}_ OUTPUT_VARIABLE functions)
      list(JOIN functions ", " functions)
      string(APPEND code "qn_cpu_kernel ${functions};\nstatic qn_cpu_kernel *const ${label}[] = {${functions}};\n")
      if("-mavx512ifma" IN_LIST flags) # see qn_cpu_find_ifma
        string(APPEND target ifma)
      endif()
      string(APPEND rows "{\"${target}\", (const void *)${label}, NULL}, ")
    else()
      qn_declared_flags("${text}" flags ${backend} ${target})
      file(GLOB headers ${root}/backends/${backend}/language.h ${root}/backends/${backend}/frame.h)
      add_custom_command(OUTPUT ${stem}.${target}
                         COMMAND ${arguments} ${search} -I${root} ${mark} -include ${language} ${flags} ${source}
                                 -o ${stem}.${target}
                         DEPENDS ${stem}.digest ${headers} COMMENT "Compiling ${module} for ${target}" VERBATIM)
      set_property(SOURCE ${stem}.c APPEND PROPERTY OBJECT_DEPENDS ${stem}.${target})
      qn_embed(${label} ${stem}.${target} embedding)
      string(APPEND code "${embedding}")
      string(APPEND rows "{\"${target}\", ${label}, ${label}_end}, ")
    endif()
  endforeach()
  set(${out} "${code}static const quern_image images[] = {${rows}};\n" PARENT_SCOPE)
endfunction()

# qn_add_module(LIBRARY NAME SOURCE) adds a module to a library or program of the calling folder. It leaves in
# QUERN_GENERATED/modules the header NAME.h, the digest of all its code NAME.digest, and the binaries NAME.TARGET.
# The other arguments are for quern_add_kernels: with USERS, each kernel also has one that tells its limits.
function(qn_add_module library module source)
  cmake_parse_arguments(PARSE_ARGV 3 arg USERS "TITLE;HEADER;SYMBOL" "FOLDERS;CPU_FLAGS")
  set(stem ${QUERN_GENERATED}/modules/${module})
  set(is_users true)
  if(NOT arg_USERS)
    set(is_users false)
    set(arg_TITLE ${module})
    set(arg_HEADER ${stem}.h)
    set(arg_SYMBOL qn_kernel_${module}_%)
  endif()
  qn_follow_includes(${source} "${arg_FOLDERS}")
  string(SHA256 digest "${text}")
  qn_write_file(${stem}.digest ${digest})
  string(REGEX MATCHALL "\n[ \t]*QK_KERNEL[ \t]*\\([ \t\r\n]*[A-Za-z0-9_]+" kernels "${text}")
  list(TRANSFORM kernels REPLACE ".*[^A-Za-z0-9_]" "")
  list(REMOVE_DUPLICATES kernels)
  if(kernels STREQUAL "")
    message(FATAL_ERROR "${arg_TITLE} has no line that starts with QK_KERNEL, or is not in UTF-8")
  endif()
  list(TRANSFORM kernels PREPEND qk_ OUTPUT_VARIABLE entries)
  if(arg_USERS)
    list(TRANSFORM kernels PREPEND qk_limits_of_ OUTPUT_VARIABLE tellers)
    list(APPEND entries ${tellers})
  endif()

  qn_add_images(images)
  qn_embed_sources("static const quern_source sources[]" qn_source_${module} "${names}" "${paths}" sources)
  qn_quote(${arg_TITLE} title)
  list(JOIN entries "\", \"" entries)
  set(code "#include \"${arg_HEADER}\"\n${images}${sources}static const char *const entries[] = {\"${entries}\"};
#define COUNT(array) (sizeof(array) / sizeof *(array))
static const quern_module module = {QUERN_MODULE_FORMAT, ${is_users}, ${title}, \"${digest}\", sources, images, entries,
                                    COUNT(sources), COUNT(images), COUNT(entries)};\n")
  set(declarations "")
  foreach(kernel IN LISTS kernels)
    list(FIND kernels ${kernel} index)
    string(REPLACE % ${kernel} symbol ${arg_SYMBOL})
    string(APPEND declarations "extern const quern_kernel ${symbol};\n")
    string(APPEND code "const quern_kernel ${symbol} = {&module, ${index}, \"${kernel}\"};\n")
  endforeach()
  qn_write_file(${arg_HEADER} "/* Generated by quern's modules.cmake. */\n#include \"quern/module.h\"
#ifdef __cplusplus\nextern \"C\" {\n#endif\n${declarations}#ifdef __cplusplus\n}\n#endif\n")
  qn_write_file(${stem}.c "${code}")
  set_property(SOURCE ${stem}.c APPEND PROPERTY OBJECT_DEPENDS ${paths})
  set_property(SOURCE ${stem}.c PROPERTY COMPILE_OPTIONS -fno-lto) # which would part the labels from their uses
  target_sources(${library} PRIVATE ${stem}.c)
endfunction()
