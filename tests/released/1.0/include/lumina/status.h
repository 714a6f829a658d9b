/* How calls fail: a status to act on, and a message to show. See lum_fail(3). */
#ifndef LUMINA_STATUS_H
#define LUMINA_STATUS_H

#include <lumina/api.h>

LUM_BEGIN_DECLS

typedef enum lum_status {
    LUM_OK = 0,
    LUM_ERROR_FAILED = 1,      /* no other status fits */
    LUM_ERROR_INVALID = 2,     /* a bad argument, or bad data */
    LUM_ERROR_NO_MEMORY = 3,   /* an allocation or a mapping failed */
    LUM_ERROR_LIMIT = 4,       /* a stated limit was reached */
    LUM_ERROR_WRONG_PLACE = 5, /* the call belongs on another thread, or at another time */
    LUM_ERROR_TIMEOUT = 6,     /* the time ran out; from a call that only tries, it would have had to wait */
    LUM_ERROR_CANCELLED = 7,   /* the work was cancelled */
    LUM_ERROR_CLOSED = 8,      /* the object has been stopped or closed */
    LUM_ERROR_DEADLOCK = 9,    /* the wait could never end */
    LUM_ERROR_NOT_FOUND = 10,  /* no such file or thing */
    LUM_ERROR_DENIED = 11,     /* the system refused permission */
    LUM_ERROR_SYSTEM = 12,     /* another failure of a system call */
} lum_status;

/* Returns a few words for `status`, in static storage. Any thread. */
LUM_API const char *lum_status_text(lum_status status);

/* Returns the message of the caller's latest failure, or "". It follows a job from thread to thread, and the next
 * failure overwrites it. Any thread. */
LUM_API const char *lum_error_message(void);

/* Returns the status that goes with that message, and so why a call returned NULL or a zero handle. Any thread. */
LUM_API lum_status lum_error_status(void);

/* Sets the caller's message and returns `status`. An argument may be lum_error_message(), to add context to it.
 * Any thread. */
LUM_API lum_status lum_fail(lum_status status, const char *format, ...) LUM_PRINTF(2, 3) __attribute__((cold));

LUM_END_DECLS

#endif
