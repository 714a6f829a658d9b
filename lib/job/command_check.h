/* Checks the descriptor of a command, for every queue that takes one. */
#pragma once

#include "base/sized_struct.h"

#include <lumina/serial.h>

enum {
    LUM_MAX_COMMAND_SIZE = 64 * 1024 /* of its data */
};

static inline lum_status lum_command_read(lum_command_desc *own, const lum_command_desc *desc)
{
    if (LUM_DESCRIPTOR_READ(own, desc) != LUM_OK)
        return lum_error_status();
    const char *name = own->name ? own->name : "";
    if (!own->run || (own->data_size && !own->data))
        return lum_fail(LUM_ERROR_INVALID, "command \"%s\" has no %s", name, own->run ? ".data" : ".run");
    if (own->data_size > LUM_MAX_COMMAND_SIZE)
        return lum_fail(LUM_ERROR_LIMIT, "command \"%s\" carries %zu bytes; the limit is %d KiB", name, own->data_size,
                        LUM_MAX_COMMAND_SIZE >> 10);
    return LUM_OK;
}
