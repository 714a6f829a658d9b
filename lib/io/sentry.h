/* The fallback's polls: one thread waits on all their descriptors at once, so that none ties up a thread of its own. */
#pragma once

#include "io/request.h"

typedef struct lum_sentry lum_sentry;

/* Gets each poll that has ended, with its result set, on any thread. */
typedef void lum_sentry_report(void *data, lum_io_request *request);

/* Returns NULL after lum_fail. The thread starts with the first poll. */
lum_sentry *lum_sentry_create(lum_sentry_report *report, void *data);

/* No poll may be left. Accepts NULL. */
void lum_sentry_destroy(lum_sentry *sentry);

void lum_sentry_add(lum_sentry *sentry, lum_io_request *request);

/* Ends the poll with -ECANCELED, unless it has ended. */
void lum_sentry_cancel(lum_sentry *sentry, lum_io_request *request);
