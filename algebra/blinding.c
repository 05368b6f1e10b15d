/* Draws numbers of the prime's length until one is below it. */
#include "algebra/blinding.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

quern_status qn_draw_blinders(const struct qn_field *field, void *numbers, size_t count) {
    for (size_t i = 0; i < count;) {
        uint8_t *number = (uint8_t *)numbers + i * field->bytes;
        if (getentropy(number, field->bytes) != 0)
            return qn_fail(QUERN_DEVICE, "the operating system gave no random numbers (error %d)", errno);
        number[field->bytes - 1] &= 0xFF >> (8 * field->bytes - field->bits);
        u256 drawn = u256_zero();
        memcpy(&drawn, number, field->bytes);
        i += u256_less(drawn, field->modulus());
        explicit_bzero(&drawn, sizeof drawn);
    }
    return QUERN_OK;
}
