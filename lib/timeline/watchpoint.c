/* Compares a field with its copy after each step of a tick. */
#include "timeline/watchpoint.h"

#include "world/checkpoint.h"
#include "world/raw_access.h"
#include "world/state_walk.h"

#include <stdio.h>

void lum_change_describe(const lum_change *change, lum_text *text)
{
    const char *const words[] = { change->writer, change->element, change->from, "->", change->to };
    lum_text_add_string(text, "tick ");
    lum_text_add_unsigned(text, change->tick, 0);
    for (size_t i = 0; i < LUM_COUNT_OF(words); i++) {
        lum_text_add_string(text, *words[i] ? " " : "");
        lum_text_add_string(text, words[i]);
    }
}

lum_status lum_watchpoint_prepare(lum_watchpoint *watchpoint)
{
    const char *name = watchpoint->path.entity;
    watchpoint->nearest = lum_guess_start(name, strlen(name), false);
    return lum_vector_push(&watchpoint->value, lum_leaf_size(&watchpoint->path.leaf), "a watchpoint")
               ? LUM_OK
               : lum_error_status();
}

static void report(const lum_watchpoint *watchpoint, const lum_cause *cause, const lum_leaf *leaf, const char *from,
                   const char *to, const char *element)
{
    lum_change change;
    lum_text writer = LUM_TEXT_IN(change.writer), old = LUM_TEXT_IN(change.from), new = LUM_TEXT_IN(change.to);
    change.tick = cause->tick;
    snprintf(change.element, sizeof change.element, "%s", element);
    lum_cause_describe(cause, &writer);
    lum_field_describe(&old, watchpoint->world, leaf, from);
    lum_field_describe(&new, watchpoint->world, leaf, to);
    lum_text_string(&writer);
    lum_text_string(&old);
    lum_text_string(&new);
    watchpoint->report(watchpoint->data, &change);
}

static void report_each_element(const lum_watchpoint *watchpoint, const lum_cause *cause, const char *from,
                                const char *to)
{
    const lum_leaf *leaf = &watchpoint->path.leaf;
    const uint32_t size = lum_scalar_size(leaf->scalar);
    for (uint32_t i = 0; i < leaf->count; i++, from += size, to += size) {
        char element[LUM_ELEMENT_TEXT_SIZE];
        lum_text text = LUM_TEXT_IN(element);
        if (memcmp(from, to, size) == 0)
            continue;
        lum_field_describe_element(&text, leaf, i);
        report(watchpoint, cause, &(lum_leaf){ .scalar = leaf->scalar, .count = 1 }, from, to, lum_text_string(&text));
    }
}

/* An entity that a system has spawned gets its lasting handle at the barrier, and the other means nothing to users. */
static bool is_provisional(const lum_leaf *leaf, const char *bytes)
{
    lum_entity entity = { 0 };
    for (uint32_t i = 0; bytes && leaf->scalar == LUM_TYPE_ENTITY && i < leaf->count && !(entity.id & LUM_PROVISIONAL);
         i++)
        memcpy(&entity, bytes + i * sizeof entity, sizeof entity);
    return entity.id & LUM_PROVISIONAL;
}

static bool try_names(void *guess, const lum_value_run *run)
{
    for (size_t row = 0; run->type->id == LUM_NAME.id && row < run->count; row++)
        lum_guess_try(guess, ((const lum_name *)run->values)[row].text);
    return true;
}

static void try_new_names(lum_watchpoint *watchpoint)
{
    lum_world_walk(watchpoint->world, watchpoint->names_version, try_names, &watchpoint->nearest);
    watchpoint->names_version = lum_world_version_advance(watchpoint->world);
}

lum_status lum_watchpoint_explain_absence(lum_watchpoint *watchpoint)
{
    const lum_field_path *path = &watchpoint->path;
    try_new_names(watchpoint);
    if (strcmp(watchpoint->nearest.nearest, path->entity) == 0 ||
        lum_world_is_alive(watchpoint->world, lum_field_path_entity(path, watchpoint->world)))
        return lum_fail(LUM_ERROR_NOT_FOUND, "entity \"%.100s\" has had no %s", path->entity, path->type->name);
    return lum_fail(LUM_ERROR_NOT_FOUND, "there has been no entity \"%.100s\" with %s%s", path->entity,
                    path->type->name, lum_guess_hint(&watchpoint->nearest, ""));
}

void lum_watchpoint_look(lum_watchpoint *watchpoint, const lum_cause *cause)
{
    const lum_leaf *leaf = &watchpoint->path.leaf;
    const char *from = lum_watchpoint_value(watchpoint),
               *to = lum_field_path_find(&watchpoint->path, watchpoint->world);
    const bool is_same = from && to ? memcmp(from, to, watchpoint->value.length) == 0 : from == to;
    if (watchpoint->is_armed && !is_same) {
        const lum_cause *first = watchpoint->first_cause.name ? &watchpoint->first_cause : cause;
        if (is_provisional(leaf, to) && cause->kind != LUM_CAUSE_ENGINE) {
            watchpoint->first_cause = *first;
            return;
        }
        if (from && to && leaf->count > LUM_MOST_ON_A_LINE && leaf->scalar != LUM_TYPE_CHAR)
            report_each_element(watchpoint, first, from, to);
        else
            report(watchpoint, first, leaf, from, to, "");
    }
    watchpoint->first_cause.name = NULL;
    watchpoint->is_armed = true;
    watchpoint->has_been_present |= watchpoint->is_present = to;
    if (!watchpoint->has_been_present && watchpoint->world->outside_tick &&
        cause->tick == lum_world_tick(watchpoint->world))
        try_new_names(watchpoint);
    if (to && !is_same)
        memcpy(watchpoint->value.bytes, to, watchpoint->value.length);
}
