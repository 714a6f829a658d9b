/* Puts each new system into its group, and explains the result. */
#include "base/memory.h"
#include "base/sized_struct.h"
#include "world/access_check.h"

#include <stdlib.h>

const lum_stage lum_stage_order[LUM_STAGE_COUNT] = {
    LUM_STAGE_FRAME_START, LUM_STAGE_PHYSICS,   LUM_STAGE_UPDATE, LUM_STAGE_ANIMATION, LUM_STAGE_AI,
    LUM_STAGE_AUDIO,       LUM_STAGE_LIFECYCLE, LUM_STAGE_RENDER, LUM_STAGE_FRAME_END,
};

const char *lum_stage_name(lum_stage stage)
{
    static const char *const names[] = {
        [LUM_STAGE_FRAME_START] = "FRAME_START", [LUM_STAGE_PHYSICS] = "PHYSICS", [LUM_STAGE_UPDATE] = "UPDATE",
        [LUM_STAGE_ANIMATION] = "ANIMATION",     [LUM_STAGE_AI] = "AI",           [LUM_STAGE_AUDIO] = "AUDIO",
        [LUM_STAGE_LIFECYCLE] = "LIFECYCLE",     [LUM_STAGE_RENDER] = "RENDER",   [LUM_STAGE_FRAME_END] = "FRAME_END",
    };
    return names[stage];
}

/* A type that one writes and the other uses, or 0. */
static uint16_t contested_type(const lum_system *a, const lum_system *b)
{
    for (size_t i = 0; i < a->accessed.count; i++) {
        const uint16_t id = a->accessed.ids[i];
        if (b->access[id] && (a->access[id] | b->access[id]) & LUM_ACCESS_WRITE)
            return id;
    }
    return 0;
}

static bool conflict(const lum_system *a, const lum_system *b)
{
    return a->on_main || b->on_main || contested_type(a, b);
}

static void place(lum_schedule *schedule, lum_system *system)
{
    lum_system **link = &schedule->stages[system->stage].first_added;
    for (; *link; link = &(*link)->next_added)
        if (conflict(system, *link))
            system->group = LUM_MAX(system->group, (*link)->group + 1);
    *link = system;

    link = &schedule->stages[system->stage].first_to_run;
    while (*link && (*link)->group <= system->group)
        link = &(*link)->next_to_run;
    system->next_to_run = *link;
    *link = system;
    schedule->count++;
}

lum_system *lum_schedule_find(const lum_schedule *schedule, const char *name)
{
    LUM_FOR_EACH_SYSTEM(system, schedule)
        if (strcmp(system->name, name) == 0)
            return system;
    return NULL;
}

static lum_status admit(const lum_world *world, const lum_system *system)
{
    if (lum_schedule_find(&world->schedule, system->name))
        return lum_fail(LUM_ERROR_INVALID, "there is already a system named \"%s\"", system->name);
    if (world->schedule.count == LUM_MAX_SYSTEMS)
        return lum_fail(LUM_ERROR_LIMIT, "cannot add system \"%s\": the limit is %d", system->name, LUM_MAX_SYSTEMS);
    if (world->simulation && lum_stage_is_of_tick(system->stage))
        return lum_fail(LUM_ERROR_INVALID,
                        "system \"%s\" is in stage %s of the local world, which no tick may use; set its .stage to "
                        "FRAME_START, RENDER or FRAME_END",
                        system->name, lum_stage_name(system->stage));
    if (!lum_world_simulation(world)->engine && !lum_stage_is_of_tick(system->stage))
        return lum_fail(LUM_ERROR_INVALID, "system \"%s\" is in stage %s, but a world without an engine has no frames",
                        system->name, lum_stage_name(system->stage));
    return LUM_OK;
}

lum_status lum_system_add(lum_world *world, const lum_system_desc *desc)
{
    lum_system_desc own;
    if (lum_caller_require_no_system(world, __func__) != LUM_OK)
        return lum_error_status();
    lum_system *system =
        LUM_DESCRIPTOR_READ(&own, desc) == LUM_OK ? lum_allocate_aligned(sizeof *system, "a system") : NULL;
    if (!system || lum_system_init(system, world, &own) != LUM_OK || admit(world, system) != LUM_OK) {
        free(system);
        return lum_world_note_refusal(world);
    }
    place(&world->schedule, system);
    return LUM_OK;
}

lum_status lum_schedule_copy_built_in(lum_schedule *copy, const lum_schedule *schedule)
{
    LUM_FOR_EACH_SYSTEM(system, schedule) {
        if (!system->is_the_hosts)
            continue;
        lum_system *twin = lum_allocate_aligned(sizeof *twin, "a system");
        if (!twin)
            return lum_error_status();
        memcpy(twin, system, offsetof(lum_system, group));
        place(copy, twin);
    }
    return LUM_OK;
}

void lum_schedule_free(lum_schedule *schedule)
{
    for (size_t stage = 0; stage < LUM_STAGE_COUNT; stage++) {
        for (lum_system *system = schedule->stages[stage].first_added, *next; system; system = next) {
            next = system->next_added;
            lum_vector_free(&system->tables);
            lum_vector_free(&system->pieces);
            free(system);
        }
    }
}

static void add_name(lum_text *line, const char *before, const char *name, const char *after)
{
    lum_text_add_string(line, before);
    lum_text_add_terminal(line, name, strlen(name));
    lum_text_add_string(line, after);
}

/* Names what keeps `system` out of the group before its own. */
static void add_reason(lum_text *line, const lum_world *world, const lum_system *system)
{
    const lum_system *earlier = world->schedule.stages[system->stage].first_added;
    while (earlier->group + 1 != system->group || !conflict(system, earlier))
        earlier = earlier->next_added;
    add_name(line, ", after \"", earlier->name, "\": ");

    const uint16_t id = contested_type(system, earlier);
    if (!id) {
        lum_text_add_string(line, "a main-thread system runs alone");
        return;
    }
    const bool writes = system->access[id] & LUM_ACCESS_WRITE, follows_writer = earlier->access[id] & LUM_ACCESS_WRITE;
    const lum_type *type = lum_world_type_at(world, id);
    const char *name = type ? type->name : "a type";
    if (writes && follows_writer)
        add_name(line, "both write ", name, "");
    else
        add_name(line, writes ? "writes " : "reads ", name, writes ? ", which that reads" : ", which that writes");
}

static void print_stages(const lum_world *world, FILE *file)
{
    for (size_t i = 0; i < LUM_STAGE_COUNT; i++) {
        const lum_system *system = world->schedule.stages[lum_stage_order[i]].first_to_run;
        if (system)
            fprintf(file, "stage %s%s\n", lum_stage_name(system->stage), world->simulation ? " (local)" : "");
        for (const lum_system *previous = NULL; system; previous = system, system = system->next_to_run) {
            char buffer[LUM_MAX_NAME_LENGTH * LUM_TERMINAL_GROWTH * 4];
            lum_text line = LUM_TEXT_IN(buffer);
            if (!previous || previous->group != system->group)
                fprintf(file, "  group %u\n", system->group + 1);
            add_name(&line, "\"", system->name,
                     system->on_main   ? "\" (main thread)"
                     : system->unsplit ? "\" (unsplit)"
                                       : "\"");
            if (system->group)
                add_reason(&line, world, system);
            fprintf(file, "    %s\n", lum_text_string(&line));
        }
    }
}

void lum_schedule_print(const lum_world *world, FILE *file)
{
    print_stages(world, file);
    print_stages(world->local, file);
}
