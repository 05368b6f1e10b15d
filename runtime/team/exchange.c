/* Moves data between ranks, in pieces: by a peer copy within one process, from and to device memory where the
 * transport takes that, by the sender's board between ranks of one host, and otherwise through pinned host
 * memory.
 *
 * Once an exchange has begun every rank sees it through, whatever its own device does, and failures are
 * agreed at the end. */
#include "runtime/memory.h"
#include "runtime/team/team.h"
#include "runtime/work.h"
#include "support/bits.h"
#include "support/copy.h"

#include <stdatomic.h>
#include <string.h>

enum {
    PIECE_BYTES = QUERN_BOARD_BYTES, /* stays in a CPU's cache */
    GPU_PIECE_BYTES = 32 << 20,
    LEAST_BOARD_BYTES = 1 << 20, /* a transport is as quick with less */
    SMALL_GATHER_BYTES = 64 << 10,
};

/* What a rank sends, or receives. */
struct end {
    unsigned rank;
    uint64_t bytes;
    char *host; /* or else it is on the device */
    struct qn_span span;
};

struct exchange {
    quern_context *context;
    struct end out, in;
    bool in_place;
    quern_buffer *bounce; /* on the device, for a piece that cannot land in place yet */
    uint64_t piece;
    bool has_boards;     /* some rank may use one */
    char *ours, *theirs; /* the boards that this rank sends and receives by, or NULL */
    quern_status status; /* of this rank's device */
};

static bool transport_takes_pointers(const quern_context *context) {
    const quern_transport *transport = &context->team->transport;
    return strcmp(context->backend->name, "cuda") == 0
               ? transport->takes_cuda_pointers
               : strcmp(context->backend->name, "hip") == 0 && transport->takes_hip_pointers;
}

static bool is_peer_copy(const struct qn_offer *sender, const struct qn_offer *receiver) {
    return sender->sent.memory && receiver->takes_peer_copy && sender->backend == receiver->backend;
}

static bool can_land_on_device(const struct exchange *x) {
    return x->in.bytes && !x->in.host && (!x->in_place || x->bounce);
}

static bool is_on_this_host(const struct qn_team *team, const struct end *end) {
    return end->bytes >= LEAST_BOARD_BYTES && qn_board_of(team, end->rank);
}

static quern_status prepare(struct exchange *x, struct qn_offer *offer) {
    quern_context *context = x->context;
    struct qn_team *team = context->team;
    const unsigned size = team->transport.size;
    QN_REQUIRE((!x->out.bytes || x->out.rank < size) && (!x->in.bytes || x->in.rank < size),
               "an exchange names a rank beyond the team's %u", size);
    const bool peers = team->in_one_process && context->backend->copy_from_peer,
               direct = peers || transport_takes_pointers(context);
    const uint64_t piece =
        qn_min(qn_max(x->out.bytes, x->in.bytes), context->facts.info.is_gpu ? GPU_PIECE_BYTES : PIECE_BYTES);
    if (x->in_place && !x->in.host && direct)
        qn_buffer_create_resident(context, piece, &x->bounce); /* without it, pieces go by the host */
    *offer =
        (struct qn_offer){.sent_bytes = x->out.bytes,
                          .received_bytes = x->in.bytes,
                          .to = x->out.rank,
                          .from = x->in.rank,
                          .is_gpu = context->facts.info.is_gpu,
                          .takes_peer_copy = peers && can_land_on_device(x),
                          .takes_board = !direct && qn_board_of(team, team->transport.rank) &&
                                         (is_on_this_host(team, &x->out) || is_on_this_host(team, &x->in)),
                          .backend = context->backend,
                          .device = context->device,
                          .sent = peers && !x->out.host ? x->out.span : (struct qn_span){0}};
    if (team->staging_bytes < piece) {
        quern_pinned_destroy(context, team->staging);
        team->staging = NULL;
        team->staging_bytes = 0;
        QN_TRY(qn_parking_create(context, 2 * piece, (void **)&team->staging));
        team->staging_bytes = piece;
    }
    return quern_context_wait(context);
}

