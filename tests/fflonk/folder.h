/* What the tests of fflonk's files share: the fixtures, and a context in a working folder of its own. */
#ifndef QN_TESTS_FFLONK_FOLDER_H
#define QN_TESTS_FFLONK_FOLDER_H

#include "quern/fflonk.h"
#include "support/bits.h"
#include "tests/support/bytes.h"
#include "tests/support/testing.h"

#include <dirent.h>
#include <unistd.h>

#define FFLONK FIXTURES "/fflonk/"
#define TINY FFLONK "tiny/"
#define CHAIN_FOLDER FFLONK "chain/"

enum { CHAIN_PUBLICS = 2 };

static char folder[] = "/tmp/quern-test-XXXXXX";

/* Removes the working folder's files, and counts them. */
static inline unsigned clear_folder(void) {
    unsigned count = 0;
    DIR *listing = opendir(folder);
    if (!listing)
        abort();
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += unlink(entry->d_name) == 0;
    closedir(listing);
    return count;
}

static inline int enter_folder(void **state) {
    if (!mkdtemp(folder) || chdir(folder) != 0)
        abort();
    return open_guarded_context(state);
}

static inline int leave_folder(void **state) {
    clear_folder();
    return rmdir(folder) | close_guarded_context(state);
}

/* The ZKsync fixtures have tau = 42. */
static inline int enter_folder_and_allow_them(void **state) {
    quern_allow_insecure_setup(true);
    return enter_folder(state);
}

/* A quern_reader's function, which uses up a `struct bytes`, a few at a time. */
static inline int64_t read_memory(void *user, void *to, size_t bytes) {
    struct bytes *left = user;
    const size_t count = qn_min(qn_min(bytes, left->count), 37);
    memcpy(to, left->at, count);
    *left = (struct bytes){left->at + count, left->count - count};
    return (int64_t)count;
}

/* A key of the fixture chain's circuit, from these two files. */
static inline quern_status load_chain(quern_context *context, const char *setup_path, const char *crs_path,
                                      quern_fflonk_circuit *circuit, quern_fflonk_file **setup,
                                      quern_fflonk_key **key) {
    quern_fflonk_file *crs = NULL;
    *key = NULL;
    quern_status status = quern_fflonk_device_setup_open(setup_path, CHAIN_PUBLICS, circuit, setup);
    if (status == QUERN_OK)
        status = quern_fflonk_crs_open(context, crs_path, circuit, &crs);
    if (status == QUERN_OK)
        status = quern_fflonk_key_create(context, circuit, key);
    quern_fflonk_file_close(crs);
    return status;
}

#endif
