/* Reads and fills structs that begin with their size. */
#include "base/sized_struct.h"

#include "base/compiler.h"

#include <string.h>

enum {
    MAX_DESCRIPTOR_SIZE = 4096
};

static lum_status read_size(const void *given, size_t *size, const char *function)
{
    if (!given)
        return lum_fail(LUM_ERROR_INVALID, "%s: the descriptor is NULL", function);
    memcpy(size, given, sizeof *size);
    if (*size < sizeof *size || *size > MAX_DESCRIPTOR_SIZE)
        return lum_fail(LUM_ERROR_INVALID, "%s: the struct's .size is %zu; set it to the struct's size", function,
                        *size);
    return LUM_OK;
}

lum_status lum_descriptor_read(void *own, size_t own_size, const void *given, const char *function)
{
    size_t size = 0;
    lum_status status = read_size(given, &size, function);
    if (status != LUM_OK)
        return status;
    for (size_t i = own_size; i < size; i++)
        if (((const char *)given)[i])
            return lum_fail(LUM_ERROR_INVALID, "%s: the descriptor sets a field that Lumina %s lacks; update Lumina",
                            function, lum_version());
    memset(own, 0, own_size);
    memcpy(own, given, LUM_MIN(size, own_size));
    return LUM_OK;
}

lum_status lum_descriptor_write(void *given, const void *own, size_t own_size, const char *function)
{
    size_t size = 0;
    lum_status status = read_size(given, &size, function);
    if (status != LUM_OK)
        return status;
    memset(given, 0, size);
    memcpy(given, own, LUM_MIN(size, own_size));
    memcpy(given, &size, sizeof size);
    return LUM_OK;
}
