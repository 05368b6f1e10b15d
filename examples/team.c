/* One nonce search on all the devices of this host. */
#include <quern/team.h>
#include <quern/uhash.h>

#include <inttypes.h>
#include <stdio.h>

/* Each rank runs this. */
static quern_status search(quern_context *context, void *header) {
    quern_uhasher *hasher = NULL;
    quern_uhash_result result;
    quern_status status = quern_uhasher_create(context, &hasher);
    if (status == QUERN_OK)
        status = quern_uhash_search_shared(hasher, header, 5, 0, UINT64_MAX, 4, &result);
    quern_uhasher_destroy(hasher);
    const quern_team_info team = quern_team_describe(context);
    if (status == QUERN_OK && team.rank == 0)
        printf("nonce %" PRIu64 ", on %u devices\n", result.nonce, team.size);
    return status;
}

int main(void) {
    quern_group *group = NULL;
    quern_status status = quern_group_create(&(quern_options){.device = "all"}, &group);
    if (status == QUERN_OK)
        status = quern_group_run(group, search, "quern");
    if (status != QUERN_OK)
        fprintf(stderr, "%s\n", quern_error());
    quern_group_destroy(group);
    return status != QUERN_OK;
}