/* All ranks judge all offers, and so come to one verdict. */
static quern_status match_offers(struct exchange *x, uint64_t *longest) {
    const struct qn_team *team = x->context->team;
    x->piece = GPU_PIECE_BYTES;
    for (unsigned rank = 0; rank < team->transport.size; rank++) {
        const struct qn_offer *offer = &team->greetings[rank].offer,
                              *receiver = offer->sent_bytes ? &team->greetings[offer->to].offer : NULL,
                              *sender = offer->received_bytes ? &team->greetings[offer->from].offer : NULL;
        QN_REQUIRE((!receiver || (receiver->from == rank && receiver->received_bytes == offer->sent_bytes)) &&
                       (!sender || (sender->to == rank && sender->sent_bytes == offer->received_bytes)),
                   "what rank %u sends and receives in an exchange is not what its partners do", rank);
        *longest = qn_max(*longest, offer->sent_bytes);
        x->has_boards |= offer->takes_board != 0;
        if ((sender || receiver) && (!offer->is_gpu || offer->takes_board))
            x->piece = PIECE_BYTES;
    }
    return QUERN_OK;
}

static void choose_boards(struct exchange *x) {
    const struct qn_team *team = x->context->team;
    const unsigned rank = team->transport.rank;
    x->ours = x->out.bytes ? qn_board_between(team, rank, x->out.rank) : NULL;
    x->theirs = x->in.bytes ? qn_board_between(team, x->in.rank, rank) : NULL;
    if (x->ours && !x->out.host)
        qn_pin_board(x->context, rank);
    if (x->theirs && !x->in.host)
        qn_pin_board(x->context, x->in.rank);
}

/* Waits for a step on the device, and keeps the first failure. */
static void settle(struct exchange *x, quern_status status) {
    if (status == QUERN_OK)
        status = quern_context_wait(x->context);
    if (x->status == QUERN_OK)
        x->status = status;
}

/* Tells one rank, and hears from another, that a board may be used. */
static quern_status pass_turn(const struct qn_team *team, unsigned to, bool tells, unsigned from,
                              bool hears) {
    char said = 0, heard;
    atomic_thread_fence(memory_order_seq_cst);
    const char *failure =
        team->transport.exchange(team->transport.user, to, &said, tells, from, &heard, hears);
    atomic_thread_fence(memory_order_seq_cst);
    return qn_transported(failure);
}

/* A piece of what is sent, into host memory. A transport would copy it with one thread. */
static void put(struct exchange *x, char *to, uint64_t at, uint64_t bytes) {
    if (x->out.host)
        qn_parallel_copy(x->context->threads, to, x->out.host + at, bytes);
    else
        settle(x, qn_run_download(&(struct qn_run){.runner = x->context}, to, qn_span_after(x->out.span, at),
                                  bytes));
}

/* A piece of what is received, from host memory. */
static void take(struct exchange *x, const char *from, uint64_t at, uint64_t bytes) {
    if (x->in.host)
        qn_parallel_copy(x->context->threads, x->in.host + at, from, bytes);
    else
        settle(x, qn_run_upload(&(struct qn_run){.runner = x->context}, qn_span_after(x->in.span, at), from,
                                bytes));
}

/* A driver moves memory that it has not pinned on one thread, at a few GB/s. */
static bool needs_staging(const struct exchange *x, const struct end *end, unsigned board) {
    return !end->host && !x->context->team->pinned_boards[board];
}

static void put_on_board(struct exchange *x, uint64_t at, uint64_t bytes) {
    const struct qn_team *team = x->context->team;
    const bool staged = needs_staging(x, &x->out, team->transport.rank);
    put(x, staged ? team->staging : x->ours, at, bytes);
    if (staged)
        qn_parallel_copy(x->context->threads, x->ours, team->staging, bytes);
}

static void take_from_board(struct exchange *x, uint64_t at, uint64_t bytes) {
    char *staging = x->context->team->staging;
    const bool staged = needs_staging(x, &x->in, x->in.rank);
    if (staged)
        qn_parallel_copy_uncached(x->context->threads, staging, x->theirs, bytes);
    take(x, staged ? staging : x->theirs, at, bytes);
}

