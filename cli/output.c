/* Everything but a command's own results: errors, fallbacks and progress on standard error, and JSON. */
#include "cli/cli.h"
#include "support/bits.h"
#include "support/clock.h"
#include "support/printable.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char erase_line[] = "\r\033[K";
static const double first_redraw_seconds = 0.5, redraw_seconds = 0.1;

static bool on_terminal;
static double next_redraw;
static volatile sig_atomic_t line_is_drawn;
static _Thread_local bool following;
static _Thread_local char complaint[8192];

bool cli_leads(void) {
    return !following;
}

void cli_set_leading(bool leading) {
    following = !leading;
}

const char *cli_last_complaint(void) {
    return complaint;
}

void cli_progress(const char *stage, double done) {
    enum { WIDTH = 24 };
    if (following || !on_terminal || qn_seconds() < next_redraw)
        return;
    next_redraw = qn_seconds() + redraw_seconds;
    char bar[WIDTH + 1] = "";
    for (int i = 0; i < WIDTH; i++)
        bar[i] = i < (int)(done * WIDTH) ? '#' : '.';
    line_is_drawn = 1;
    fprintf(stderr, "%s[%s] %3.0f%% %.40s", erase_line, bar, 100 * done, stage);
}

void cli_end_progress(void) {
    if (following || !line_is_drawn)
        return;
    fputs(erase_line, stderr);
    line_is_drawn = 0;
}

/* Ctrl-C ends the program at once, by the signal, so that a calling script stops too. */
static void on_interrupt(int number) {
    if (line_is_drawn) {
        const ssize_t written = write(STDERR_FILENO, erase_line, sizeof erase_line - 1);
        (void)written;
    }
    signal(number, SIG_DFL);
    raise(number);
}

static bool on_progress(void *user, const char *stage, double done) {
    (void)user;
    cli_progress(stage, done);
    return true;
}

static void on_log(void *user, quern_log_level level, const char *message) {
    const struct cli *cli = user;
    if (level == QUERN_LOG_WARNING || cli->verbose)
        cli_fail(CLI_DONE, "%s", message);
}

void cli_attach_callbacks(struct cli *cli) {
    const char *terminal = getenv("TERM");
    on_terminal = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    next_redraw = qn_seconds() + first_redraw_seconds;
    cli->options.user = cli;
    cli->options.log = on_log;
    cli->options.progress = on_terminal ? on_progress : NULL;
    if (on_terminal && signal(SIGINT, on_interrupt) == SIG_IGN)
        signal(SIGINT, SIG_IGN);
}

__attribute__((format(printf, 2, 0))) static void complain(const char *prefix, const char *format,
                                                           va_list arguments) {
    char text[sizeof complaint];
    vsnprintf(text, sizeof text, format, arguments);
    qn_copy_printable(complaint, sizeof complaint, text);
    cli_end_progress();
    if (!following)
        fprintf(stderr, "%s%s\n", prefix, complaint);
}

enum cli_exit cli_fail(enum cli_exit code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain("quern: ", format, arguments);
    va_end(arguments);
    return code;
}

enum cli_exit cli_fail_in_file(enum cli_exit code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain("", format, arguments);
    va_end(arguments);
    return code;
}

void cli_out_of_memory(void) {
    following = false; /* the other ranks will not hear of it */
    exit((int)cli_fail(CLI_RESOURCE, "the host is out of memory"));
}

void *cli_allocate(size_t count, size_t bytes_each) {
    void *memory = calloc(count ? count : 1, bytes_each);
    if (!memory)
        cli_out_of_memory();
    return memory;
}

enum cli_exit cli_exit_code(quern_status status) {
    switch (status) {
    case QUERN_OK:
        return CLI_DONE;
    case QUERN_MISMATCH:
    case QUERN_REJECTED:
        return CLI_NO;
    case QUERN_INVALID:
        return CLI_BAD_INPUT;
    default:
        return CLI_RESOURCE;
    }
}

enum cli_exit cli_status(quern_status status) {
    return status == QUERN_OK ? CLI_DONE : cli_fail(cli_exit_code(status), "%s", quern_error());
}

json_t *cli_json_text(const char *text) {
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *c = ascii; *c; c++)
        if ((unsigned char)*c > 127)
            *c = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

enum cli_exit cli_print_json(json_t *result, const quern_context *context) {
    cli_end_progress();
    const char *fallback = context ? quern_context_fallback(context) : NULL;
    const bool whole =
        result && (!fallback || json_object_set_new(result, "fallback", cli_json_text(fallback)) == 0);
    /* main reports a failed write. */
    const bool printed = whole && (following || json_dumpf(result, stdout, 0) == 0 || ferror(stdout));
    json_decref(result);
    if (!printed)
        cli_out_of_memory();
    if (!following)
        putchar('\n');
    return CLI_DONE;
}

struct cli_hex cli_hex(const void *bytes, size_t count) {
    struct cli_hex hex = {""};
    for (size_t i = 0; i < count && 2 * i + 2 < sizeof hex.text; i++)
        snprintf(hex.text + 2 * i, 3, "%02x", ((const uint8_t *)bytes)[i]);
    return hex;
}

struct cli_size_text cli_size(uint64_t bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    const unsigned unit = bytes ? qn_log2(bytes) / 10 : 0;
    struct cli_size_text size;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit ? 1 : 0, (double)bytes / (double)qn_bit(10 * unit),
             units[unit]);
    return size;
}
