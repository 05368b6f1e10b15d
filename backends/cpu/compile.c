/* Compiles a module into a shared library with the host's C compiler. No shell runs, and the compiler sees no
 * name of the user's on its command line. */
#include "backends/compiler.h"
#include "cpu_flags.h" /* generated: QN_CPU_FLAGS, each build's name and its flags from targets.cmake */
#include "support/bits.h"
#include "support/list.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_BUILD_FLAGS = 24 };

/* A temporary folder, and the files in it. */
struct folder {
    char path[PATH_MAX - 16], source[PATH_MAX], library[PATH_MAX], log[PATH_MAX];
};

typedef QN_LIST(const char *) command_line;

static quern_status fail_with_errno(const char *doing, const char *path) {
    char text[128];
    return qn_fail(QUERN_DEVICE, "cannot %s %s: %s; set TMPDIR to another folder", doing, path,
                   strerror_r(errno, text, sizeof text));
}

static quern_status write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    const bool is_written = file && fputs(text, file) >= 0;
    return file && fclose(file) == 0 && is_written ? QUERN_OK : fail_with_errno("write", path);
}

/* The bytes, and a zero after them; or NULL. */
static char *read_file(const char *path, size_t *bytes) {
    FILE *file = fopen(path, "re");
    struct stat facts;
    char *text = file && fstat(fileno(file), &facts) == 0 ? calloc((size_t)facts.st_size + 1, 1) : NULL;
    if (text)
        *bytes = fread(text, 1, (size_t)facts.st_size, file);
    if (file)
        fclose(file);
    return text;
}

static quern_status add_words(command_line *command, const char *const *words, size_t most) {
    for (size_t k = 0; k < most && words[k]; k++)
        QN_TRY(QN_APPEND(*command, words[k]));
    return QUERN_OK;
}

/* cpu/modules.c finds the kernels under the names that QK_BUILD and QK_MODULE give them. */
static quern_status make_command(const struct qn_compilation *compilation, const struct folder *folder,
                                 command_line *command) {
    static const char *const builds[][MOST_BUILD_FLAGS] = {QN_CPU_FLAGS};
    const char *named = secure_getenv("QUERN_CC");
    const char *const start[] = {named && *named ? named : "cc",
                                 "-std=c11",
                                 "-O3",
                                 "-fPIC",
                                 "-shared",
                                 "-Werror=implicit-function-declaration",
                                 "-DQK_BUILD=run",
                                 "-DQK_MODULE=time"};
    const char *const end[] = {folder->source, "-o", folder->library, "-Wl,-z,defs", "-lm"};
    QN_TRY(add_words(command, start, QN_COUNT(start)));
    for (size_t k = 0; k < QN_COUNT(builds); k++)
        if (strcmp(builds[k][0], compilation->architecture) == 0)
            QN_TRY(add_words(command, builds[k] + 1, MOST_BUILD_FLAGS - 1));
    QN_TRY(add_words(command, compilation->flags, compilation->flag_count));
    QN_TRY(add_words(command, end, QN_COUNT(end)));
    return QN_APPEND(*command, NULL);
}

/* Returns an error number. The child gets none of the host program's signal settings, nor its terminal. */
static int spawn(const char *const *command, const char *log, pid_t *child) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    const bool is_ready =
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
        posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600) == 0 &&
        posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO) == 0;
    const int error =
        is_ready ? posix_spawnp(child, command[0], &files, &attributes, (char *const *)command, environ)
                 : ENOMEM;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

/* A host program that ignores SIGCHLD, or reaps all children, keeps the exit status from us. The library is
 * there only if the compiler succeeded. */
static quern_status run(const char *const *command, const struct folder *folder,
                        struct qn_compilation *compilation) {
    pid_t child = 0;
    char text[128];
    const int error = spawn(command, folder->log, &child);
    int ending = 0;
    while (!error && waitpid(child, &ending, 0) < 0 && errno == EINTR)
        continue;
    /* POSIX lets a program that cannot be run show as the child's exit status, as it does under qemu. */
    if (error || (WIFEXITED(ending) && WEXITSTATUS(ending) == 127))
        return qn_fail(
            QUERN_DEVICE,
            "compiling %s for the CPU needs a C compiler, and %s did not start (%s); install GCC or "
            "clang, or set QUERN_CC to one",
            compilation->name, command[0], error ? strerror_r(error, text, sizeof text) : "exit status 127");
    if (WIFSIGNALED(ending))
        return qn_fail(QUERN_DEVICE, "%s was ended by signal %d", command[0], WTERMSIG(ending));
    compilation->code = ending == 0 ? read_file(folder->library, &compilation->bytes) : NULL;
    if (compilation->code)
        return QUERN_OK;
    size_t bytes = 0;
    char *log = read_file(folder->log, &bytes);
    const quern_status status =
        bytes ? qn_fail_to_compile(compilation->name, log)
              : qn_fail(QUERN_DEVICE, "%s made no code and did not say why; set QUERN_CC to GCC or clang",
                        command[0]);
    free(log);
    return status;
}

quern_status qn_cpu_compile(struct qn_compilation *compilation) {
    struct folder *folder = malloc(sizeof *folder);
    QN_ALLOCATED(folder);
    const char *temporary = secure_getenv("TMPDIR");
    snprintf(folder->path, sizeof folder->path, "%s/quern-XXXXXX",
             temporary && *temporary == '/' ? temporary : "/tmp");
    QN_TRY_OR(mkdtemp(folder->path) ? QUERN_OK : fail_with_errno("make", folder->path), free(folder));
    snprintf(folder->source, sizeof folder->source, "%s/module.c", folder->path);
    snprintf(folder->library, sizeof folder->library, "%s/module.so", folder->path);
    snprintf(folder->log, sizeof folder->log, "%s/log", folder->path);
    command_line command = {0};
    quern_status status = make_command(compilation, folder, &command);
    if (status == QUERN_OK)
        status = write_file(folder->source, compilation->text);
    if (status == QUERN_OK)
        status = run(command.at, folder, compilation);
    unlink(folder->source);
    unlink(folder->library);
    unlink(folder->log);
    rmdir(folder->path);
    free((void *)command.at);
    free(folder);
    return status;
}
