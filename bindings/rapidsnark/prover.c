/* rapidsnark's calls, over quern/groth16.h. */
#include "bindings/rapidsnark/prover.h"

#include "quern/groth16.h"
#include "quern/team.h"
#include "support/error.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A proof has eight coordinates of up to 77 digits on BN254, and 115 on BLS12-381. The first of these is the
 * capacity that rapidsnark asks for, so some programs have it built in. A signal has up to 77 digits, two
 * quotes and a comma.
 */
enum { BN254_PROOF_BYTES = 810, ANY_PROOF_BYTES = BN254_PROOF_BYTES + 8 * (115 - 77), SIGNAL_BYTES = 80 };

struct prover {
    pthread_mutex_t turn;
    quern_context *context;
    quern_groth16_key *key;
};

/* A call's buffers, and what it holds while it runs. */
struct call {
    quern_input wtns;
    char *buffers[2]; /* for the proof, and the public signals */
    unsigned long long *sizes[2];
    int refusal; /* the result, if the call fails */
    quern_groth16_wtns *opened;
    quern_groth16_witness witness;
    quern_groth16_signal *signals;
    char *texts[2];
};

static int report(quern_status status, int refusal, char *error, unsigned long long capacity) {
    if (status != QUERN_OK && error)
        snprintf(error, capacity, "%s", quern_error());
    return status == QUERN_OK ? PROVER_OK : refusal;
}

static quern_status refuse_null(void) {
    return quern_team_fail(QUERN_INVALID, "the prover got a NULL argument");
}

static quern_status fail_to_allocate(void) {
    return quern_team_fail(QUERN_NO_MEMORY, "the host is out of memory");
}

static unsigned long long public_bytes(const quern_groth16_vkey *vkey) {
    return (unsigned long long)quern_groth16_vkey_info(vkey)->publics * SIGNAL_BYTES + sizeof "[]";
}

void groth16_proof_size(unsigned long long *proof_size) {
    if (proof_size)
        *proof_size = ANY_PROOF_BYTES;
}

static quern_status find_public_size(quern_input input, unsigned long long *public_size) {
    quern_groth16_zkey *zkey;
    if (!public_size)
        return refuse_null();
    QN_TRY(quern_groth16_zkey_open(input, &zkey));
    *public_size = public_bytes(quern_groth16_zkey_vkey(zkey));
    quern_groth16_zkey_close(zkey);
    return QUERN_OK;
}

int groth16_public_size_for_zkey_buf(const void *zkey, unsigned long long zkey_size,
                                     unsigned long long *public_size, char *error,
                                     unsigned long long error_capacity) {
    return report(find_public_size((quern_input){NULL, zkey, zkey_size}, public_size), PROVER_ERROR, error,
                  error_capacity);
}

int groth16_public_size_for_zkey_file(const char *zkey_path, unsigned long long *public_size, char *error,
                                      unsigned long long error_capacity) {
    return report(find_public_size((quern_input){.path = zkey_path}, public_size), PROVER_ERROR, error,
                  error_capacity);
}

/* For many proofs, the time to start a card does not count. The caller destroys *made after a failure. */
static quern_status load(const quern_groth16_zkey *zkey, quern_groth16_use use, struct prover **made) {
    struct prover *prover = *made = malloc(sizeof *prover);
    if (!prover)
        return fail_to_allocate();
    *prover = (struct prover){.turn = PTHREAD_MUTEX_INITIALIZER};
    const quern_options options = {.device = quern_device_for(NULL, quern_groth16_prove_estimate(zkey, 0),
                                                              use == QUERN_GROTH16_MANY_PROOFS)};
    QN_TRY(quern_context_create(&options, &prover->context));
    return quern_groth16_key_create(prover->context, zkey, use, &prover->key);
}

void groth16_prover_destroy(void *prover) {
    struct prover *own = prover;
    if (!own)
        return;
    quern_groth16_key_destroy(own->key);
    quern_context_destroy(own->context);
    pthread_mutex_destroy(&own->turn);
    free(own);
}

static quern_status create(quern_input input, void **made) {
    quern_groth16_zkey *zkey;
    struct prover *prover;
    if (!made)
        return refuse_null();
    *made = NULL;
    QN_TRY(quern_groth16_zkey_open(input, &zkey));
    const quern_status status = load(zkey, QUERN_GROTH16_MANY_PROOFS, &prover);
    quern_groth16_zkey_close(zkey);
    QN_TRY_OR(status, groth16_prover_destroy(prover));
    *made = prover;
    return QUERN_OK;
}

int groth16_prover_create(void **prover, const void *zkey, unsigned long long zkey_size, char *error,
                          unsigned long long error_capacity) {
    return report(create((quern_input){NULL, zkey, zkey_size}, prover), PROVER_ERROR, error, error_capacity);
}

int groth16_prover_create_zkey_file(void **prover, const char *zkey_path, char *error,
                                    unsigned long long error_capacity) {
    return report(create((quern_input){.path = zkey_path}, prover), PROVER_ERROR, error, error_capacity);
}

