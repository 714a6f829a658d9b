/* Reads custom properties.
 *
 * JSON gives no types for the members of a class. So a colour and a path stay text, and a reference to an object a
 * number, in both syntaxes, and the field that takes one decides what it means. */
#include "drivers/tiled/reader.h"

#include <string.h>

typedef enum property_type {
    STRING,
    PATH,
    COLOR,
    BOOL,
    INT,
    FLOAT,
    OBJECT,
    CLASS,
    LIST
} property_type;

/* Each of these returns how many values it has read. */
static uint64_t read_typed(lum_tiled_input *in, const json_t *json, lum_property_data *property);
static uint64_t read_untyped(lum_tiled_input *in, const json_t *json, lum_property_data *property);

static lum_property_data *add_items(lum_tiled_input *in, lum_property_data *property, lum_property_kind kind,
                                    size_t count)
{
    lum_property_data *items = count ? lum_tiled_keep(in, count, sizeof *items) : NULL;
    property->kind = kind;
    property->items = items;
    property->item_count = items ? (uint32_t)count : 0;
    return items;
}

/* The items of a list in a class have their types again. */
static uint64_t read_items(lum_tiled_input *in, const json_t *list, lum_property_kind kind, lum_property_data *property)
{
    lum_property_data *items = add_items(in, property, kind, json_array_size(list));
    uint64_t count = 1;
    for (uint32_t i = 0; i < property->item_count; i++) {
        const json_t *item = json_array_get(list, i);
        items[i].name = kind == LUM_PROPERTY_OBJECT ? lum_tiled_keep_text(in, lum_tiled_text(in, item, "name")) : "";
        count += (json_is_object(item) ? read_typed : read_untyped)(in, item, &items[i]);
    }
    return count;
}

static uint64_t read_members(lum_tiled_input *in, json_t *object, lum_property_data *property)
{
    lum_property_data *items = add_items(in, property, LUM_PROPERTY_OBJECT, json_object_size(object) - 1);
    void *member = json_object_iter(object); /* its line comes last */
    uint64_t count = 1;
    for (uint32_t i = 0; i < property->item_count; i++, member = json_object_iter_next(object, member)) {
        items[i].name = lum_tiled_keep_text(in, json_object_iter_key(member));
        count += read_untyped(in, json_object_iter_value(member), &items[i]);
    }
    return count;
}

static uint64_t read_untyped(lum_tiled_input *in, const json_t *json, lum_property_data *property)
{
    property->text = lum_tiled_keep_text(in, json_is_string(json) ? json_string_value(json) : "");
    if (json_is_object(json))
        return read_members(in, (json_t *)json, property);
    if (json_is_array(json))
        return read_items(in, json, LUM_PROPERTY_ARRAY, property);
    property->number = json_is_true(json) ? 1 : json_number_value(json);
    property->kind = json_is_string(json)    ? LUM_PROPERTY_TEXT
                     : json_is_number(json)  ? LUM_PROPERTY_NUMBER
                     : json_is_boolean(json) ? LUM_PROPERTY_BOOL
                                             : LUM_PROPERTY_NULL;
    return 1 + strlen(property->text) / sizeof *property;
}

static uint64_t read_typed(lum_tiled_input *in, const json_t *json, lum_property_data *property)
{
    const json_t *value = lum_tiled_get(json, "value");
    const property_type type =
        (property_type)lum_tiled_choice(in, json, "type", "string|file|color|bool|int|float|object|class|list");
    property->text = "";
    if (type == LIST)
        return read_items(in, lum_tiled_list(in, json_is_string(value) ? NULL : json, "value"), LUM_PROPERTY_ARRAY,
                          property);
    if (type == CLASS && !json_is_object(value))
        return read_items(in, lum_tiled_list(in, json, "properties"), LUM_PROPERTY_OBJECT, property);
    if (type == BOOL || (type >= INT && type <= OBJECT)) {
        property->kind = type == BOOL ? LUM_PROPERTY_BOOL : LUM_PROPERTY_NUMBER;
        property->number =
            type == BOOL ? lum_tiled_flag(in, json, "value", false) : lum_tiled_any_number(in, json, "value");
        return 1;
    }
    property->kind = LUM_PROPERTY_TEXT;
    return value ? read_untyped(in, value, property) : 1;
}

lum_tiled_properties lum_tiled_read_properties(lum_tiled *tiled, const json_t *object)
{
    lum_tiled_input *in = &tiled->in;
    const json_t *list = lum_tiled_list(in, object, "properties");
    lum_map_property *items = json_array_size(list) ? lum_tiled_keep(in, json_array_size(list), sizeof *items) : NULL;
    lum_tiled_properties properties = { .items = items };
    while (items && properties.count < json_array_size(list) && lum_tiled_proceeds(in)) {
        const json_t *json = json_array_get(list, properties.count);
        lum_map_property *property = &items[properties.count++];
        property->file = in->file;
        property->value.name = lum_tiled_keep_text(in, lum_tiled_text(in, json, "name"));
        properties.value_count += read_typed(in, json, &property->value) + strlen(property->value.name) / sizeof *items;
    }
    return properties;
}

lum_tiled_properties lum_tiled_override(lum_tiled *tiled, lum_tiled_properties inherited, lum_tiled_properties own)
{
    if (!inherited.count || !own.count)
        return own.count ? own : inherited;
    lum_map_property *items = lum_tiled_keep(&tiled->in, (size_t)inherited.count + own.count, sizeof *items);
    lum_tiled_properties all = { items, .value_count = inherited.value_count + own.value_count };
    json_t *names = json_object();
    for (uint32_t i = 0; i < own.count; i++)
        lum_tiled_put(&tiled->in, names, own.items[i].value.name, json_true());
    for (uint32_t i = 0; items && i < inherited.count; i++)
        if (!json_object_get(names, inherited.items[i].value.name))
            items[all.count++] = inherited.items[i];
    for (uint32_t i = 0; items && i < own.count; i++)
        items[all.count++] = own.items[i];
    json_decref(names);
    return all;
}

/* Only version 1.9 calls it "class". */
const char *lum_tiled_read_class(lum_tiled *tiled, const json_t *object)
{
    const char *type = lum_tiled_text(&tiled->in, object, "type");
    return lum_tiled_keep_text(&tiled->in, *type ? type : lum_tiled_text(&tiled->in, object, "class"));
}
