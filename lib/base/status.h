/* Error reporting: returns a status, and sets the caller's error message. */
#pragma once

#include <lumina/status.h>

enum {
    LUM_MESSAGE_SIZE = 512
};

typedef struct lum_error {
    lum_status status;
    uint32_t serial; /* counts failures, so that a message left by an earlier one can be told from a fresh one */
    bool is_read;    /* someone has asked for the message */
    char message[LUM_MESSAGE_SIZE];
} lum_error;

/* Fails with the status that suits `error_number`, and its text after the message. */
lum_status lum_fail_errno(int error_number, const char *format, ...) LUM_PRINTF(2, 3) __attribute__((cold));

/* lum_fail without formatting, for outcomes that are common, such as an empty queue. */
lum_status lum_fail_plain(lum_status status, const char *message);

/* A callback may return an error without calling lum_fail. Take lum_error_serial() before the call; afterwards this
 * gives the callback's own message if it left one, and otherwise the text of `status`. */
uint32_t lum_error_serial(void);
const char *lum_error_since(uint32_t serial, lum_status status);

/* Whether the latest failure since `serial` is a caller's mistake that nobody has looked into. */
bool lum_error_overlooked(uint32_t serial);

/* For an outcome that must outlast later failures, or reach another thread. The first stores `status`, and unless that
 * is LUM_OK the caller's message. The second makes a kept failure the caller's, and returns the status. */
void lum_error_keep(lum_error *kept, lum_status status);
lum_status lum_error_raise(const lum_error *kept);
