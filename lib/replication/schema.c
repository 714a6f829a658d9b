/* Checks and keeps what a module declares for replication, and quantizes values. */
#include "replication/schema.h"

#include "base/memory.h"
#include "replication/players.h"
#include "world/pack.h"
#include "world/saved_schema.h"

#include <lumina/animation.h>
#include <lumina/body.h>
#include <lumina/tile_map.h>

#include <stdlib.h>

enum {
    DEFAULT_BUDGET = 1000000,
    LEAST_BUDGET = 1000,
    DEFAULT_UPDATE_RATE = 60,
};

/* The least integer of either width stands for what is not a number. */
static const double most_steps_of_float = INT32_MAX, most_steps_of_double = 0x1p62;

static lum_field_interpolation default_interpolation(const lum_type *type, const lum_leaf *leaf)
{
    if (type->id != LUM_TRANSFORM.id)
        return LUM_INTERPOLATE_NEVER;
    return leaf->offset == offsetof(lum_transform, rotation) ? LUM_INTERPOLATE_ROTATION : LUM_INTERPOLATE_LINEAR;
}

static lum_status describe(lum_wire_type *own, const lum_type *type)
{
    const size_t count = type->id == LUM_FAMILY.id ? 1 : lum_type_leaf_count(type);
    *own = (lum_wire_type){ type, lum_allocate(count + 1, sizeof *own->fields, "replication"), .field_count = 0 };
    for (; own->fields && own->field_count < count; own->field_count++) {
        const lum_leaf *leaf = lum_type_leaf(type, own->field_count);
        const uint32_t word_count = leaf->scalar == LUM_TYPE_BUFFER ? 0 : (lum_leaf_size(leaf) + 3) / 4;
        own->fields[own->field_count] =
            (lum_wire_field){ leaf, own->word_count, word_count, .interpolation = default_interpolation(type, leaf) };
        own->word_count += word_count;
        own->has_references |= leaf->scalar == LUM_TYPE_ENTITY;
        own->has_assets |= leaf->scalar == LUM_TYPE_ASSET;
        own->has_buffers |= leaf->scalar == LUM_TYPE_BUFFER;
    }
    return own->fields ? LUM_OK : lum_error_status();
}

static void number_channels(lum_schema *schema)
{
    schema->channel_count = 0;
    for (lum_wire_type *own = schema->types; own < schema->types + schema->count; own++) {
        const uint32_t first = schema->channel_count;
        for (lum_wire_field *field = own->fields; field < own->fields + own->field_count; field++) {
            field->first_channel = schema->channel_count;
            schema->channel_count += lum_wire_field_is_interpolated(field) ? field->leaf->count : 0;
        }
        own->is_interpolated = schema->channel_count > first;
    }
}

static lum_status add_built_in(lum_schema *schema, const lum_world *world, size_t code, lum_component type)
{
    schema->is_replicated[type.id] |= code != LUM_CODE_FAMILY && code != LUM_CODE_PREDICTED;
    return schema->types[code].fields ? LUM_OK : describe(&schema->types[code], lum_world_type(world, type));
}

static lum_status add_built_in_types(lum_schema *schema, const lum_world *world)
{
    if (add_built_in(schema, world, LUM_CODE_FAMILY, LUM_FAMILY) ||
        add_built_in(schema, world, LUM_CODE_OWNER, LUM_OWNER))
        return lum_error_status();
    return add_built_in(schema, world, LUM_CODE_PREDICTED, LUM_PREDICTED);
}

static int by_name(const void *a, const void *b)
{
    return lum_types_by_name(&((const lum_wire_type *)a)->type, &((const lum_wire_type *)b)->type);
}

static lum_status add(lum_schema *schema, const lum_type *type)
{
    if (schema->is_replicated[type->id])
        return LUM_OK;
    if (schema->count == LUM_MAX_REPLICATED_TYPES)
        return lum_fail(LUM_ERROR_LIMIT, "cannot replicate %s: the limit is %d types", type->name,
                        LUM_MAX_REPLICATED_TYPES);
    if (describe(&schema->types[schema->count], type) != LUM_OK)
        return lum_error_status();
    schema->is_replicated[type->id] = true;
    qsort(schema->types, ++schema->count, sizeof *schema->types, by_name);
    for (size_t code = 0; code < schema->count; code++)
        if (schema->types[code].type->id == LUM_NAME.id)
            schema->name_code = code;
    number_channels(schema);
    return LUM_OK;
}

