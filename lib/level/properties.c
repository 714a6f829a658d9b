/* Follows a property's groups and arrays down to single values, each of which then has the path of one field, and
 * converts each to that field's type. */
#include "level/properties.h"

#include "world/field_lookup.h"
#include "world/migration.h"

#include <lumina/level.h>
#include <lumina/scene.h>

#include <float.h>
#include <stdio.h>
#include <strings.h>

enum {
    PATH_SIZE = LUM_MAX_NAME_LENGTH + LUM_MAX_PATH_LENGTH + 64,
};

static const char separators[] = "|, ";

typedef struct assignment {
    lum_property_source *source;
    const lum_type *type;
    char *value;
    char path[PATH_SIZE]; /* the property's name, and then the keys and indices that have been followed */
    size_t type_length;   /* of the component's name, as it is spelt there */
    bool has_set;
} assignment;

static const lum_type *component_of(const lum_world *world, const char *name, size_t *length)
{
    for (*length = strcspn(name, "."); *length <= LUM_MAX_NAME_LENGTH;
         *length += 1 + strcspn(name + *length + 1, ".")) {
        const lum_type *type = lum_type_look_up(world, name, *length, LUM_KIND_COMPONENT);
        if (type || !name[*length])
            return type;
    }
    return NULL;
}

const lum_type *lum_property_component(const lum_world *world, const char *name)
{
    return component_of(world, name, &(size_t){ 0 });
}

static const char *field_of(const assignment *work)
{
    return work->path + work->type_length + (work->path[work->type_length] == '.');
}

static const lum_property_data *text_item(const lum_property_data *group, const char *name)
{
    for (uint32_t i = 0; i < group->item_count; i++)
        if (group->items[i].kind == LUM_PROPERTY_TEXT && strcmp(group->items[i].name, name) == 0)
            return &group->items[i];
    return NULL;
}

/* Blender writes a pointer to an object, an image or a sound as a group of its name and its type. */
static const lum_property_data *name_in_pointer(const lum_property_data *value)
{
    const bool is_pointer = value->kind == LUM_PROPERTY_OBJECT && value->item_count == 2 && text_item(value, "type");
    return is_pointer ? text_item(value, "name") : NULL;
}

static lum_status refuse_kind(const lum_property_data *value, const char *wanted)
{
    if (value->kind == LUM_PROPERTY_TEXT)
        return lum_fail(LUM_ERROR_INVALID, "it takes %s, not \"%.100s\"", wanted, value->text);
    if (value->kind == LUM_PROPERTY_NUMBER)
        return lum_fail(LUM_ERROR_INVALID, "it takes %s, not %.9g", wanted, value->number);
    return lum_fail(LUM_ERROR_INVALID, "it takes %s, not %s", wanted,
                    value->kind == LUM_PROPERTY_BOOL ? "a boolean" : "a group or an array");
}

static lum_status read_flags(const lum_leaf *leaf, const char *text, uint64_t *bits)
{
    for (size_t length; (length = strcspn(text += strspn(text, separators), separators)); text += length) {
        const int place = lum_word_place(text, length, leaf->names);
        if (place < 0)
            return LUM_ERROR_INVALID;
        *bits |= place < 64 ? UINT64_C(1) << place : 0;
    }
    return LUM_OK;
}

static lum_status read_named(const lum_leaf *leaf, const lum_property_data *value, long double *number)
{
    uint64_t whole = 0;
    if (leaf->naming == LUM_FIELD_NAMES_NODES) {
        whole = *value->text ? lum_node_named(value->text).id : 0;
    } else if (leaf->naming == LUM_FIELD_NAMES_ENUM) {
        const int place = lum_word_place(value->text, strlen(value->text), leaf->names);
        if (place < 0)
            return LUM_ERROR_INVALID;
        whole = (uint64_t)place;
    } else if (read_flags(leaf, value->text, &whole) != LUM_OK) {
        return LUM_ERROR_INVALID;
    }
    *number = (long double)whole;
    return LUM_OK;
}

