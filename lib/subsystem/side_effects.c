/* Applies, holds or drops the effects of ticks. side_effects.h has the rules. */
#include "base/hash.h"
#include "base/memory.h"
#include "job/command_check.h"
#include "log/repeat_filter.h"
#include "subsystem/engine_state.h"
#include "world/access_check.h"

#include <lumina/log.h>

#include <stdalign.h>
#include <stdlib.h>

enum {
    MAX_HELD_SIZE = 256 << 20
};

typedef struct held_effect {
    lum_link link;
    uint64_t tick;
    size_t size;
    lum_effect effect;
    alignas(max_align_t) char copies[]; /* the payload, and then the arguments */
} held_effect;

static held_effect *held_at(lum_link *link)
{
    return LUM_CONTAINER_OF(link, held_effect, link);
}

/* While a tick runs. */
static bool is_caller_in_tick(const lum_engine *engine)
{
    return lum_thread_state_peek()->job_stack &&
           (lum_caller_is_owner(engine->world) || lum_caller_visit(engine->world));
}

static lum_effect_mode mode_for_caller(const lum_engine *engine)
{
    const lum_effect_mode mode = atomic_load(&engine->effects.mode);
    return mode == LUM_EFFECTS_APPLY || is_caller_in_tick(engine) ? mode : LUM_EFFECTS_APPLY;
}

static void discard(const lum_effect *effect)
{
    if (effect->discard)
        effect->discard(effect);
}

/* Returns NULL after lum_fail. */
static held_effect *copy_effect(const lum_effect *effect, uint64_t tick)
{
    const size_t offset = lum_align_up(effect->payload_size, alignof(max_align_t));
    const size_t size = sizeof(held_effect) + offset + effect->arguments_size;
    held_effect *held = lum_allocate(1, size, "the effects of a tick");
    if (!held)
        return NULL;
    *held = (held_effect){ .tick = tick, .size = size, .effect = *effect };
    if (effect->payload && effect->payload_size)
        held->effect.payload = memcpy(held->copies, effect->payload, effect->payload_size);
    if (effect->arguments_size)
        held->effect.arguments = memcpy(held->copies + offset, effect->arguments, effect->arguments_size);
    return held;
}

static lum_status hold(lum_effects *effects, const lum_effect *effect)
{
    held_effect *held = copy_effect(effect, effects->tick);
    if (!held)
        return lum_error_status();
    pthread_mutex_lock(&effects->lock);
    const bool fits = effects->held_size + held->size <= MAX_HELD_SIZE;
    if (fits) {
        effects->held_size += held->size;
        lum_list_append(&effects->held, &held->link);
    }
    pthread_mutex_unlock(&effects->lock);
    if (fits)
        return LUM_OK;
    free(held);
    return lum_fail(LUM_ERROR_LIMIT, "%d MiB of effects wait for their ticks to be confirmed, which is the limit",
                    MAX_HELD_SIZE >> 20);
}

lum_status lum_effect_emit(lum_engine *engine, const lum_effect *effect)
{
    const lum_effect_mode mode = mode_for_caller(engine);
    if (mode == LUM_EFFECTS_APPLY)
        return effect->apply(engine, effect);
    const lum_status status = mode == LUM_EFFECTS_HOLD ? hold(&engine->effects, effect) : LUM_OK;
    if (mode == LUM_EFFECTS_DROP || status != LUM_OK)
        discard(effect);
    return status;
}

lum_status lum_effect_emit_command(lum_engine *engine, lum_status (*apply)(lum_engine *, const lum_effect *),
                                   const lum_command_desc *desc)
{
    lum_command_desc own;
    if (lum_command_read(&own, desc) != LUM_OK)
        return lum_error_status();
    return lum_effect_emit(
        engine, &(lum_effect){ apply, LUM_EFFECT_ARGUMENTS(own), .payload = own.data, .payload_size = own.data_size });
}

lum_command_desc lum_effect_command(const lum_effect *effect)
{
    lum_command_desc command = *(const lum_command_desc *)effect->arguments;
    command.data = (void *)effect->payload;
    return command;
}

void lum_effect_emit_exit(lum_engine *engine, int status)
{
    const lum_effect_mode mode = mode_for_caller(engine);
    _Atomic int *request = &engine->effects.exit_request;
    if (atomic_load(&engine->effects.ignores_exit) && is_caller_in_tick(engine))
        return;
    if (mode == LUM_EFFECTS_APPLY)
        lum_engine_request_exit(engine, status);
    else if (mode == LUM_EFFECTS_HOLD && !atomic_compare_exchange_strong(request, &(int){ 0 }, status + 1))
        atomic_compare_exchange_strong(request, &(int){ 1 }, status + 1);
}

