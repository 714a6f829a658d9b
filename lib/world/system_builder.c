/* Turns a system's descriptor into a query and a table of access. */
#include "base/hash.h"
#include "base/initializer_parser.h"
#include "world/world.h"

#include <lumina/log.h>

enum {
    ALL_KINDS = 0xf,
    COMPONENTS = 1 << LUM_KIND_COMPONENT,
    REMEMBERED_DESCRIPTORS = 4096,
};

#define DECLARE_FIRST "declare the type before the system"

typedef struct clause {
    const char *name;
    const lum_component *terms;
    unsigned present; /* a bit for each term that is not zero */
    unsigned kinds;
    unsigned access;
    lum_id_list *list; /* that its components join, or NULL */
} clause;

static bool list_has(const lum_id_list *list, uint16_t id)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->ids[i] == id)
            return true;
    return false;
}

static void list_add(lum_id_list *list, uint16_t id)
{
    if (!list_has(list, id))
        list->ids[list->count++] = id;
}

static bool is_built_in(const lum_system *system)
{
    return strncmp(system->name, "lum_", 4) == 0;
}

static lum_status refuse_term(const lum_system *system, const lum_world *world, lum_component term, const clause *from)
{
    const lum_type *foreign = lum_world_type(lum_world_other(world), term);
    if (!foreign)
        return lum_fail(LUM_ERROR_INVALID, "system \"%s\" has a handle in .%s that this world has not declared",
                        system->name, from->name);
    return lum_fail(LUM_ERROR_INVALID, "system \"%s\" has %s in .%s, which belongs to %s; %s", system->name,
                    foreign->name, from->name, lum_world_name(lum_world_other(world)),
                    world->simulation ? "leave it out, and read it through the simulation's world"
                                      : "add the system to that world, in a frame's stage");
}

static lum_status add_term(lum_system *system, const lum_world *world, lum_component term, const clause *from,
                           const lum_id_list *optional)
{
    const lum_type *type = lum_world_type(world, term);
    if (!type)
        return refuse_term(system, world, term, from);
    if (!(from->kinds & 1u << type->kind))
        return lum_fail(LUM_ERROR_INVALID, "system \"%s\" has %s in .%s, but it is %s; put it in .reads or .writes",
                        system->name, type->name, from->name, lum_kind_name(type->kind));
    if (from->access & LUM_ACCESS_WRITE && type->setter && !is_built_in(system))
        return lum_fail(LUM_ERROR_INVALID, "system \"%s\" writes %s, which is read only; use %s", system->name,
                        type->name, type->setter);

    if (from->access) {
        system->access[type->id] |= (uint8_t)from->access;
        list_add(&system->accessed, type->id);
    }
    if (type->kind == LUM_KIND_COMPONENT && from->list) {
        system->has_query = true;
        if (from->list != &system->required || !list_has(optional, type->id))
            list_add(from->list, type->id);
    }
    return LUM_OK;
}

static unsigned present_in(const lum_component terms[LUM_MAX_TERMS])
{
    unsigned present = 0;
#pragma GCC unroll 16
    for (size_t i = LUM_MAX_TERMS; i--;)
        present = 2 * present + (terms[i].id != 0);
    return present;
}

/* The text of a list's terms, or an empty one. As in the initializer itself, the last list of that name counts. */
static const char *source_of(const clause *list, const char *source)
{
    const char *found = "";
    lum_excerpt field;
    for (const char *terms; lum_initializer_next_list(&source, &field, &terms);)
        if (strncmp(list->name, field.text, (size_t)field.length) == 0 && !list->name[field.length])
            found = terms;
    return found;
}

/* A zero is a type that has not been declared if it is written as a variable, or, where nothing tells how it is
 * written, if a handle follows it. */