static lum_status read_flag_array(const lum_leaf *leaf, const lum_property_data *array, long double *number)
{
    uint64_t bits = 0;
    for (const lum_property_data *item = array->items; item && item < array->items + array->item_count; item++) {
        if (item->kind != LUM_PROPERTY_TEXT)
            return refuse_kind(item, "the names of flags");
        if (read_flags(leaf, item->text, &bits) != LUM_OK)
            return LUM_ERROR_INVALID;
    }
    *number = (long double)bits;
    return LUM_OK;
}

/* Text may spell a number, which is the only way to give all 64 bits of one. */
static lum_status read_number(const lum_leaf *leaf, const lum_property_data *value, long double *number)
{
    uint64_t whole;
    double real;
    bool is_on;
    const bool is_text = value->kind == LUM_PROPERTY_TEXT, names_node = leaf->naming == LUM_FIELD_NAMES_NODES;
    if (value->kind == LUM_PROPERTY_ARRAY)
        return read_flag_array(leaf, value, number);
    if (!is_text && names_node)
        return refuse_kind(value, "a node's name");
    if (!is_text)
        *number = value->number;
    else if (!names_node && lum_word_whole(value->text, &whole))
        *number = (long double)whole;
    else if (!names_node && lum_word_real(value->text, &real))
        *number = real;
    else if (leaf->naming)
        return read_named(leaf, value, number);
    else if (leaf->scalar == LUM_TYPE_BOOL && lum_word_switch(value->text, &is_on))
        *number = is_on;
    else
        return refuse_kind(value, leaf->scalar == LUM_TYPE_BOOL   ? "true or false"
                                  : leaf->scalar < LUM_TYPE_FLOAT ? "a number, having no LUM_ENUM_NAMES"
                                                                  : "a number");
    return LUM_OK;
}

static lum_status set_number(const lum_leaf *leaf, const lum_property_data *value, char *bytes)
{
    long double number = 0;
    if (read_number(leaf, value, &number) != LUM_OK)
        return LUM_ERROR_INVALID;
    if (leaf->scalar >= LUM_TYPE_FLOAT && number >= -FLT_MAX && number <= FLT_MAX)
        number = leaf->scalar == LUM_TYPE_FLOAT ? (float)(double)number : (double)number;
    if (lum_scalar_store(leaf->scalar, bytes, number))
        return LUM_OK;
    return lum_fail(LUM_ERROR_INVALID, "%s cannot hold %.9Lg", lum_scalar_name(leaf->scalar), number);
}

static lum_status set_text(const lum_leaf *leaf, const lum_property_data *value, char *bytes)
{
    if (value->kind != LUM_PROPERTY_TEXT || leaf->extents.rank > 1)
        return refuse_kind(value, leaf->extents.rank > 1 ? "an array of texts" : "text");
    const size_t length = strlen(value->text), most = LUM_MAX(leaf->count - 1, 1);
    if (length > most)
        return lum_fail(LUM_ERROR_LIMIT, "its text has %zu bytes, and the limit is %zu", length, most);
    memset(bytes, 0, leaf->count);
    memcpy(bytes, value->text, length);
    return LUM_OK;
}

/* Takes #rrggbb, with or without two digits of alpha. */
static bool set_color(const assignment *work, const lum_leaf *leaf, const char *text, char *bytes)
{
    char digits[sizeof "0xrrggbbaa"];
    uint64_t rgba;
    const size_t length = strlen(text);
    if (leaf->scalar != LUM_TYPE_FLOAT || leaf->count < 3 || leaf->count > 4 || *text != '#' ||
        (length != strlen("#rrggbb") && length != strlen("#rrggbbaa")))
        return false;
    if (text[7] && work->source->is_alpha_first)
        snprintf(digits, sizeof digits, "0x%.6s%.2s", text + 3, text + 1);
    else
        snprintf(digits, sizeof digits, "0x%.6s%.2s", text + 1, text[7] ? text + 7 : "ff");
    if (!lum_word_whole(digits, &rgba))
        return false;
    const lum_color color = lum_color_with_alpha(LUM_RGB(rgba >> 8), (float)(rgba & 0xff) / 255);
    memcpy(bytes, &color, lum_leaf_size(leaf));
    return true;
}

