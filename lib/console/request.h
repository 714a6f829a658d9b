/* A line that somebody has given to the console, and what comes of it. */
#pragma once

#include "base/status.h"
#include "base/text.h"
#include "console/reply.h"

#include <lumina/clock.h>
#include <lumina/console.h>

#include <stdatomic.h>

enum {
    LUM_MAX_LINE_SIZE = 4096, /* with its terminator */
    LUM_MAX_WORDS = 64,
};

typedef struct lum_request {
    lum_console_call call; /* first, so that a command's argument leads here */
    struct lum_request *next;
    const struct lum_console_entry *entry; /* only if it runs on its giver's thread */
    _Atomic int holders;                   /* whoever gave it, and the console while that has it */
    atomic_bool is_done;                   /* from then on it does not change */
    lum_time given_at;
    uint64_t ticket; /* while it waits for its tick */

    /* A command that has to wait sets `goes_on`, and is called again, with `has_begun` and its `mark`. */
    bool goes_on, has_begun;
    bool is_last_call; /* the control socket is closing */
    uint64_t mark;

    lum_error outcome;
    atomic_bool has_outcome; /* for a command that has a job fill that */
    lum_reply reply;
    char line[LUM_MAX_LINE_SIZE], letters[LUM_MAX_LINE_SIZE];
    const char *name, *words[LUM_MAX_WORDS + 2];
} lum_request;

/* Splits the line. If that fails the request is done already. Returns NULL after lum_fail. */
lum_request *lum_request_create(const char *line, size_t length);

/* Accepts NULL. */
void lum_request_release(lum_request *request);

/* A failure is the caller's error, and takes the place of the answer. */
void lum_request_finish(lum_request *request, lum_status status);

/* Appends a space and `word`, in a form that is split back to it. */
void lum_line_add_word(lum_text *line, const char *word);

static inline lum_request *lum_request_of(lum_console_call *call)
{
    return (lum_request *)call;
}
