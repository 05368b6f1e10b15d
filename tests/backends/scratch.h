/* A temporary cache folder for a test, and ways to look into it. */
#ifndef QN_TESTS_SCRATCH_H
#define QN_TESTS_SCRATCH_H

#include "tests/support/testing.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static char scratch[64];

/* A path in the scratch folder, valid until the next call. */
static inline const char *in_scratch(const char *name) {
    static char path[256];
    snprintf(path, sizeof path, "%s/%s", scratch, name);
    return path;
}

static inline int make_scratch(void **state) {
    (void)state;
    snprintf(scratch, sizeof scratch, "/tmp/quern-test-XXXXXX");
    return mkdtemp(scratch) ? setenv("XDG_CACHE_HOME", scratch, 1) : -1;
}

static inline int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static inline int remove_scratch(void **state) {
    (void)state;
    return nftw(scratch, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, make_scratch, remove_scratch)

/* How many files in the scratch folder match; `first`, if not NULL, gets the path of one. */
static inline size_t matches(const char *pattern, char first[256]) {
    glob_t found;
    if (glob(in_scratch(pattern), 0, NULL, &found) != 0)
        return 0;
    const size_t count = found.gl_pathc;
    if (first)
        snprintf(first, 256, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

/* Changes a byte of a file; a negative offset counts from its end. Doing it again undoes it. */
static inline void flip_byte(const char *path, long offset) {
    FILE *file = fopen(path, "r+b");
    const int byte = file && fseek(file, offset, offset < 0 ? SEEK_END : SEEK_SET) == 0 ? fgetc(file) : EOF;
    assert_true(byte != EOF && fseek(file, -1, SEEK_CUR) == 0 && fputc(byte ^ 0x10, file) != EOF);
    assert_true(file && fclose(file) == 0);
}

#endif
