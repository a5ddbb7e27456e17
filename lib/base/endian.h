/* Integers in files, at any alignment. */
#ifndef NMTI_BASE_ENDIAN_H
#define NMTI_BASE_ENDIAN_H

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "kernels and GPU formats assume little-endian");

/* nmti_get_le16(from), nmti_put_be32(to, value) and so on. */
#define NMTI_BYTE_ORDER(order, bits, swap)                                    \
    static inline uint##bits##_t nmti_get_##order##bits(const void *from)     \
    {                                                                         \
        uint##bits##_t value;                                                 \
        memcpy(&value, from, sizeof value);                                   \
        return swap(value);                                                   \
    }                                                                         \
    static inline void nmti_put_##order##bits(void *to, uint##bits##_t value) \
    {                                                                         \
        value = swap(value);                                                  \
        memcpy(to, &value, sizeof value);                                     \
    }

NMTI_BYTE_ORDER(le, 16, )
NMTI_BYTE_ORDER(le, 32, )
NMTI_BYTE_ORDER(le, 64, )
NMTI_BYTE_ORDER(be, 16, __builtin_bswap16)
NMTI_BYTE_ORDER(be, 32, __builtin_bswap32)

#endif