static const char *outgoing(struct exchange *x, uint64_t at, uint64_t bytes) {
    if (x->out.host)
        return x->out.host + at;
    if (transport_takes_pointers(x->context))
        return qn_address(qn_span_after(x->out.span, at));
    put(x, x->context->team->staging, at, bytes);
    return x->context->team->staging;
}

/* A transport that gets device pointers calls the driver itself, and UCX before 1.19 fails unless the card is
 * the thread's current one. */
static quern_status call_transport(struct exchange *x, const char *sent, uint64_t sent_bytes, char *received,
                                   uint64_t received_bytes) {
    const quern_context *context = x->context;
    const quern_transport *transport = &context->team->transport;
    const bool wants_card = transport_takes_pointers(context) && context->backend->make_current;
    const quern_status current = wants_card ? context->backend->make_current(context->device) : QUERN_OK;
    const char *failure = transport->exchange(transport->user, x->out.rank, sent, sent_bytes, x->in.rank,
                                              received, received_bytes);
    if (current != QUERN_OK)
        settle(x, current);
    else if (wants_card)
        context->backend->restore_current(context->device);
    return qn_transported(failure);
}

static quern_status transport_piece(struct exchange *x, uint64_t at, uint64_t out_bytes, uint64_t in_bytes) {
    quern_context *context = x->context;
    const struct qn_team *team = context->team;
    void *stream = context->stream->handle;
    const struct qn_offer *mine = &team->greetings[team->transport.rank].offer;
    if (out_bytes && is_peer_copy(mine, &team->greetings[x->out.rank].offer))
        out_bytes = 0; /* the receiver fetches it */
    const struct qn_offer *sender = in_bytes ? &team->greetings[x->in.rank].offer : NULL;
    const bool fetched = sender && is_peer_copy(sender, mine),
               on_device = fetched || (transport_takes_pointers(context) && can_land_on_device(x)),
               staged = !on_device && (x->in_place || !x->in.host);
    const struct qn_span home = qn_span_after(x->in.span, at), landing = x->bounce ? x->bounce->span : home;
    char *received = staged      ? team->staging + team->staging_bytes
                     : on_device ? qn_address(landing)
                                 : x->in.host + at;
    if (fetched)
        settle(x, QN_DEVICE_CALL(context, copy_from_peer, stream, landing, sender->device,
                                 qn_span_after(sender->sent, at), in_bytes));
    /* Within one process this is also the barrier after which no peer reads the piece any more. */
    QN_TRY(call_transport(x, out_bytes ? outgoing(x, at, out_bytes) : NULL, out_bytes, received,
                          fetched ? 0 : in_bytes));
    if (in_bytes && staged)
        take(x, received, at, in_bytes);
    else if (in_bytes && on_device && x->bounce)
        settle(x, QN_DEVICE_CALL(context, copy, stream, home, landing, in_bytes));
    return QUERN_OK;
}

static quern_status move_piece(struct exchange *x, uint64_t at) {
    const struct qn_team *team = x->context->team;
    const uint64_t out_bytes = qn_min(x->piece, x->out.bytes - qn_min(at, x->out.bytes)),
                   in_bytes = qn_min(x->piece, x->in.bytes - qn_min(at, x->in.bytes));
    if (!x->has_boards)
        return transport_piece(x, at, out_bytes, in_bytes);
    char *ours = out_bytes ? x->ours : NULL, *theirs = in_bytes ? x->theirs : NULL;
    if (ours)
        put_on_board(x, at, out_bytes);
    QN_TRY(transport_piece(x, at, ours ? 0 : out_bytes, theirs ? 0 : in_bytes));
    QN_TRY(pass_turn(team, x->out.rank, ours, x->in.rank, theirs));
    if (theirs)
        take_from_board(x, at, in_bytes);
    return pass_turn(team, x->in.rank, theirs, x->out.rank, ours);
}

/* `status` is this rank's so far. */
static quern_status exchange(struct exchange *x, quern_status status) {
    struct qn_offer offer = {0};
    uint64_t longest = 0;
    status = qn_team_meet(x->context, status == QUERN_OK ? prepare(x, &offer) : status, &offer);
    if (status == QUERN_OK)
        status = match_offers(x, &longest);
    if (status == QUERN_OK)
        choose_boards(x);
    for (uint64_t at = 0; at < longest && status == QUERN_OK; at += x->piece)
        status = move_piece(x, at);
    quern_buffer_destroy(x->bounce);
    QN_TRY(status);
    x->context->team->bytes_sent += x->out.bytes;
    return quern_team_agree(x->context, x->status);
}

