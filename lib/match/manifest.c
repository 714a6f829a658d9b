/* Lists a game's versions, types and systems, and compares two such lists.
 *
 * An item is a name, such as `type "ball"`, and a value that is fit to print; or a hash, if it begins with "#". */
#include "match/manifest.h"

#include "collision/distance.h"
#include "module/lifecycle.h"
#include "navigation/navigation.h"
#include "world/saved_schema.h"

#include <lumina/log.h>

#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>

static void put_item(lum_writer *writer, const char *kind, const char *name, const char *value)
{
    char label[LUM_MAX_NAME_LENGTH + 32];
    snprintf(label, sizeof label, name ? "%s \"%s\"" : "%s", kind, name);
    lum_put_string(writer, label);
    lum_put_string(writer, value);
}

static void put_number(lum_writer *writer, const char *kind, uint64_t number)
{
    char value[32];
    snprintf(value, sizeof value, "%" PRIu64, number);
    put_item(writer, kind, NULL, value);
}

static void put_hash(lum_writer *writer, const char *kind, const char *name, const lum_writer *hashed)
{
    char value[32];
    snprintf(value, sizeof value, "#%016" PRIx64, lum_hasher_result(&hashed->hasher));
    put_item(writer, kind, name, value);
}

static void put_types(lum_writer *writer, const lum_world *world)
{
    for (size_t id = 0; id < world->type_end; id++) {
        const lum_type *type = lum_world_type_at(world, id);
        lum_writer layout = { .hashing = true };
        if (!type || type->is_removed)
            continue;
        lum_put_layout(&layout, type);
        lum_put_values(&layout, type, type->initial, 1);
        put_hash(writer, "type", type->name, &layout);
    }
}

static void put_system(lum_writer *writer, const lum_world *world, const lum_system *system)
{
    lum_writer traits = { .hashing = true };
    uint64_t access = 0;
    for (size_t id = 0; id < world->type_end; id++)
        access += system->access[id] ? lum_hash_step(lum_world_type_at(world, id)->name_hash, system->access[id]) : 0;
    lum_put_u64(&traits, access);
    lum_put_u32(&traits, system->stage);
    lum_put_u32(&traits, system->batch_size);
    put_hash(writer, "system", system->name, &traits);
}

/* Those of frames are each machine's own. */
static void put_systems(lum_writer *writer, const lum_world *world)
{
    lum_writer order = { .hashing = true };
    LUM_FOR_EACH_SYSTEM(system, &world->schedule) {
        if (lum_stage_is_of_tick(system->stage)) {
            put_system(writer, world, system);
            lum_put_string(&order, system->name);
        }
    }
    put_hash(writer, "the order of the systems", NULL, &order);
}

/* Bullet gives other results on another kind of processor, since it is built to fuse multiplications there. */
static void put_physics(lum_writer *writer)
{
    const lum_collision_driver *collision = lum_collision_driver_load();
    struct utsname system;
    char value[sizeof system.machine + 32] = "none";
    if (collision && uname(&system) == 0)
        snprintf(value, sizeof value, "%" PRIu32 " on %s", collision->library_version, system.machine);
    put_item(writer, "the physics library", NULL, value);
}

void lum_manifest_put(lum_writer *writer, const lum_match *match)
{
    const lum_engine *engine = match->engine;
    lum_put_u64(writer, lum_module_fingerprint(&lum_module_of(engine)->entry));
    put_item(writer, "the game's version", NULL, match->declared.version);
    put_item(writer, "the version of Lumina", NULL, lum_version());
    put_physics(writer);
    put_number(writer, "the navigation library", lum_navigation_fingerprint());
    put_item(writer, "the players' input", NULL, match->declared.input->name);
    put_number(writer, ".max_players", match->declared.max_players);
    put_types(writer, engine->world);
    put_systems(writer, engine->world);
}

/* NULL if it has none. */
static const char *find_item(lum_reader items, const char *label)
{
    while (items.left && !items.failed) {
        const char *own = lum_take_string(&items), *value = lum_take_string(&items);
        if (value && strcmp(own, label) == 0)
            return value;
    }
    return NULL;
}

/* What one side lacks comes first, since other differences may follow from it. */
static lum_status compare(lum_reader own, lum_reader hosts)
{
    for (lum_reader items = own; items.left; lum_take_string(&items)) {
        const char *label = lum_take_string(&items);
        if (!find_item(hosts, label))
            return lum_fail(LUM_ERROR_INVALID, "the client has %s, and the host has not", label);
    }
    for (lum_reader items = hosts; items.left;) {
        const char *label = lum_take_string(&items), *value = lum_take_string(&items);
        const char *ours = value ? find_item(own, label) : NULL;
        if (!ours)
            return value ? lum_fail(LUM_ERROR_INVALID, "the host has %.200s, and the client has not", label)
                         : lum_error_status();
        if (strcmp(ours, value) != 0)
            return *ours == '#' ? lum_fail(LUM_ERROR_INVALID, "%s is not the same as the host's", label)
                                : lum_fail(LUM_ERROR_INVALID, "%s is \"%s\" on the client, and \"%.100s\" on the host",
                                           label, ours, value);
    }
    return LUM_OK;
}

lum_status lum_manifest_check(const lum_match *match, lum_slice hosts)
{
    lum_vector bytes = { 0 };
    lum_writer writer = { .bytes = &bytes };
    lum_manifest_put(&writer, match);
    lum_reader own = { bytes.bytes, bytes.length, false }, theirs = { hosts.bytes, hosts.size, false };
    const bool is_same_build = lum_take_u64(&own) == lum_take_u64(&theirs);
    const lum_status status = writer.failed || theirs.failed ? lum_error_status()
                              : hosts.size > 2 * bytes.length + (64 << 10)
                                  ? lum_fail(LUM_ERROR_INVALID, "the host's game has far more types and systems")
                                  : compare(own, theirs);
    lum_vector_free(&bytes);
    if (status == LUM_OK && !is_same_build)
        LUM_LOG_WARNING("match",
                        "the host runs another build of the module; if the two differ in a tick, that is a desync");
    return status;
}
