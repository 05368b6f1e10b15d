/* A module's source as a compiler at run time gets it, and what can be read from that text. */
#ifndef QN_RUNTIME_KERNEL_SOURCE_H
#define QN_RUNTIME_KERNEL_SOURCE_H

#include "quern/kernel.h"
#include "support/list.h"

enum {
    QN_MOST_SOURCE_BYTES = 64 << 20, /* with all that is included */
    QN_MOST_SOURCES = 4096,
    QN_MOST_INCLUDE_DEPTH = 64,
    QN_MOST_KERNELS = 4096,
};

/* The headers of kernels/, and each back end's language. The build embeds them. */
extern const quern_source qn_headers[];
extern const unsigned qn_header_count;

/* clean.c */

/* A copy of the text with no byte-order mark, carriage returns or comments. Each line keeps its number, and
 * the last is ended. The caller frees it. */
quern_status qn_clean_source(const quern_source *source, char **clean);

/* In clean text: past blanks and escaped line ends; past the logical line; the length of the identifier. */
const char *qn_skip_blanks(const char *at);
const char *qn_next_line(const char *at);
size_t qn_word_length(const char *at);

/* Whether the identifier here is `word`. */
bool qn_is_word(const char *at, const char *word);

/* expand.c */

/* One clean text that includes no header of ours or of the user's, with #line before each part. It starts
 * with the back end's language, unless `backend` is NULL. The caller frees it. */
quern_status qn_expand_module(const quern_module *module, const char *backend, char **text);

/* scan.c, which runs no preprocessor, so it sees both sides of an #if, and nothing
 * that a macro makes. */

enum { QN_KERNEL_NAME_BYTES = 96, QN_UNKNOWN_BUFFERS = -1 };

struct qn_declared_buffer {
    bool is_const;
    quern_comparison comparison; /* that suits its type */
};

struct qn_declaration {
    char name[QN_KERNEL_NAME_BYTES];
    int buffer_count; /* or QN_UNKNOWN_BUFFERS */
    struct qn_declared_buffer buffers[QUERN_MAX_OPERANDS];
    bool has_table, has_shared, has_exchanges; /* its body uses them, before any #if */
};

typedef QN_LIST(struct qn_declaration) qn_declarations;
typedef QN_LIST(char *) qn_flags;

/* Appends each QK_KERNEL of a module, once. The caller frees the list, whatever this returns. */
quern_status qn_scan_kernels(const quern_module *module, qn_declarations *kernels);

/* Appends the words of each QK_BUILD_FLAGS in an expanded text for one of `places`, a NULL-terminated list.
 * The caller frees each word, whatever this returns. */
quern_status qn_scan_flags(const char *text, const char *const *places, qn_flags *flags);

#endif