/* Empty text is the zero handle, and so is the number 0. */
static lum_status set_handle(const assignment *work, const lum_leaf *leaf, const lum_property_data *value, char *bytes)
{
    lum_property_source *source = work->source;
    const bool is_entity = leaf->scalar == LUM_TYPE_ENTITY;
    if (leaf->scalar == LUM_TYPE_BUFFER)
        return lum_fail(LUM_ERROR_INVALID, "it is a buffer, which only code can make");
    const bool is_numbered = is_entity && value->kind == LUM_PROPERTY_NUMBER && source->find_numbered;
    if (value->kind != LUM_PROPERTY_TEXT && !is_numbered)
        return refuse_kind(value, is_entity ? "an object or its name" : "a path");
    uint64_t id = 0;
    if (is_numbered && value->number != 0 && !(id = source->find_numbered(source, value->number).id))
        return lum_error_status();
    if (*value->text &&
        !(id = is_entity ? source->find_entity(source, value->text).id : source->load_asset(source, value->text).id))
        return lum_error_status();
    memcpy(bytes, &id, sizeof id);
    return LUM_OK;
}

static lum_status set_field(const assignment *work, const lum_leaf *leaf, const lum_property_data *value)
{
    char *bytes = work->value + leaf->offset;
    if (leaf->scalar == LUM_TYPE_CHAR)
        return set_text(leaf, value, bytes);
    if (leaf->count == 1)
        return leaf->scalar >= LUM_TYPE_ENTITY ? set_handle(work, leaf, value, bytes) : set_number(leaf, value, bytes);
    if (set_color(work, leaf, value->text, bytes))
        return LUM_OK;
    if (value->kind == LUM_PROPERTY_TEXT && !*value->text) /* as Tiled writes a colour that is not set */
        return LUM_OK;
    char wanted[sizeof "an array of 4294967295"];
    snprintf(wanted, sizeof wanted, "an array of %u", leaf->count);
    return refuse_kind(value, wanted);
}

/* Tells of the failure, and returns false. */
static bool skip(const assignment *work)
{
    work->source->skip_invalid(work->source, work->path);
    return false;
}

static bool extend_path(assignment *work, const char *separator, const char *key)
{
    const size_t length = strlen(work->path), room = sizeof work->path - length;
    if ((size_t)snprintf(work->path + length, room, "%s%s", separator, key) < room)
        return true;
    lum_fail(LUM_ERROR_LIMIT, "its name is longer than any field's");
    return skip(work);
}

/* A struct with the fields `name` and `type` looks like a pointer. */
static bool is_group(const assignment *work, const lum_property_data *value)
{
    if (!name_in_pointer(value))
        return value->kind == LUM_PROPERTY_OBJECT;
    char field[PATH_SIZE + sizeof ".name"];
    snprintf(field, sizeof field, "%s%sname", field_of(work), *field_of(work) ? "." : "");
    return lum_field_look_up(work->type, field, &(lum_leaf){ 0 });
}

static bool assign(assignment *work, const lum_property_data *value);

/* An array ends at its first failure, so that one which is far too long is told of once. The length of a path bounds
 * the depth. */
