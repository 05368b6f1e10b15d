/* An entry is a file named by its kind and its key's hash. It holds the key's strings, so that keys with one
 * hash are told apart, then the data, then the data's hash, which guards against accidents: only the user can
 * write to the folder. */
#include "support/cache.h"

#include "support/bits.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/output.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_ENTRY_BYTES = 256 << 20, MAX_NAME_BYTES = 64 };

static const char *const prefixes[] = {[QN_CACHED_PROGRAM] = "program-", [QN_CACHED_TUNING] = "tuning-"};

/* Leaves room for a file's name. The XDG specification says to ignore a relative path. */
static bool find_folder(char path[PATH_MAX]) {
    const char *base = secure_getenv("XDG_CACHE_HOME"), *below = "";
    if (!base || base[0] != '/') {
        base = secure_getenv("HOME");
        below = "/.cache";
    }
    return base && base[0] == '/' &&
           snprintf(path, PATH_MAX, "%s%s/quern", base, below) < PATH_MAX - MAX_NAME_BYTES;
}

static bool find_entry(enum qn_cached kind, const char *const *key, char path[PATH_MAX]) {
    if (!find_folder(path))
        return false;
    uint64_t hash = 0;
    for (; *key; key++)
        hash = qn_digest(hash, *key, strlen(*key) + 1);
    snprintf(path + strlen(path), MAX_NAME_BYTES, "/%s%016" PRIx64, prefixes[kind], hash);
    return true;
}

/* A whole file of this user's: a program that someone else wrote must not run. */
static char *read_file(const char *path, size_t *bytes) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    struct stat facts;
    char *text = NULL;
    if (fstat(fileno(file), &facts) == 0 && facts.st_uid == geteuid() && facts.st_size <= MAX_ENTRY_BYTES) {
        *bytes = (size_t)facts.st_size;
        text = malloc(*bytes + 1);
    }
    if (text && fread(text, 1, *bytes, file) != *bytes) {
        free(text);
        text = NULL;
    }
    fclose(file);
    return text;
}

/* Turns an entry into its data, if it is whole and has this key. */
static bool unwrap(const char *const *key, char *entry, size_t *bytes) {
    const char *at = entry, *end = entry + *bytes;
    for (; *key; key++) {
        const size_t length = strlen(*key) + 1;
        if ((size_t)(end - at) < length || memcmp(at, *key, length) != 0)
            return false;
        at += length;
    }
    uint64_t hash;
    if ((size_t)(end - at) < sizeof hash)
        return false;
    *bytes = (size_t)(end - at) - sizeof hash;
    memcpy(&hash, at + *bytes, sizeof hash);
    memmove(entry, at, *bytes);
    return hash == qn_digest(0, entry, *bytes);
}

void *qn_cache_read(enum qn_cached kind, const char *const *key, size_t *bytes) {
    char path[PATH_MAX];
    char *entry = find_entry(kind, key, path) ? read_file(path, bytes) : NULL;
    if (entry && unwrap(key, entry, bytes))
        return entry;
    free(entry);
    return NULL;
}

/* Makes the folders that lead to a file. A failure shows when the file is opened. */
static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

void qn_cache_write(enum qn_cached kind, const char *const *key, const void *data, size_t bytes) {
    char path[PATH_MAX];
    if (!find_entry(kind, key, path))
        return;
    make_folders(path);
    const uint64_t hash = qn_digest(0, data, bytes);
    struct qn_output output;
    qn_output_open(&output, path, 0600);
    for (; *key; key++)
        qn_output_write(&output, *key, strlen(*key) + 1);
    qn_output_write(&output, data, bytes);
    qn_output_write(&output, &hash, sizeof hash);
    qn_output_commit(&output, 1);
}

static bool is_entry(const char *name) {
    for (size_t kind = 0; kind < QN_COUNT(prefixes); kind++)
        if (strncmp(name, prefixes[kind], strlen(prefixes[kind])) == 0)
            return true;
    return false;
}

static quern_status fail_to_clear(const char *path) {
    char text[128];
    return qn_fail(QUERN_DEVICE, "cannot clear the cache in %s: %s", path,
                   strerror_r(errno, text, sizeof text));
}

quern_status quern_clear_cache(void) {
    char path[PATH_MAX];
    if (!find_folder(path))
        return QUERN_OK;
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT || errno == ENOTDIR ? QUERN_OK : fail_to_clear(path);
    quern_status status = QUERN_OK;
    for (const struct dirent *file = readdir(folder); file; file = readdir(folder)) {
        char entry[PATH_MAX + NAME_MAX + 1];
        snprintf(entry, sizeof entry, "%s/%s", path, file->d_name);
        if (is_entry(file->d_name) && unlink(entry) != 0 && errno != ENOENT)
            status = fail_to_clear(path);
    }
    closedir(folder);
    return status;
}
