/* Descriptors: structs that begin with their size, so that they can pass between a caller and a library of different
 * versions. */
#pragma once

#include <lumina/status.h>

/* Copies the caller's descriptor into `own`, with zero for the fields that the caller's headers lacked. Refuses NULL,
 * a size that cannot be right, and a newer descriptor that sets a field this library lacks. `function` is the public
 * call, for the message. */
lum_status lum_descriptor_read(void *own, size_t own_size, const void *given, const char *function);

/* Fills as much of the caller's struct as both sides know, and zeroes the rest. Its size field is kept. */
lum_status lum_descriptor_write(void *given, const void *own, size_t own_size, const char *function);

#define LUM_DESCRIPTOR_READ(own, given) lum_descriptor_read(own, sizeof *(own), given, __func__)
#define LUM_DESCRIPTOR_WRITE(given, own) lum_descriptor_write(given, own, sizeof *(own), __func__)

/* Fails with a message that names the calling function and its argument, if that is NULL. */
#define LUM_REQUIRE_ARGUMENT(argument, result)                                  \
    do {                                                                        \
        if (__builtin_expect(!(argument), 0)) {                                 \
            lum_fail(LUM_ERROR_INVALID, "%s: %s is NULL", __func__, #argument); \
            return result;                                                      \
        }                                                                       \
    } while (0)