lum_status lum_schema_add_type(lum_schema *schema, const lum_world *world, lum_component component)
{
    const lum_type *type = lum_world_type(world, component);
    if (!type || type->kind == LUM_KIND_EVENT)
        return lum_fail(LUM_ERROR_INVALID,
                        "only a component, a singleton or a type of buffer can be replicated; an event is a message");
    if ((type->setter && type->id != LUM_NAME.id && type->id != LUM_FAMILY.id) || type->id == LUM_REPLICA.id)
        return lum_fail(LUM_ERROR_INVALID, "%s is the library's to write, and cannot be replicated", type->name);
    if (type->id == LUM_INTEREST.id)
        return lum_fail(LUM_ERROR_INVALID, "%s stays on the server, and cannot be replicated", type->name);
    if (add_built_in_types(schema, world) != LUM_OK)
        return lum_error_status();
    const bool is_playback = type->id == LUM_ANIMATOR.id || type->id == LUM_BLENDS.id || type->id == LUM_LAYERS.id;
    if (is_playback && (add_built_in(schema, world, LUM_CODE_BLENDS, LUM_BLENDS) ||
                        add_built_in(schema, world, LUM_CODE_LAYERS, LUM_LAYERS)))
        return lum_error_status();
    if (type->id == LUM_TILE_MAP.id && (add(schema, lum_world_type(world, LUM_TILES)) != LUM_OK ||
                                        add(schema, lum_world_type(world, LUM_TILE_TYPES)) != LUM_OK))
        return lum_error_status();
    schema->has_hierarchy |= type->id == LUM_FAMILY.id || type->id == LUM_TRANSFORM.id;
    return type->id == LUM_FAMILY.id ? LUM_OK : add(schema, type);
}

static lum_wire_field *find_field(const lum_schema *schema, const lum_type *type, const lum_leaf *leaf)
{
    for (const lum_wire_type *own = schema->types; own < schema->types + schema->count; own++)
        if (own->type == type)
            return &own->fields[leaf - lum_type_leaf(type, 0)];
    return NULL;
}

static lum_status check_field(const lum_type *type, const lum_leaf *leaf, const lum_replicated_field_desc *desc)
{
    const char *flaw = NULL;
    if (!leaf)
        flaw = "there is no such field";
    else if (type->kind == LUM_KIND_BUFFER)
        flaw = "the elements of a buffer are always sent exactly";
    else if (leaf->scalar != LUM_TYPE_FLOAT && leaf->scalar != LUM_TYPE_DOUBLE)
        flaw = "it does not hold floats or doubles";
    else if (desc->precision != 0 && !(desc->precision >= 1e-12 && desc->precision <= 1e12))
        flaw = "its .precision is neither 0 nor from 1e-12 to 1e12";
    else if (!(desc->teleport_distance >= 0))
        flaw = "its .teleport_distance is negative";
    else if ((unsigned)desc->interpolation > LUM_INTERPOLATE_ROTATION)
        flaw = "its .interpolation is not a lum_field_interpolation";
    else if (desc->interpolation == LUM_INTERPOLATE_ROTATION && leaf->count % 4)
        flaw = "it is to be interpolated as a rotation, but is no lum_quat";
    return flaw ? lum_fail(LUM_ERROR_INVALID, "cannot replicate %s.%s: %s", type->name, desc->field, flaw) : LUM_OK;
}

lum_status lum_schema_add_field(lum_schema *schema, const lum_world *world, const lum_replicated_field_desc *desc)
{
    if (!desc->field)
        return lum_fail(LUM_ERROR_INVALID, "lum_net_replicate_field needs the name of a .field");
    if (lum_schema_add_type(schema, world, desc->type) != LUM_OK)
        return lum_error_status();
    const lum_type *type = lum_world_type(world, desc->type);
    const lum_leaf *leaf = lum_type_find_leaf(type, desc->field, 0);
    if (check_field(type, leaf, desc) != LUM_OK)
        return lum_error_status();
    lum_wire_field *field = find_field(schema, type, leaf);
    if (!field)
        return lum_fail(LUM_ERROR_INVALID, "the fields of %s are always sent exactly", type->name);
    field->precision = desc->precision;
    field->inverse_precision = desc->precision > 0 ? 1 / desc->precision : 0;
    field->interpolation = desc->interpolation ? desc->interpolation : default_interpolation(type, leaf);
    field->teleport_distance = desc->teleport_distance;
    number_channels(schema);
    return LUM_OK;
}