/* Checks the buffers and the witness, which needs no device. The capacities asked for suit every proof, so
 * they still do at the next call. */
static quern_status begin(struct call *call, const quern_groth16_vkey *vkey) {
    if (!call->sizes[0] || !call->sizes[1])
        return refuse_null();
    const quern_groth16_info *info = quern_groth16_vkey_info(vkey);
    const unsigned long long needed[2] = {
        info->curve == QUERN_GROTH16_BN254 ? BN254_PROOF_BYTES : ANY_PROOF_BYTES, public_bytes(vkey)};
    if (*call->sizes[0] < needed[0] || *call->sizes[1] < needed[1]) {
        *call->sizes[0] = needed[0];
        *call->sizes[1] = needed[1];
        call->refusal = PROVER_ERROR_SHORT_BUFFER;
        return quern_team_fail(QUERN_INVALID, "a buffer is too short; the sizes now say what is needed");
    }
    if (!call->buffers[0] || !call->buffers[1])
        return refuse_null();
    const quern_status status = quern_groth16_wtns_open(call->wtns, vkey, &call->witness, &call->opened);
    if (status != QUERN_OK && call->witness.count)
        call->refusal = PROVER_INVALID_WITNESS_LENGTH;
    QN_TRY(status);
    call->signals = calloc(info->publics + (size_t)1, sizeof *call->signals);
    return call->signals ? QUERN_OK : fail_to_allocate();
}

/* rapidsnark's JSON has no spaces, and no string in it has any. */
static size_t copy_compact(char *to, const char *text) {
    size_t length = 0;
    for (; *text; text++)
        if (*text != ' ' && *text != '\n')
            to[length++] = *text;
    to[length] = '\0';
    return length;
}

static quern_status prove(struct call *call, struct prover *prover) {
    quern_groth16_proof proof;
    pthread_mutex_lock(&prover->turn);
    const quern_status status = quern_groth16_prove(prover->key, &call->witness, call->signals, &proof);
    pthread_mutex_unlock(&prover->turn);
    QN_TRY(status);
    QN_TRY(quern_groth16_proof_json(quern_groth16_key_vkey(prover->key), call->signals, &proof,
                                    &call->texts[0], &call->texts[1]));
    for (int k = 0; k < 2; k++)
        *call->sizes[k] = copy_compact(call->buffers[k], call->texts[k]);
    return QUERN_OK;
}

static int end(struct call *call, quern_status status, char *error, unsigned long long capacity) {
    quern_text_free(call->texts[0]);
    quern_text_free(call->texts[1]);
    free(call->signals);
    quern_groth16_wtns_close(call->opened);
    return report(status, call->refusal, error, capacity);
}

/* The three calls that prove name their arguments alike. */
#define CALL {{NULL, wtns, wtns_size}, {proof, publics}, {proof_size, public_size}, .refusal = PROVER_ERROR}

int groth16_prover_prove(void *prover, const void *wtns, unsigned long long wtns_size, char *proof,
                         unsigned long long *proof_size, char *publics, unsigned long long *public_size,
                         char *error, unsigned long long error_capacity) {
    struct call call = CALL;
    struct prover *own = prover;
    quern_status status = own ? begin(&call, quern_groth16_key_vkey(own->key)) : refuse_null();
    if (own && status == QUERN_OK)
        status = prove(&call, own);
    return end(&call, status, error, error_capacity);
}

static int prove_once(quern_input input, struct call call, char *error, unsigned long long capacity) {
    quern_groth16_zkey *zkey;
    struct prover *prover = NULL;
    quern_status status = quern_groth16_zkey_open(input, &zkey);
    if (status == QUERN_OK)
        status = begin(&call, quern_groth16_zkey_vkey(zkey));
    if (status == QUERN_OK)
        status = load(zkey, QUERN_GROTH16_ONE_PROOF, &prover);
    if (status == QUERN_OK && prover)
        status = prove(&call, prover);
    const int result = end(&call, status, error, capacity);
    groth16_prover_destroy(prover);
    quern_groth16_zkey_close(zkey);
    return result;
}

int groth16_prover(const void *zkey, unsigned long long zkey_size, const void *wtns,
                   unsigned long long wtns_size, char *proof, unsigned long long *proof_size, char *publics,
                   unsigned long long *public_size, char *error, unsigned long long error_capacity) {
    return prove_once((quern_input){NULL, zkey, zkey_size}, (struct call)CALL, error, error_capacity);
}

int groth16_prover_zkey_file(const char *zkey_path, const void *wtns, unsigned long long wtns_size,
                             char *proof, unsigned long long *proof_size, char *publics,
                             unsigned long long *public_size, char *error,
                             unsigned long long error_capacity) {
    return prove_once((quern_input){.path = zkey_path}, (struct call)CALL, error, error_capacity);
}
