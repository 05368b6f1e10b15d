/* Boards: host memory by which the ranks of one host pass data. A sender fills its own, and the receiver
 * reads it. A card reaches a board at the bus's full rate only once its driver has pinned it. */
#include "runtime/team/team.h"

#include <unistd.h>

char *qn_board_of(const struct qn_team *team, unsigned rank) {
    return team->transport.board ? team->transport.board(team->transport.user, rank) : NULL;
}

char *qn_board_between(const struct qn_team *team, unsigned from, unsigned to) {
    return team->greetings[from].offer.takes_board && team->greetings[to].offer.takes_board &&
                   qn_board_of(team, to)
               ? qn_board_of(team, from)
               : NULL;
}

/* Two pinned ranges must not share a page. */
void qn_pin_board(const quern_context *context, unsigned rank) {
    char **pinned = &context->team->pinned_boards[rank], *board = qn_board_of(context->team, rank);
    if (!*pinned && context->backend->pin_in_place && (uintptr_t)board % (uintptr_t)getpagesize() == 0 &&
        QN_DEVICE_CALL(context, pin_in_place, board, QUERN_BOARD_BYTES) == QUERN_OK)
        *pinned = board;
}

void qn_unpin_boards(const quern_context *context) {
    const struct qn_team *team = context->team;
    for (unsigned rank = 0; rank < team->transport.size; rank++)
        if (team->pinned_boards[rank])
            QN_DEVICE_FREE(context, unpin_in_place, team->pinned_boards[rank]);
}