static struct end end_of(unsigned rank, quern_slice slice) {
    struct end end = {.rank = rank, .bytes = slice.bytes};
    if (slice.bytes == 0)
        return end;
    end.span = qn_span_after(qn_buffer_span(slice.buffer), slice.offset);
    if (slice.buffer->parked || qn_is_host(slice.buffer->context))
        end.host = qn_address(end.span);
    return end;
}

quern_status quern_team_exchange(quern_context *context, unsigned to, quern_slice sent, unsigned from,
                                 quern_slice received) {
    QN_OBSERVE(context);
    QN_REQUIRE(context, "quern_team_exchange got no context");
    const quern_status status =
        qn_check_slices(context, &(struct qn_work){.name = "exchange",
                                                   .operands = {{QN_WRITE, &received, received.bytes != 0, 0},
                                                                {QN_READ, &sent, sent.bytes != 0, 0}},
                                                   .in_place = true});
    struct exchange x = {.context = context};
    if (status == QUERN_OK) {
        x.out = end_of(to, sent);
        x.in = end_of(from, received);
        x.in_place =
            sent.bytes && received.bytes && sent.buffer == received.buffer && sent.offset == received.offset;
    }
    if (context->team)
        return exchange(&x, status);
    QN_TRY(status);
    QN_REQUIRE(sent.bytes == received.bytes && (sent.bytes == 0 || (to == 0 && from == 0)),
               "a team of one exchanges only with itself");
    return sent.bytes == 0 || x.in_place ? QUERN_OK
                                         : quern_buffer_copy(received.buffer, received.offset, sent.buffer,
                                                             sent.offset, sent.bytes, NULL);
}

/* The ranks that have the data double at each step. */
quern_status quern_team_broadcast(quern_context *context, unsigned root, void *data, uint64_t bytes) {
    QN_OBSERVE(context);
    QN_REQUIRE(context, "quern_team_broadcast got no context");
    const quern_team_info team = quern_team_describe(context);
    const quern_status valid =
        root < team.size && (data || !bytes)
            ? QUERN_OK
            : qn_fail(QUERN_INVALID, "a broadcast needs data, and a root within the team");
    const unsigned place = team.rank - root + (team.rank < root ? team.size : 0);
    for (unsigned have = 1; have < team.size; have *= 2) {
        struct exchange x = {.context = context};
        if (place < have && place + have < team.size)
            x.out = (struct end){.rank = (team.rank + have) % team.size, .bytes = bytes, .host = data};
        if (place >= have && place < 2 * have)
            x.in = (struct end){
                .rank = (team.rank + team.size - have) % team.size, .bytes = bytes, .host = data};
        QN_TRY(exchange(&x, valid));
    }
    return valid;
}

quern_status quern_team_gather(quern_context *context, void *all, const void *mine, uint64_t bytes) {
    QN_OBSERVE(context);
    QN_REQUIRE(context, "quern_team_gather got no context");
    const struct qn_team *team = context->team;
    const quern_team_info info = quern_team_describe(context);
    const quern_status valid =
        (all && mine) || !bytes ? QUERN_OK : qn_fail(QUERN_INVALID, "a gathering got NULL");
    QN_TRY(team ? qn_team_meet(context, valid, &(struct qn_offer){.sent_bytes = bytes}) : valid);
    for (unsigned rank = 0; team && rank < info.size; rank++)
        QN_REQUIRE(team->greetings[rank].offer.sent_bytes == bytes,
                   "the ranks gather different numbers of bytes");
    if (!all || !mine)
        return QUERN_OK;
    if (team && bytes <= SMALL_GATHER_BYTES)
        return qn_transported(team->transport.gather(team->transport.user, all, mine, bytes));
    memmove((char *)all + info.rank * bytes, mine, bytes);
    for (unsigned root = 0; root < info.size; root++)
        QN_TRY(quern_team_broadcast(context, root, (char *)all + root * bytes, bytes));
    return QUERN_OK;
}