lum_status lum_schema_add_players(lum_schema *schema, const lum_world *world, const lum_replication_desc *desc)
{
    if (schema->has_players)
        return lum_fail(LUM_ERROR_INVALID, "lum_replication_declare has been called already");
    if ((desc->input.id || desc->sample) && lum_players_check_input(lum_world_type(world, desc->input)) != LUM_OK)
        return lum_error_status();
    if (desc->update_rate != 0 && !(desc->update_rate >= 1 && desc->update_rate <= 240))
        return lum_fail(LUM_ERROR_LIMIT, "the .update_rate is %g; the limits are 1 and 240", desc->update_rate);
    if (desc->budget && desc->budget < LEAST_BUDGET)
        return lum_fail(LUM_ERROR_LIMIT, "the .budget is %u bytes a second; the least is %d", desc->budget,
                        LEAST_BUDGET);
    if (desc->interest_radius != 0 && !(desc->interest_radius >= 1e-3f && desc->interest_radius <= 1e9f))
        return lum_fail(LUM_ERROR_LIMIT, "the .interest_radius is %g; the limits are 0.001 and 1e9",
                        desc->interest_radius);
    schema->has_players = true;
    schema->input = lum_world_type(world, desc->input);
    schema->settings = *desc;
    return add_built_in_types(schema, world);
}

void lum_schema_free(lum_schema *schema)
{
    for (size_t code = 0; code < LUM_CODE_COUNT; code++)
        free(schema->types[code].fields);
}

void lum_schema_put(lum_writer *writer, const lum_schema *schema)
{
    for (const lum_wire_type *own = schema->types; own < schema->types + schema->count; own++) {
        lum_put_layout(writer, own->type);
        LUM_FOR_EACH_WIRE_FIELD(field, own) {
            lum_put_double(writer, field->precision);
            lum_put_u32(writer, field->interpolation);
        }
    }
    lum_put_u32(writer, schema->has_players);
    if (schema->input)
        lum_put_layout(writer, schema->input);
}

uint32_t lum_schema_update_period(const lum_schema *schema, double tick_rate)
{
    const double rate = schema->settings.update_rate > 0 ? schema->settings.update_rate : DEFAULT_UPDATE_RATE;
    return (uint32_t)LUM_MAX(ceil(tick_rate / rate - 1e-3), 1);
}

double lum_schema_budget(const lum_schema *schema)
{
    return schema->settings.budget ? schema->settings.budget : DEFAULT_BUDGET;
}

static LUM_INLINE int64_t quantize(double steps, double most)
{
    if (LUM_UNLIKELY(!(fabs(steps) < most)))
        return isnan(steps) ? -(int64_t)most - 1 : (int64_t)copysign(most, steps);
    return (int64_t)(steps + copysign(0.5, steps));
}

static void quantize_field(const lum_wire_field *field, const char *numbers, uint32_t *words)
{
    for (size_t i = 0; field->leaf->scalar == LUM_TYPE_FLOAT && i < field->leaf->count; i++) {
        float number;
        memcpy(&number, numbers + i * sizeof number, sizeof number);
        words[i] = (uint32_t)quantize(number * field->inverse_precision, most_steps_of_float);
    }
    for (size_t i = 0; field->leaf->scalar == LUM_TYPE_DOUBLE && i < field->leaf->count; i++) {
        double number;
        memcpy(&number, numbers + i * sizeof number, sizeof number);
        memcpy(words + 2 * i, &(int64_t){ quantize(number * field->inverse_precision, most_steps_of_double) },
               sizeof(int64_t));
    }
}

void lum_wire_type_pack(const lum_wire_type *wire_type, const char *value, bool is_exact, uint32_t *words)
{
    LUM_FOR_EACH_WIRE_FIELD(field, wire_type) {
        const char *from = value + field->leaf->offset;
        uint32_t *to = words + field->word;
        if (field->precision > 0 && !is_exact) {
            quantize_field(field, from, to);
        } else if (field->leaf->scalar == LUM_TYPE_FLOAT) {
            lum_copy_value((char *)to, from, field->word_count * sizeof *to);
        } else if (field->word_count) {
            to[field->word_count - 1] = 0;
            lum_leaf_convey(field->leaf, from, (char *)to, &lum_same_entities);
        }
    }
}

double lum_wire_field_number(const lum_wire_field *field, const uint32_t *words, bool is_exact, size_t index)
{
    const bool is_float = field->leaf->scalar == LUM_TYPE_FLOAT;
    union {
        float real;
        double long_real;
        int32_t steps;
        int64_t long_steps;
    } held;
    if (is_float)
        memcpy(&held, words + index, sizeof held.real);
    else
        memcpy(&held, words + 2 * index, sizeof held.long_real);
    if (is_exact || field->precision == 0)
        return is_float ? held.real : held.long_real;
    const int64_t steps = is_float ? held.steps : held.long_steps;
    return steps < -(int64_t)(is_float ? most_steps_of_float : most_steps_of_double) ? NAN
                                                                                     : (double)steps * field->precision;
}
