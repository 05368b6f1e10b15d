/* The disk cache: what it stores comes back whole, or not at all. */
#include "support/cache.h"
#include "tests/backends/scratch.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const KEY[] = {"device", "source", NULL};
enum { ENTRY_BYTES = 14 + 7 + 8 }; /* the key, "program" and a hash */

static bool holds(const char *const *key, const char *text) {
    size_t bytes = 0;
    char *data = qn_cache_read(QN_CACHED_PROGRAM, key, &bytes);
    const bool same = data && text ? bytes == strlen(text) && memcmp(data, text, bytes) == 0 : !data && !text;
    free(data);
    return same;
}

static void touch(const char *path) {
    assert_int_equal(mknod(path, S_IFREG | 0600, 0), 0);
}

static void an_entry_is_found_by_its_whole_key_and_can_be_replaced(void **state) {
    (void)state;
    assert_true(holds(KEY, NULL));
    qn_cache_write(QN_CACHED_PROGRAM, KEY, "program", 7);
    assert_true(holds(KEY, "program"));
    assert_true(holds((const char *const[]){"devices", "ource", NULL}, NULL));
    assert_true(holds((const char *const[]){"device", NULL}, NULL));
    qn_cache_write(QN_CACHED_PROGRAM, KEY, "new", 3);
    assert_true(holds(KEY, "new"));
    assert_int_equal(matches("quern/*", NULL), 1);
}

static void every_changed_byte_and_every_wrong_length_is_a_miss(void **state) {
    (void)state;
    char path[256];
    qn_cache_write(QN_CACHED_PROGRAM, KEY, "program", 7);
    assert_int_equal(matches("quern/*", path), 1);
    for (long at = 0; at < ENTRY_BYTES; at++) {
        flip_byte(path, at);
        assert_true(holds(KEY, NULL));
        flip_byte(path, at);
    }
    for (long length = 0; length < ENTRY_BYTES + 10; length++) {
        qn_cache_write(QN_CACHED_PROGRAM, KEY, "program", 7);
        assert_int_equal(truncate(path, length), 0);
        assert_true(holds(KEY, length == ENTRY_BYTES ? "program" : NULL));
    }
}

static void another_users_entry_is_a_miss(void **state) {
    (void)state;
    char path[256];
    qn_cache_write(QN_CACHED_PROGRAM, KEY, "program", 7);
    assert_int_equal(matches("quern/*", path), 1);
    if (chown(path, geteuid() + 1, (gid_t)-1) != 0)
        skip(); /* only root can give a file away */
    assert_true(holds(KEY, NULL));
}

static void the_folder_follows_the_xdg_rules_and_is_private(void **state) {
    (void)state;
    setenv("HOME", in_scratch("home"), 1);
    setenv("XDG_CACHE_HOME", "relative", 1);
    qn_cache_write(QN_CACHED_PROGRAM, KEY, "program", 7);
    assert_int_equal(matches("home/.cache/quern/*", NULL), 1);
    unsetenv("XDG_CACHE_HOME");
    assert_true(holds(KEY, "program"));
    struct stat facts;
    assert_int_equal(stat(in_scratch("home/.cache/quern"), &facts), 0);
    assert_int_equal(facts.st_mode & 077, 0);
    unsetenv("HOME");
    assert_true(holds(KEY, NULL));
    assert_int_equal(quern_clear_cache(), QUERN_OK);
}

static void a_cache_that_cannot_be_written_is_no_error(void **state) {
    (void)state;
    touch(in_scratch("quern"));
    qn_cache_write(QN_CACHED_PROGRAM, KEY, "program", 7);
    assert_true(holds(KEY, NULL));
    assert_int_equal(quern_clear_cache(), QUERN_OK);
}

static void clearing_removes_programs_only_and_reports_failure(void **state) {
    (void)state;
    assert_int_equal(quern_clear_cache(), QUERN_OK);
    qn_cache_write(QN_CACHED_PROGRAM, KEY, "program", 7);
    touch(in_scratch("quern/notes"));
    assert_int_equal(quern_clear_cache(), QUERN_OK);
    assert_true(holds(KEY, NULL));
    assert_int_equal(matches("quern/*", NULL), 1);
    assert_int_equal(mkdir(in_scratch("quern/program-0"), 0700), 0);
    assert_int_equal(quern_clear_cache(), QUERN_DEVICE);
    assert_non_null(strstr(quern_error(), scratch));
}

static void *write_often(void *text) {
    for (int i = 0; i < 200; i++)
        qn_cache_write(QN_CACHED_PROGRAM, KEY, text, strlen(text));
    return NULL;
}

static void a_reader_never_misses_while_others_write(void **state) {
    (void)state;
    pthread_t writers[2];
    qn_cache_write(QN_CACHED_PROGRAM, KEY, "program", 7);
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&writers[i], NULL, write_often, "program"), 0);
    int hits = 0;
    for (int i = 0; i < 2000; i++)
        hits += holds(KEY, "program");
    for (int i = 0; i < 2; i++)
        pthread_join(writers[i], NULL);
    assert_int_equal(hits, 2000);
    assert_int_equal(matches("quern/*", NULL), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(an_entry_is_found_by_its_whole_key_and_can_be_replaced),
        SCRATCH_TEST(every_changed_byte_and_every_wrong_length_is_a_miss),
        SCRATCH_TEST(another_users_entry_is_a_miss),
        SCRATCH_TEST(the_folder_follows_the_xdg_rules_and_is_private),
        SCRATCH_TEST(a_cache_that_cannot_be_written_is_no_error),
        SCRATCH_TEST(clearing_removes_programs_only_and_reports_failure),
        SCRATCH_TEST(a_reader_never_misses_while_others_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
