/* Status texts, and the message of the latest failure. */
#include "base/status.h"

#include "base/fiber_state.h"
#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Room for a path of PATH_MAX and the words around it. */
enum {
    TEMP_SIZE = 4096 + LUM_MESSAGE_SIZE
};

static const char *const status_texts[] = {
    [LUM_OK] = "success",
    [LUM_ERROR_FAILED] = "failed",
    [LUM_ERROR_INVALID] = "invalid argument or data",
    [LUM_ERROR_NO_MEMORY] = "out of memory",
    [LUM_ERROR_LIMIT] = "limit reached",
    [LUM_ERROR_WRONG_PLACE] = "called from the wrong place",
    [LUM_ERROR_TIMEOUT] = "timed out",
    [LUM_ERROR_CANCELLED] = "cancelled",
    [LUM_ERROR_CLOSED] = "closed",
    [LUM_ERROR_DEADLOCK] = "would deadlock",
    [LUM_ERROR_NOT_FOUND] = "not found",
    [LUM_ERROR_DENIED] = "permission denied",
    [LUM_ERROR_SYSTEM] = "system call failed",
};

const char *lum_status_text(lum_status status)
{
    return (size_t)status < LUM_COUNT_OF(status_texts) ? status_texts[status] : "unknown status";
}

const char *lum_error_message(void)
{
    lum_error *error = &lum_fiber_state_current()->error;
    error->is_read = true;
    return error->message;
}

lum_status lum_error_status(void)
{
    return lum_fiber_state_current()->error.status;
}

uint32_t lum_error_serial(void)
{
    return lum_fiber_state_current()->error.serial;
}

const char *lum_error_since(uint32_t serial, lum_status status)
{
    const lum_error *error = &lum_fiber_state_current()->error;
    return error->serial != serial && error->status == status ? error->message : lum_status_text(status);
}

bool lum_error_overlooked(uint32_t serial)
{
    const lum_error *error = &lum_fiber_state_current()->error;
    return error->serial != serial && !error->is_read &&
           (error->status == LUM_ERROR_INVALID || error->status == LUM_ERROR_WRONG_PLACE ||
            error->status == LUM_ERROR_LIMIT);
}

/* A message names the thing first and the cause last, so one that is too long loses its middle. */
static void copy_shortened(char message[LUM_MESSAGE_SIZE], const char *text, size_t length)
{
    size_t head = LUM_MESSAGE_SIZE / 2 - 2;
    size_t tail = length - head;
    while (head > 0 && lum_utf8_continues(text[head]))
        head--;
    while (lum_utf8_continues(text[tail]))
        tail++;
    snprintf(message, LUM_MESSAGE_SIZE, "%.*s...%s", (int)head, text, text + tail);
}

lum_status lum_fail_plain(lum_status status, const char *message)
{
    lum_error *error = &lum_fiber_state_current()->error;
    const size_t length = strlen(message);
    if (length < LUM_MESSAGE_SIZE)
        memmove(error->message, message, length + 1);
    else
        copy_shortened(error->message, message, length);
    error->status = status;
    error->serial++;
    error->is_read = false;
    return status;
}

void lum_error_keep(lum_error *kept, lum_status status)
{
    kept->status = status;
    snprintf(kept->message, sizeof kept->message, "%s", status == LUM_OK ? "" : lum_error_message());
}

lum_status lum_error_raise(const lum_error *kept)
{
    return kept->status == LUM_OK ? LUM_OK : lum_fail_plain(kept->status, kept->message);
}

lum_status lum_fail(lum_status status, const char *format, ...)
{
    if (!format)
        return lum_fail_plain(status, lum_status_text(status));
    char temp_file[TEMP_SIZE];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(temp_file, sizeof temp_file, format, arguments);
    va_end(arguments);
    return lum_fail_plain(status, length < 0 ? format : temp_file);
}

static lum_status status_of_errno(int error_number)
{
    switch (error_number) {
    case ENOMEM:
        return LUM_ERROR_NO_MEMORY;
    case ENOENT:
    case ENOTDIR:
        return LUM_ERROR_NOT_FOUND;
    case EACCES:
    case EPERM:
        return LUM_ERROR_DENIED;
    case EMFILE:
    case ENFILE:
        return LUM_ERROR_LIMIT;
    default:
        return LUM_ERROR_SYSTEM;
    }
}

lum_status lum_fail_errno(int error_number, const char *format, ...)
{
    char temp_file[TEMP_SIZE - 128];
    char cause[126];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(temp_file, sizeof temp_file, format, arguments);
    va_end(arguments);
    return lum_fail(status_of_errno(error_number), "%s: %s", length < 0 ? format : temp_file,
                    strerror_r(error_number, cause, sizeof cause));
}
