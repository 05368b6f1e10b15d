/* Reads the limits that Linux's control groups, of versions 1 and 2, put on this process. */
#ifndef QN_SUPPORT_CGROUP_H
#define QN_SUPPORT_CGROUP_H

#include <stdint.h>

/* Number `index`, from 0, of those after `key` at the start of a line of folder/name; or `otherwise`, if
 * there is no such line or it says "max". */
uint64_t qn_read_number(const char *folder, const char *name, const char *key, unsigned index,
                        uint64_t otherwise);

typedef void qn_cgroup_visitor(const char *folder, int version, void *user);

/* Visits the process's group for a controller, such as "memory", and each group above it. It reads
 * `root`/proc and `root`/sys/fs/cgroup; `root` is "" outside the tests. */
void qn_visit_cgroups(const char *root, const char *controller, qn_cgroup_visitor *visit, void *user);

#endif
