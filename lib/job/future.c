/* Futures: each is a job with a counter, a cancellation token and a value of its own. */
#include "base/memory.h"
#include "base/sized_struct.h"
#include "job/counter.h"
#include "job/failure_messages.h"
#include "job/submit.h"

#include <lumina/future.h>

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_VALUE_SIZE = 1 << 20
};

struct lum_future {
    lum_counter_impl counter;
    lum_token token;
    lum_subject subject;
    lum_status (*run)(void *data, void *value);
    void *data;
    char *message; /* of its own failure, which a counter would keep only for a while */
    size_t value_size;
    alignas(max_align_t) char value[]; /* and then the name */
};

static lum_status fulfil(void *data)
{
    lum_future *future = data;
    const uint32_t serial = lum_error_serial();
    const lum_status status = future->run(future->data, future->value);
    if (status != LUM_OK)
        future->message = lum_copy_string(lum_error_since(serial, status), "a future's error");
    return status;
}

lum_future *lum_future_create(lum_scheduler *scheduler, const lum_future_desc *desc)
{
    LUM_REQUIRE_ARGUMENT(scheduler, NULL);
    lum_future_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return NULL;
    lum_job job = { .run = fulfil, .name = own.name };
    const lum_thread_state *thread = lum_thread_state_current();
    lum_status status = lum_submit_classify(scheduler, thread, &job, own.priority, own.flags, own.stack_size);
    if (!own.run)
        status = lum_fail(LUM_ERROR_INVALID, "%s: the future has no .run", __func__);
    else if (own.value_size > MAX_VALUE_SIZE)
        status = lum_fail(LUM_ERROR_LIMIT, "%s: .value_size is %zu; the limit is 1 MiB", __func__, own.value_size);
    const size_t name_size = own.name ? strlen(own.name) + 1 : 0;
    lum_future *future =
        status == LUM_OK ? lum_allocate(1, sizeof *future + own.value_size + name_size, "a future") : NULL;
    if (!future)
        return NULL;

    job.name = own.name ? memcpy(future->value + own.value_size, own.name, name_size) : NULL;
    job.data = future;
    job.counter = &future->counter;
    job.cancel = &future->token;
    future->subject = (lum_subject){ LUM_WAIT_FUTURE, job.name };
    future->run = own.run;
    future->data = own.data;
    future->value_size = own.value_size;
    if (lum_submit(scheduler, thread, &job, (lum_counter_impl *)own.after) == LUM_OK)
        return future;
    free(future);
    return NULL;
}

void lum_future_destroy(lum_future *future)
{
    if (!future)
        return;
    lum_future_cancel(future);
    lum_thread_state *thread = lum_wait_announce(lum_thread_state_current(), &future->subject, LUM_FOREVER);
    lum_counter_impl_join(&future->counter, thread, &future->subject, LUM_FOREVER, &(lum_job_result){ 0 });
    if (future->counter.job_result.ticket)
        lum_failure_abandon(future->counter.job_result.ticket);
    free(future->message);
    free(future);
}

lum_status lum_future_wait_for(lum_future *future, void *value, lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(future, LUM_ERROR_INVALID);
    lum_job_result job_result;
    lum_thread_state *thread = lum_wait_announce(lum_thread_state_current(), &future->subject, timeout);
    const lum_status status = lum_counter_impl_join(&future->counter, thread, &future->subject, timeout, &job_result);
    if (status != LUM_OK)
        return status;
    if (job_result.status == LUM_OK && value)
        memcpy(value, future->value, future->value_size);
    if (lum_job_result_deliver(job_result) != LUM_OK && future->message)
        lum_fail(job_result.status, "%s: %s", lum_subject_label(&future->subject).text, future->message);
    return job_result.status;
}

lum_status lum_future_wait(lum_future *future, void *value)
{
    return lum_future_wait_for(future, value, LUM_FOREVER);
}

void lum_future_cancel(lum_future *future)
{
    if (future)
        lum_cancel((lum_cancel_token *)&future->token);
}

lum_counter *lum_future_counter(lum_future *future)
{
    LUM_REQUIRE_ARGUMENT(future, NULL);
    return (lum_counter *)&future->counter;
}
