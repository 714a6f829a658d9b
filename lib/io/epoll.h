/* Polls for the thread pool backend: one thread waits on all their descriptors with epoll, so that none ties up a
 * thread of its own. */
#pragma once

#include "io/request.h"

typedef struct lum_epoll lum_epoll;

/* Gets each poll that has ended, with its result set, on any thread. */
typedef void lum_epoll_report(void *data, lum_io_request *request);

/* Returns NULL after lum_fail. The thread starts with the first poll. */
lum_epoll *lum_epoll_create(lum_epoll_report *report, void *data);

/* No poll may be left. Accepts NULL. */
void lum_epoll_destroy(lum_epoll *epoll);

void lum_epoll_add(lum_epoll *epoll, lum_io_request *request);

/* Ends the poll with -ECANCELED, unless it has ended. */
void lum_epoll_cancel(lum_epoll *epoll, lum_io_request *request);
