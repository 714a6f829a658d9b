/* Words, throttles and counts physics' refusals. */
#include "physics/refusals.h"

#include "base/hash.h"
#include "world/raw_access.h"

#include <lumina/log.h>

static void log_line(lum_refusals *refusals, const lum_error *line)
{
    if (lum_throttle_admit(&refusals->throttle, &(uint64_t){ 0 }))
        refusals->lines_left = LUM_REFUSALS_AT_ONCE;
    if (!refusals->lines_left)
        return;
    refusals->lines_left--;
    LUM_LOG_ERROR("physics", "%s", line->message);
}

/* The message up to its first number stands for the flaw, so that one whose value keeps changing is told once. */
void lum_refusals_add(lum_refusals *refusals, lum_world *world, lum_entity entity, uint64_t *flaw)
{
    const char *message = lum_error_message();
    const uint64_t hash = lum_hash_bytes(message, strcspn(message, "-0123456789(")) | 1;
    if (*flaw == hash)
        return;
    *flaw = hash;
    lum_error line;
    lum_error_keep(&line, entity.id ? lum_fail(LUM_ERROR_INVALID, "%s is left out: %s",
                                               lum_world_label(world, entity).text, message)
                                    : lum_fail(LUM_ERROR_INVALID, "a change to LUM_PHYSICS is undone: %s", message));
    if (refusals->is_open) {
        atomic_fetch_add(&world->failures, 1);
        log_line(refusals, &line);
    } else if (refusals->held_count++ < LUM_REFUSALS_AT_ONCE) {
        lum_vector_append(&refusals->held, &line, sizeof line, "a message");
    }
}

void lum_refusals_open(lum_refusals *refusals, lum_world *world)
{
    if (refusals->is_open)
        return;
    refusals->is_open = true;
    atomic_fetch_add(&world->failures, refusals->held_count);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&refusals->held, lum_error); i++)
        log_line(refusals, &LUM_ITEMS(&refusals->held, lum_error)[i]);
}

void lum_refusals_free(lum_refusals *refusals)
{
    lum_vector_free(&refusals->held);
}
