/* Writes components, singletons, parents, names and buffers. What it reads may be a replay's, so it checks all of it.
 */
#include "replication/replica_values.h"

#include "replication/changes.h"
#include "replication/prediction.h"
#include "replication/varint.h"
#include "subsystem/engine_state.h"
#include "world/buffer.h"
#include "world/defaults.h"
#include "world/entity.h"
#include "world/pack.h"
#include "world/raw_access.h"

#include <lumina/asset.h>
#include <lumina/log.h>

typedef struct change {
    lum_replicas *replicas;
    lum_world *world;
    const lum_schema *schema;
    lum_reader *reader;
    uint64_t original;
    lum_entity entity; /* zero for the singletons, and if the game has destroyed the replica */
    bool acts;
} change;

static void check(const change *own, lum_status status)
{
    if (status != LUM_OK)
        lum_reader_abandon(own->reader);
}

/* NULL after a refusal. */
static const lum_wire_type *holder_type(const change *own, size_t code)
{
    const lum_wire_type *found = code < LUM_CODE_COUNT ? &own->schema->types[code] : NULL;
    if (!found || !found->type || found->type->kind == LUM_KIND_BUFFER)
        lum_reader_refuse(own->reader, "it has a component that is not replicated");
    else if ((found->type->kind == LUM_KIND_SINGLETON) != (own->original == 0))
        lum_reader_refuse(own->reader, "it takes a singleton for a component, or a component for a singleton");
    return own->reader->failed ? NULL : found;
}

/* NULL if there is nothing to write to. */
static char *edit(const change *own, const lum_type *type)
{
    if (!own->acts)
        return NULL;
    return own->original ? lum_world_edit_value(own->world, own->entity, type->id)
                         : lum_singleton_write(own->world, (lum_component){ type->id });
}

/* `value` may be NULL, to skip them. */
static void take_fields(const change *own, const lum_wire_type *wire_type, char *value)
{
    const uint8_t *mask = (const uint8_t *)lum_take(own->reader, (wire_type->field_count + 7) / 8, 1);
    for (size_t i = 0; mask && i < wire_type->field_count; i++) {
        const lum_leaf *leaf = wire_type->fields[i].leaf;
        const char *packed = mask[i / 8] >> i % 8 & 1 ? lum_take(own->reader, 1, lum_leaf_size(leaf)) : NULL;
        if (packed && value)
            lum_leaf_convey(leaf, packed, value + leaf->offset, &(lum_translator){ lum_replicas_local, own->replicas });
    }
    if (value)
        lum_defaults_resolve(wire_type->type, value, 1);
}

/* The client's own parents may make a cycle of the server's, and then the replica stays where it is. */
static void take_parent(const change *own, const lum_wire_type *wire_type)
{
    lum_family family = { 0 };
    take_fields(own, wire_type, (char *)&family);
    if (own->entity.id && lum_entity_set_parent(own->world, own->entity, family.parent) != LUM_OK)
        LUM_LOG_WARNING("net", "a replica goes without its parent: %s", lum_error_message());
}

/* One of the client's own entities may have it. */
static void take_name(const change *own, const lum_wire_type *wire_type)
{
    lum_name name = { "" };
    take_fields(own, wire_type, (char *)&name);
    if (own->entity.id && *name.text && lum_entity_set_name(own->world, own->entity, name.text) != LUM_OK)
        LUM_LOG_WARNING("net", "a replica goes without its name: %s", lum_error_message());
}

static void take_value(const change *own, const lum_wire_type *wire_type)
{
    const lum_type *type = wire_type->type;
    if (type->id == LUM_FAMILY.id) {
        take_parent(own, wire_type);
    } else if (type->id == LUM_NAME.id) {
        take_name(own, wire_type);
    } else {
        if (own->entity.id && !lum_world_table_of(own->world, own->entity)->column_of[type->id])
            check(own, lum_entity_set_now(own->world, own->entity, type, type->initial));
        take_fields(own, wire_type, edit(own, type));
    }
}

/* Only if it is of a replicated type, and not of `kept`. */
static void destroy_buffer(const change *own, lum_buffer buffer, const lum_type *kept)
{
    for (const lum_wire_type *each = own->schema->types; buffer.id && each < own->schema->types + own->schema->count;
         each++)
        if (each->type->kind == LUM_KIND_BUFFER && each->type != kept &&
            lum_buffer_find(own->world, each->type, buffer))
            check(own, lum_buffer_destroy(own->world, buffer, (lum_component){ each->type->id }));
}

static void take_removal(const change *own, const lum_wire_type *wire_type)
{
    const char *value = lum_world_value(own->world, own->entity, wire_type->type->id);
    if (!own->original || wire_type->type->id == LUM_FAMILY.id)
        lum_reader_refuse(own->reader, "it removes what cannot be removed");
    if (!own->entity.id || own->reader->failed)
        return;
    LUM_FOR_EACH_WIRE_FIELD(field, wire_type) {
        for (size_t i = 0; value && field->leaf->scalar == LUM_TYPE_BUFFER && i < field->leaf->count; i++) {
            lum_buffer buffer;
            memcpy(&buffer, value + field->leaf->offset + i * sizeof buffer, sizeof buffer);
            destroy_buffer(own, buffer, NULL);
        }
    }
    check(own, lum_entity_remove_now(own->world, own->entity, wire_type->type, NULL));
}