static lum_status apply_exit(lum_engine *engine, const lum_effect *effect)
{
    lum_engine_request_exit(engine, *(const int *)effect->arguments);
    return LUM_OK;
}

/* An entry is the hash of a line and its tick, with the run that wrote it in the low bits. One that has been
 * overwritten costs only a repeated line. */
static bool admit_line(void *data, uint64_t line)
{
    lum_engine *engine = data;
    lum_effects *effects = &engine->effects;
    if (!is_caller_in_tick(engine))
        return true;
    if (atomic_load(&effects->mode) == LUM_EFFECTS_DROP)
        return false;
    const uint64_t hash = lum_hash_step(line, effects->tick), own = (hash & ~(uint64_t)UINT16_MAX) | effects->run;
    _Atomic uint64_t *entry = &effects->lines[(hash >> 32) % LUM_REMEMBERED_LINES];
    const uint64_t earlier = atomic_load(entry);
    if (earlier != own && (earlier ^ own) <= UINT16_MAX)
        return false;
    atomic_store(entry, own);
    return true;
}

void lum_effects_init(lum_effects *effects)
{
    pthread_mutex_init(&effects->lock, NULL);
}

void lum_effects_begin_tick(lum_engine *engine, uint64_t tick)
{
    lum_effects *effects = &engine->effects;
    const lum_effect_mode mode = tick <= effects->applied     ? LUM_EFFECTS_DROP
                                 : tick <= effects->confirmed ? LUM_EFFECTS_APPLY
                                                              : LUM_EFFECTS_HOLD;
    effects->tick = tick;
    effects->run++;
    if (mode == LUM_EFFECTS_APPLY)
        effects->applied = tick;
    atomic_store(&effects->mode, mode);
    if (!effects->logs_again && (mode != LUM_EFFECTS_APPLY || tick <= effects->furthest))
        lum_log_set_filter(admit_line, engine);
    effects->furthest = LUM_MAX(effects->furthest, tick);
}

/* The world forgets provisional handles soon after their tick. */
static void resolve_handles(const lum_engine *engine)
{
    const lum_effects *effects = &engine->effects;
    for (lum_link *link = effects->held.last; link && held_at(link)->tick == effects->tick; link = link->previous)
        if (held_at(link)->effect.payload_type)
            lum_defer_resolve_values(engine->world, held_at(link)->effect.payload_type, held_at(link)->copies, 1);
}

void lum_effects_end_tick(lum_engine *engine)
{
    lum_effects *effects = &engine->effects;
    lum_log_set_filter(NULL, NULL);
    atomic_store(&effects->ignores_exit, false);
    if (atomic_exchange(&effects->mode, LUM_EFFECTS_APPLY) == LUM_EFFECTS_APPLY)
        return;
    resolve_handles(engine);
    const int status = atomic_exchange(&effects->exit_request, 0) - 1;
    if (status >= 0 && hold(effects, &(lum_effect){ apply_exit, LUM_EFFECT_ARGUMENTS(status) }) != LUM_OK)
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
}

static held_effect *take(lum_effects *effects, lum_link *link)
{
    lum_list_remove(&effects->held, link);
    effects->held_size -= held_at(link)->size;
    return held_at(link);
}

void lum_effects_confirm(lum_engine *engine, uint64_t tick)
{
    lum_effects *effects = &engine->effects;
    effects->confirmed = LUM_MAX(effects->confirmed, tick);
    effects->applied = LUM_MAX(effects->applied, LUM_MIN(tick, effects->tick));
    while (effects->held.first && held_at(effects->held.first)->tick <= tick) {
        held_effect *held = take(effects, effects->held.first);
        if (held->effect.apply(engine, &held->effect) != LUM_OK)
            LUM_LOG_ERROR("engine", "%s", lum_error_message());
        free(held);
    }
}

void lum_effects_rewind(lum_effects *effects, uint64_t tick)
{
    effects->tick = tick;
    for (lum_link *link = effects->held.last; link && held_at(link)->tick > tick;) {
        held_effect *held = take(effects, link);
        link = link->previous;
        discard(&held->effect);
        free(held);
    }
}

void lum_effects_branch(lum_effects *effects, uint64_t tick)
{
    lum_effects_rewind(effects, tick);
    effects->furthest = effects->confirmed = effects->applied = tick;
}
