/* Builds a module with the driver's compiler, and keeps the result in the disk cache. */
#include "backends/opencl/opencl.h"
#include "opencl_prelude.h" /* generated: language.h, as the text qn_opencl_prelude */
#include "support/cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUILD_PROGRAM_FAILURE = -11, MOST_LOG_BYTES = 16 << 10 };

/* Without -w some drivers print warnings on the host program's standard error. */
#define OPTIONS "-cl-std=CL1.2 -w"

static const char *options_for(const struct qn_cl_identity *identity) {
    /* With 128 registers for each item, two of the largest groups fit on a multiprocessor. */
    if (identity->takes_ptx)
        return OPTIONS " -DQK_PTX -cl-nv-maxrregcount=128";
    if (identity->is_oclgrind)
        return OPTIONS " -DQK_OCLGRIND";
    return identity->serial ? OPTIONS " -DQK_ROLLED" : OPTIONS;
}

/* NULL if the cache has no such program, or the driver will not have it. */
static cl_program load(cl_context context, cl_device_id device, const char *options, const char *const *key) {
    size_t bytes = 0;
    unsigned char *binary = qn_cache_read(QN_CACHED_PROGRAM, key, &bytes);
    if (!binary)
        return NULL;
    const unsigned char *binaries[] = {binary};
    int32_t code = 0;
    cl_program program = qn_cl.CreateProgramWithBinary(context, 1, &device, &bytes, binaries, NULL, &code);
    free(binary);
    if (program && qn_cl.BuildProgram(program, 1, &device, options, NULL, NULL) != 0) {
        qn_cl.ReleaseProgram(program);
        return NULL;
    }
    return program;
}

static void store(cl_program program, const char *const *key) {
    size_t bytes = 0;
    if (qn_cl.GetProgramInfo(program, QN_CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL) != 0 || !bytes)
        return;
    void *binary = malloc(bytes);
    if (binary &&
        qn_cl.GetProgramInfo(program, QN_CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL) == 0)
        qn_cache_write(QN_CACHED_PROGRAM, key, binary, bytes);
    free(binary);
}

/* Writes the file and the line that the #line directives of a text give its line `wanted`. */
static void put_place(FILE *out, const char *text, long wanted) {
    const char *name = "\"\"";
    long number = 1;
    for (; wanted > 1 && strchr(text, '\n'); wanted--, text = strchr(text, '\n') + 1) {
        char *after = NULL;
        number = strncmp(text, "#line ", strlen("#line ")) == 0 ? strtol(text + strlen("#line"), &after, 10)
                                                                : number + 1;
        name = after && strncmp(after, " \"", 2) == 0 ? after + 1 : name;
    }
    fprintf(out, "%.*s:%ld", (int)strcspn(name + 1, "\"\n"), name + 1, number);
}

char *qn_cl_place_errors(const char *log, const char *text) {
    static const char unnamed[] = "<kernel>:";
    long prelude_lines = 0;
    for (const char *at = qn_opencl_prelude; *at; at++)
        prelude_lines += *at == '\n';
    char *placed = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&placed, &bytes);
    if (!out)
        return NULL;
    for (const char *found; (found = strstr(log, unnamed)) && ftell(out) < MOST_LOG_BYTES;) {
        char *after;
        const long line = strtol(found + strlen(unnamed), &after, 10);
        fwrite(log, 1, (size_t)((line > prelude_lines ? found : after) - log), out);
        if (line > prelude_lines)
            put_place(out, text, line - prelude_lines);
        log = after;
    }
    fputs(log, out);
    fclose(out);
    return placed;
}

static quern_status fail_with_log(cl_program program, cl_device_id device, const char *name, const char *text,
                                  int32_t code) {
    size_t bytes = 0;
    qn_cl.GetProgramBuildInfo(program, device, QN_CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log)
        qn_cl.GetProgramBuildInfo(program, device, QN_CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    char *placed = log ? qn_cl_place_errors(log, text) : NULL;
    const quern_status status = code == BUILD_PROGRAM_FAILURE ? qn_fail_to_compile(name, placed ? placed : "")
                                                              : qn_cl_check(code, "build a program");
    free(placed);
    free(log);
    return status;
}

quern_status qn_cl_build(cl_context context, const struct qn_cl_identity *identity, const char *name,
                         const char *text, unsigned fold, cl_program *program) {
    char folded[sizeof OPTIONS + 40]; /* without PTX, whose votes and trades need an item in each work-item */
    snprintf(folded, sizeof folded, "%s -DQK_FOLD=%u", identity->takes_ptx ? OPTIONS : options_for(identity),
             fold);
    const char *options = fold > 1 ? folded : options_for(identity);
    const char *sources[] = {qn_opencl_prelude, text};
    const char *const key[] = {identity->platform_name,
                               identity->platform_version,
                               identity->name,
                               identity->version,
                               identity->driver_version,
                               options,
                               sources[0],
                               sources[1],
                               NULL};
    *program = load(context, identity->device, options, key);
    if (*program)
        return QUERN_OK;

    int32_t code = 0;
    cl_program fresh = qn_cl.CreateProgramWithSource(context, 2, sources, NULL, &code);
    QN_TRY(qn_cl_check(code, "take a program's source"));
    code = qn_cl.BuildProgram(fresh, 1, &identity->device, options, NULL, NULL);
    if (code != 0) {
        const quern_status status = fail_with_log(fresh, identity->device, name, text, code);
        qn_cl.ReleaseProgram(fresh);
        return status;
    }
    store(fresh, key);
    *program = fresh;
    return QUERN_OK;
}