static void write_buffer(const change *own, char *place, const lum_type *type, const lum_buffer_change *wanted,
                         const char *packed)
{
    const lum_component component = { type ? type->id : 0 };
    lum_buffer buffer;
    memcpy(&buffer, place, sizeof buffer);
    destroy_buffer(own, buffer, type);
    const lum_buffer_body *body = type ? lum_buffer_find(own->world, type, buffer) : NULL;
    if (!body)
        buffer = type ? lum_buffer_create(own->world, component, wanted->count, own->entity) : (lum_buffer){ 0 };
    else if (body->values.length != (size_t)wanted->count * type->size)
        check(own, lum_buffer_resize(own->world, buffer, component, wanted->count));
    memcpy(place, &buffer, sizeof buffer);
    if (!type || own->reader->failed)
        return;
    char *values =
        buffer.id ? lum_buffer_write_range(own->world, buffer, component, wanted->first, wanted->written) : NULL;
    if (values)
        lum_values_unpack(type, packed, wanted->written, values,
                          &(lum_translator){ lum_replicas_local, own->replicas });
    else
        lum_reader_abandon(own->reader);
}

static void take_buffer(const change *own)
{
    lum_buffer_change wanted;
    const char *bytes = lum_take(own->reader, 1, sizeof wanted);
    const lum_wire_type *holder =
        bytes ? holder_type(own, ((lum_buffer_change *)memcpy(&wanted, bytes, sizeof wanted))->code) : NULL;
    if (!holder)
        return;
    const lum_leaf *leaf = wanted.leaf < holder->field_count ? holder->fields[wanted.leaf].leaf : NULL;
    const lum_type *type =
        wanted.element_code < own->schema->count ? own->schema->types[wanted.element_code].type : NULL;
    const bool is_sound = leaf && leaf->scalar == LUM_TYPE_BUFFER && wanted.index < leaf->count &&
                          (type ? type->kind == LUM_KIND_BUFFER : wanted.element_code == LUM_NO_BUFFER) &&
                          (uint64_t)wanted.first + wanted.written <= wanted.count;
    if (!is_sound) {
        lum_reader_refuse(own->reader, "it writes a buffer that cannot be");
        return;
    }
    const char *packed = lum_take(own->reader, wanted.written, type ? type->packed_size : 0);
    char *value = own->reader->failed ? NULL : edit(own, holder->type);
    if (value)
        write_buffer(own, value + leaf->offset + wanted.index * sizeof(lum_buffer), type, &wanted, packed);
}

/* A server's name gets no more trust than a save's, and so stays within the roots. */
static void take_asset(const change *own)
{
    const uint32_t flags = LUM_ASSET_CONFINED | (lum_take_byte(own->reader) ? LUM_ASSET_RAW : 0);
    const char *name = lum_take_string(own->reader);
    if (own->acts && name && *name && !lum_asset_load_with(own->world->engine, name, flags).id)
        lum_reader_abandon(own->reader);
}

static void take_prediction(const change *own)
{
    const lum_type *type = own->schema->input;
    const char *inputs = type ? lum_take(own->reader, 2, type->packed_size) : NULL;
    if (!type)
        lum_reader_refuse(own->reader, "it has an input, and the game has none");
    else if (inputs && own->acts)
        lum_prediction_repeat(own->world, own->schema, inputs, inputs + type->packed_size);
}

static void take_clock(const change *own)
{
    const double tick_rate = lum_take_double(own->reader), time_scale = lum_take_double(own->reader);
    if (!lum_tick_rate_is_valid(tick_rate) || !lum_time_scale_is_valid(time_scale))
        lum_reader_refuse(own->reader, "its tick rate or its time scale cannot be");
    else if (own->acts)
        lum_world_set_pace(own->world, tick_rate, time_scale);
}

void lum_replicas_take_change(lum_replicas *replicas, const lum_schema *schema, lum_reader *reader, bool acts)
{
    change own = { replicas, replicas->world, schema, reader, lum_take_u64(reader), .acts = acts };
    own.entity.id = acts && own.original ? lum_replicas_local(replicas, own.original) : 0;
    const uint8_t kind = lum_take_byte(reader);
    const lum_wire_type *wire_type;
    if (kind == LUM_CHANGE_BUFFER)
        take_buffer(&own);
    else if (kind == LUM_CHANGE_ASSET)
        take_asset(&own);
    else if (kind == LUM_CHANGE_PREDICT)
        take_prediction(&own);
    else if (kind == LUM_CHANGE_CLOCK)
        take_clock(&own);
    else if ((wire_type = holder_type(&own, kind % LUM_REMOVAL)))
        (kind & LUM_REMOVAL ? take_removal : take_value)(&own, wire_type);
}
