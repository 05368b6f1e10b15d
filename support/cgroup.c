/* A line of /proc/self/cgroup is "ID:CONTROLLERS:PATH". Version 2 has one line, with no controllers. */
#include "support/cgroup.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name) {
    char *path;
    if (asprintf(&path, "%s/%s", folder, name) < 0)
        return NULL;
    FILE *file = fopen(path, "re");
    free(path);
    return file;
}

uint64_t qn_read_number(const char *folder, const char *name, const char *key, unsigned index,
                        uint64_t otherwise) {
    FILE *file = open_in(folder, name);
    if (!file)
        return otherwise;
    char line[256];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    uint64_t number = otherwise;
    for (char *at = line + strlen(key), *end = at; found; at = end) {
        number = strtoull(at, &end, 10);
        if (end == at)
            return otherwise;
        found = index-- > 0;
    }
    return number;
}

static bool lists(char *controllers, const char *controller) {
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, controller) == 0)
            return true;
    return false;
}

/* A container may see its own group as the top, so that the folders below the top are not there. */
static void visit_upwards(const char *root, const char *mount, const char *group, qn_cgroup_visitor *visit,
                          void *user) {
    char *folder;
    const int length = asprintf(&folder, "%s/sys/fs/cgroup%s%s%s", root, *mount ? "/" : "", mount, group);
    if (length < 0)
        return;
    char *top = folder + length - strlen(group);
    for (char *end = folder + length; end; end = strrchr(top, '/')) {
        *end = '\0';
        visit(folder, *mount ? 1 : 2, user);
    }
    free(folder);
}

void qn_visit_cgroups(const char *root, const char *controller, qn_cgroup_visitor *visit, void *user) {
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (group && !*controllers)
            visit_upwards(root, "", group, visit, user);
        else if (group && lists(controllers, controller))
            visit_upwards(root, controller, group, visit, user);
    }
    fclose(file);
}
