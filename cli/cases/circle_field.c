/* Arithmetic in M31, CM31 and QM31, and QM31's two layouts. */
#include "cli/cases/circle_job.h"

/* Each side of a vector, of a run of four or eight vectors, and of a group's share. */
static const struct sizes field_sizes = {
    "elements", SIZES(0, 1, 2, 3, 5, 15, 16, 17, 65, 257),
    SIZES(63, 64, 511, 513, 1023, 1025, 4097, 8191, 8193, 16385, 100003)};

static quern_status try_field(struct trial *trial, struct circle_job *job, quern_field field) {
    quern_slice in[2], out[5];
    quern_qm31 factor = circle_draw_qm31(job);
    for (unsigned c = field; c < 4; c++)
        factor.c[c] = 0;
    QN_TRY(circle_make_slices(job, in, 2, (uint64_t)trial->size * field, true));
    QN_TRY(circle_make_slices(job, out, 5, (uint64_t)trial->size * field, false));
    QN_TRY(quern_field_add(field, out[0], in[0], in[1]));
    QN_TRY(quern_field_subtract(field, out[1], in[0], in[1]));
    QN_TRY(quern_field_multiply(field, out[2], in[0], in[1]));
    QN_TRY(quern_field_scale(field, out[3], in[0], factor));
    QN_TRY(quern_field_invert(field, out[4], in[0]));
    return circle_keep(trial, "word of the sum, difference, product, multiple and inverse", out, 5);
}

static quern_status try_fields(struct trial *trial, struct circle_job *job) {
    QN_TRY(try_field(trial, job, QUERN_M31));
    QN_TRY(try_field(trial, job, QUERN_CM31));
    QN_TRY(try_field(trial, job, QUERN_QM31));
    quern_slice interleaved;
    QN_TRY(circle_make_slices(job, &interleaved, 1, 4 * (uint64_t)trial->size, false));
    QN_TRY(circle_make_secure(job, &job->in, trial->size, true));
    QN_TRY(circle_make_secure(job, &job->out, trial->size, false));
    QN_TRY(quern_qm31_powers(interleaved, circle_draw_qm31(job)));
    QN_TRY(quern_qm31_to_columns(&job->out, interleaved));
    QN_TRY(circle_keep(trial, "coordinate of the powers", job->out.coordinates, 4));
    QN_TRY(quern_secure_accumulate(&job->out, &job->in, 1));
    QN_TRY(quern_qm31_from_columns(interleaved, &job->out));
    return circle_keep(trial, "word of the interleaved sum", &interleaved, 1);
}

static quern_status check_fields(struct trial *trial) {
    return circle_check(trial, try_fields);
}

const struct operation circle_field_operations[] = {
    {"field", "M31, CM31 and QM31 arithmetic, and QM31's layouts", check_fields, &field_sizes, 0, NULL},
    {0},
};
