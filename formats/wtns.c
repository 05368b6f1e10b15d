/* Reads a wtns file, which has a field and a count in one section, and the values in another. */
#include "formats/wtns.h"

enum { HEADER = 1, VALUES = 2 };

quern_status qn_wtns_open(struct qn_wtns *wtns, struct qn_input *input, quern_input given,
                          const struct qn_pairing_curve *curve, uint64_t count, const char *user) {
    struct qn_cursor header;
    *wtns = (struct qn_wtns){.curve = curve};
    input->is_secret = true;
    QN_TRY(qn_input_open_given(input, given, QN_FILE_OR_PIPE));
    QN_TRY(qn_iden3_scan(&wtns->file, input, QN_WTNS));
    QN_TRY(qn_section_load(&wtns->file, NULL, HEADER, QN_HEADER_BYTES, &header));
    QN_TRY(qn_take_field(&header, QN_FR, &curve));
    const uint32_t held = qn_take_u32(&header);
    QN_REQUIRE(!header.overrun, "the header is cut short");
    QN_TRY(qn_section_expect(&wtns->file, VALUES, held, sizeof(u256)));
    wtns->count = held;
    QN_REQUIRE(held == count, "the witness has %u values, but %s needs %" PRIu64 ": it is of another circuit",
               held, user, count);
    return QUERN_OK;
}

quern_status qn_wtns_lend(const struct qn_wtns *wtns, const void **values) {
    return qn_section_lend(&wtns->file, VALUES, wtns->count, sizeof(u256), values);
}

quern_status qn_wtns_load(const struct qn_wtns *wtns, const void **values) {
    struct qn_cursor body = {0};
    QN_TRY(wtns->file.input->memory ? qn_wtns_lend(wtns, values)
                                    : qn_section_load(&wtns->file, NULL, VALUES, UINT64_MAX, &body));
    if (body.at)
        *values = body.at;
    const u256 r = wtns->curve->fr->modulus();
    for (uint32_t i = 0; i < wtns->count; i++)
        QN_REQUIRE(u256_less(qn_integer_at(*values, i), r),
                   "value %u of the witness is not below the field's prime", i);
    return QUERN_OK;
}
