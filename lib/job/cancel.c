/* Cooperative cancellation: a flag that jobs read, and that ends their cancellable waits. */
#include "job/wait.h"

_Static_assert(sizeof(lum_token) <= sizeof(lum_cancel_token), "lum_cancel_token is too small");

void lum_cancel(lum_cancel_token *public_token)
{
    lum_token *token = (lum_token *)public_token;
    if (!token)
        return;
    lum_list claimed = { 0 };
    lum_wait_queue_lock(&token->queue);
    atomic_store(&token->cancelled, true);
    LUM_LIST_FOR_EACH(link, &token->queue.waiters) {
        if (lum_waiter_claim(LUM_CONTAINER_OF(link, lum_waiter, token_link), LUM_OUTCOME_CANCELLED)) {
            lum_list_remove(&token->queue.waiters, link);
            lum_list_append(&claimed, link);
        }
    }
    lum_wait_queue_unlock(&token->queue);
    LUM_LIST_FOR_EACH(link, &claimed)
        lum_waiter_wake(LUM_CONTAINER_OF(link, lum_waiter, token_link));
}

bool lum_cancelled(void)
{
    const lum_token *token = lum_thread_state_current()->job_stack->top->job->cancel;
    return token && atomic_load(&token->cancelled);
}