static lum_status check_zeros_in(const lum_system *system, const clause *from, const char *source)
{
    const char *rest = source_of(from, source);
    for (unsigned i = 0; i < LUM_MAX_TERMS; i++) {
        lum_excerpt term;
        const lum_element_kind kind = lum_initializer_next_element(&rest, &term);
        if (from->terms[i].id)
            continue;
        if (kind == LUM_ELEMENT_VARIABLE)
            return lum_fail(LUM_ERROR_INVALID, "system \"%s\" has %.*s in .%s, but that handle is zero; " DECLARE_FIRST,
                            system->name, term.length, term.text, from->name);
        if (kind == LUM_ELEMENT_NONE && from->present >> i)
            return lum_fail(LUM_ERROR_INVALID, "system \"%s\" has a zero handle in .%s[%u]; " DECLARE_FIRST,
                            system->name, from->name, i);
    }
    return LUM_OK;
}

/* A query comes here at each call, and reading its text would cost several times all the rest. The verdict follows
 * from the text and the places of the zeros, so the hashes of those that have passed are remembered. */
static lum_status check_zeros(const lum_system *system, const clause *clauses, size_t count, const char *source)
{
    static _Atomic uint64_t passed[REMEMBERED_DESCRIPTORS];
    uint64_t key = lum_hash_string(source);
    for (size_t i = 0; i < count; i++)
        if (clauses[i].present)
            key = lum_hash_step(key, i << LUM_MAX_TERMS | clauses[i].present);
    _Atomic uint64_t *entry = &passed[(key >> 32) % REMEMBERED_DESCRIPTORS];
    if (atomic_load(entry) == key)
        return LUM_OK;
    for (size_t i = 0; i < count; i++)
        if (check_zeros_in(system, &clauses[i], source) != LUM_OK)
            return LUM_ERROR_INVALID;
    atomic_store(entry, key);
    return LUM_OK;
}

static lum_status add_terms(lum_system *system, const lum_world *world, const lum_system_desc *desc)
{
    lum_id_list optional = { 0 };
    const clause clauses[] = {
        { "optional", desc->optional, present_in(desc->optional), COMPONENTS, LUM_ACCESS_READ, &optional },
        { "reads", desc->reads, present_in(desc->reads), ALL_KINDS, LUM_ACCESS_READ, &system->required },
        { "writes", desc->writes, present_in(desc->writes), ALL_KINDS, LUM_ACCESS_WRITE, &system->required },
        { "with", desc->with, present_in(desc->with), COMPONENTS, 0, &system->required },
        { "changed", desc->changed, present_in(desc->changed), COMPONENTS, LUM_ACCESS_READ, &system->required },
        { "changed", desc->changed, present_in(desc->changed), COMPONENTS, LUM_ACCESS_READ, &system->watched },
        { "without", desc->without, present_in(desc->without), COMPONENTS, 0, &system->excluded },
        { "reads_others", desc->reads_others, present_in(desc->reads_others), COMPONENTS, LUM_ACCESS_OTHERS, NULL },
    };
    if (check_zeros(system, clauses, LUM_COUNT_OF(clauses), desc->source ? desc->source : "") != LUM_OK)
        return LUM_ERROR_INVALID;
    for (const clause *next = clauses; next < clauses + LUM_COUNT_OF(clauses); next++)
        for (size_t i = 0; next->present >> i; i++)
            if (next->terms[i].id && add_term(system, world, next->terms[i], next, &optional) != LUM_OK)
                return LUM_ERROR_INVALID;

    for (size_t i = 0; i < system->excluded.count; i++)
        if (list_has(&system->required, system->excluded.ids[i]))
            return lum_fail(LUM_ERROR_INVALID, "system \"%s\" both requires and excludes %s", system->name,
                            lum_world_type_at(world, system->excluded.ids[i])->name);
    return LUM_OK;
}