static bool assign_items(assignment *work, const lum_property_data *list)
{
    const bool is_array = list->kind == LUM_PROPERTY_ARRAY;
    char *const end = work->path + strlen(work->path);
    bool is_sound = true;
    work->has_set |= !list->item_count;
    for (uint32_t i = 0; i < list->item_count && (is_sound || !is_array); i++, *end = '\0') {
        char index[sizeof "[4294967295]"];
        snprintf(index, sizeof index, "[%u]", i);
        is_sound &= extend_path(work, is_array ? "" : ".", is_array ? index : list->items[i].name) &&
                    assign(work, &list->items[i]);
    }
    return is_sound;
}

/* A value that is given to a whole struct is for its first field. Returns false if something has been skipped. */
static bool assign(assignment *work, const lum_property_data *value)
{
    const bool is_array = value->kind == LUM_PROPERTY_ARRAY;
    if (value->kind == LUM_PROPERTY_NULL)
        return true;
    if (is_group(work, value) ||
        (is_array && value->item_count && value->items->kind == LUM_PROPERTY_OBJECT && !name_in_pointer(value->items)))
        return assign_items(work, value);
    const lum_leaf *first = lum_field_first_within(work->type, field_of(work));
    if (first && !extend_path(work, work->path[work->type_length] ? "" : ".", first->path + strlen(field_of(work))))
        return false;
    lum_leaf leaf;
    if (!lum_field_look_up(work->type, field_of(work), &leaf)) {
        lum_field_refuse(work->type, field_of(work));
        return skip(work);
    }
    if (is_array && (leaf.naming != LUM_FIELD_NAMES_FLAGS || leaf.count > 1))
        return assign_items(work, value);
    if (set_field(work, &leaf, name_in_pointer(value) ? name_in_pointer(value) : value) != LUM_OK)
        return skip(work);
    return work->has_set = true;
}

/* Whether a value that is given to a whole component only says if the entity has it. Before version 3.5 Blender had no
 * booleans, so 0 and 1 count as such, unless the first field takes a number. */
static bool is_switch(const assignment *work, const lum_property_data *value, bool *is_on)
{
    const lum_leaf *first = lum_field_first_within(work->type, "");
    const bool takes_number = first && first->count == 1 && !first->naming &&
                              (first->scalar == LUM_TYPE_ENTITY ? work->source->find_numbered != NULL
                                                                : lum_scalars_convert(LUM_TYPE_DOUBLE, first->scalar));
    *is_on = value->kind == LUM_PROPERTY_TEXT || value->number != 0;
    if (value->kind == LUM_PROPERTY_TEXT) {
        const bool is_boolean = strcasecmp(value->text, "true") == 0 || strcasecmp(value->text, "false") == 0;
        return !*value->text ||
               ((!first || (is_boolean && first->scalar != LUM_TYPE_CHAR)) && lum_word_switch(value->text, is_on));
    }
    if (value->kind == LUM_PROPERTY_NUMBER)
        return !first || (!takes_number && (value->number == 0 || value->number == 1));
    return value->kind == LUM_PROPERTY_BOOL;
}

/* A property that sets nothing adds no component, since it may be an add-on's that only has the same name. */
lum_status lum_property_apply(const lum_world *world, const lum_property_data *property, lum_property_source *source,
                              lum_draft *draft)
{
    assignment work = { .source = source };
    if (!(work.type = component_of(world, property->name, &work.type_length))) {
        source->skip_unknown(source, property->name);
        return LUM_OK;
    }
    if (!extend_path(&work, "", property->name))
        return LUM_OK;
    if (work.type->setter && work.type->id != LUM_SCENE.id) {
        lum_fail(LUM_ERROR_INVALID, "%s is read only", work.type->name);
        skip(&work);
        return LUM_OK;
    }
    lum_draft_entry *entry = lum_draft_open(draft, work.type);
    if (!entry)
        return lum_error_status();
    work.value = lum_draft_value(draft, entry);
    bool is_on;
    if (!*field_of(&work) && is_switch(&work, property, &is_on))
        *(is_on ? &work.has_set : &entry->is_excluded) = true;
    else
        assign(&work, property);
    entry->is_added |= work.has_set;
    return LUM_OK;
}
