/* Reads a wtns file, which has a field and a count in one section, and the values in another. */
#include "formats/wtns.h"

enum { HEADER = 1, VALUES = 2 };

quern_status qn_wtns_load(struct qn_input *input, const char *path, uint64_t count, const char *user,
                          quern_fr **values) {
    struct qn_iden3 file;
    struct qn_cursor header, body;
    input->is_secret = true;
    QN_TRY(qn_input_open(input, path, QN_FILE_OR_PIPE));
    QN_TRY(qn_iden3_scan(&file, input, QN_WTNS));
    QN_TRY(qn_section_load(&file, NULL, HEADER, QN_HEADER_BYTES, &header));
    QN_TRY(qn_take_field(&header, qn_fr_modulus));
    const uint32_t given = qn_take_u32(&header);
    QN_REQUIRE(!header.overrun, "the header is cut short");
    QN_TRY(qn_section_expect(&file, VALUES, given, sizeof(quern_fr)));
    QN_REQUIRE(given == count,
               "the witness has %u values, but %s needs %" PRIu64 ": it is of another circuit", given, user,
               count);
    QN_TRY(qn_section_load(&file, NULL, VALUES, UINT64_MAX, &body));
    *values = (void *)body.at;
    for (uint32_t i = 0; i < given; i++)
        QN_REQUIRE(qn_fr_is_reduced((*values)[i]), "value %u of the witness is not below the field's prime",
                   i);
    return QUERN_OK;
}