/* Batches may run at once only if each writes what no other can reach. Events go to the batch's own outbox. */
static bool writes_what_batches_share(const lum_system *system, const lum_world *world)
{
    for (size_t i = 0; i < system->accessed.count; i++) {
        const lum_type *type = lum_world_type_at(world, system->accessed.ids[i]);
        const unsigned access = system->access[type->id];
        const bool shared =
            access & LUM_ACCESS_OTHERS || type->kind == LUM_KIND_SINGLETON || type->kind == LUM_KIND_BUFFER;
        if (shared && access & LUM_ACCESS_WRITE)
            return true;
    }
    return false;
}

static lum_status check_flags(const lum_system_desc *desc)
{
    const uint32_t flags = desc->flags, of_network = LUM_SYSTEM_SERVER | LUM_SYSTEM_PREDICTED;
    if (flags & ~(of_network | LUM_SYSTEM_MAIN_THREAD | LUM_SYSTEM_UNSPLIT))
        return lum_fail(LUM_ERROR_INVALID, "system \"%s\" has an unknown flag in %#x", desc->name, flags);
    if (flags & of_network && !lum_stage_is_of_tick(desc->stage))
        return lum_fail(LUM_ERROR_INVALID,
                        "system \"%s\" is the server's or is predicted, and so needs a stage of a tick", desc->name);
    if (flags & LUM_SYSTEM_PREDICTED && flags & (LUM_SYSTEM_SERVER | LUM_SYSTEM_MAIN_THREAD))
        return lum_fail(LUM_ERROR_INVALID,
                        "system \"%s\" is predicted, and so can be neither the server's nor of the main thread",
                        desc->name);
    return LUM_OK;
}

lum_status lum_system_init(lum_system *system, const lum_world *world, const lum_system_desc *desc)
{
    if (!desc->name || !*desc->name || strlen(desc->name) > LUM_MAX_NAME_LENGTH)
        return lum_fail(LUM_ERROR_INVALID, "a system needs a .name of 1 to %d bytes", LUM_MAX_NAME_LENGTH);
    if (!desc->run)
        return lum_fail(LUM_ERROR_INVALID, "system \"%s\" has no .run", desc->name);
    if ((unsigned)desc->stage >= LUM_STAGE_COUNT)
        return lum_fail(LUM_ERROR_INVALID, "system \"%s\" has stage %d, which is not a lum_stage", desc->name,
                        desc->stage);
    if (check_flags(desc) != LUM_OK)
        return LUM_ERROR_INVALID;

    memcpy(system->name, desc->name, strlen(desc->name));
    system->name_hash = lum_hash_string(desc->name);
    system->run = desc->run;
    system->data = desc->data;
    system->stage = desc->stage;
    system->batch_size = (uint32_t)LUM_MIN(desc->batch_size, LUM_MAX_SLOTS);
    system->on_main = desc->flags & LUM_SYSTEM_MAIN_THREAD || world->simulation;
    system->is_servers = desc->flags & LUM_SYSTEM_SERVER;
    system->is_predicted = system->is_repeated = desc->flags & LUM_SYSTEM_PREDICTED;
    const lum_status status = add_terms(system, world, desc);
    if (status == LUM_OK && system->is_predicted && !system->has_query)
        return lum_fail(LUM_ERROR_INVALID, "system \"%s\" is predicted, and so must name a component", desc->name);
    system->unsplit = desc->flags & LUM_SYSTEM_UNSPLIT || writes_what_batches_share(system, world);
    return status;
}

void lum_system_report(lum_world *world, lum_system *system)
{
    const unsigned long long tick = lum_world_tick(world);
    uint64_t skipped;
    atomic_fetch_add(&lum_world_simulation(world)->failures, 1);
    if (!lum_throttle_admit(system->is_query ? &world->query_complaints : &system->complaints, &skipped))
        return;
    if (skipped)
        LUM_LOG_ERROR("world", "tick %llu: %s (and %llu more failures since its last line)", tick, lum_error_message(),
                      (unsigned long long)skipped);
    else
        LUM_LOG_ERROR("world", "tick %llu: %s", tick, lum_error_message());
}
