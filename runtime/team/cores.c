/* Divides a host's cores among the ranks on it. A launcher may have bound each rank to cores of its own, or
 * left them all the same set, so the ranks compare their sets. */
#include "support/cores.h"
#include "runtime/team/team.h"

#include <math.h>
#include <string.h>
#include <sys/utsname.h>

struct seat {
    cpu_set_t cores;
    char host[sizeof((struct utsname *)0)->nodename];
};
_Static_assert(sizeof(struct seat) <= QN_MESSAGE_BYTES, "seats are gathered in the team's room for messages");

/* A core that n ranks may use is worth 1/n to each. */
static double worth_of_cores(const struct seat *own, const struct seat *all, unsigned size) {
    unsigned users[CPU_SETSIZE] = {0};
    for (const struct seat *other = all; other < all + size; other++)
        for (size_t core = 0; core < CPU_SETSIZE && strcmp(other->host, own->host) == 0; core++)
            users[core] += CPU_ISSET(core, &other->cores) != 0;
    double worth = 0;
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        worth += CPU_ISSET(core, &own->cores) ? 1.0 / users[core] : 0;
    return worth;
}

quern_status qn_team_divide_cores(struct qn_team *team, unsigned *threads) {
    const quern_transport *transport = &team->transport;
    const double rounding = 1e-6, alone = qn_default_threads();
    struct seat own, *all = (void *)team->messages;
    struct utsname system = {0};
    uname(&system);
    memset(&own, 0, sizeof own);
    own.cores = qn_allowed_cores();
    memcpy(own.host, system.nodename, sizeof own.host);
    QN_TRY(qn_transported(transport->gather(transport->user, all, &own, sizeof own)));
    const double cores =
        CPU_COUNT(&own.cores) ? worth_of_cores(&own, all, transport->size) : alone / transport->host_size;
    const double part = fmin(cores, ceil(qn_cpu_quota("")) / transport->host_size);
    *threads = (unsigned)fmax(1, fmin(part + rounding, alone));
    return QUERN_OK;
}
