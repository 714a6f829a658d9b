/* Shows any component from its description alone. It only reads, so looking at a run does not change it. */
#include "ui/overlay.h"

#include "world/print.h"
#include "world/raw_access.h"

#include <lumina/asset.h>

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_ELEMENTS = 16 /* that are shown of an array */
};

static void describe_scalar(lum_text *text, const lum_world *world, lum_field_type scalar, const char *bytes)
{
    lum_asset asset = { 0 };
    if (scalar == LUM_TYPE_ASSET)
        memcpy(&asset, bytes, sizeof asset);
    const char *name = asset.id ? lum_asset_name(world->engine, asset) : NULL;
    lum_text_add_string(text, " ");
    if (name)
        lum_text_add_terminal(text, name, strlen(name));
    else
        lum_describe_scalar(text, scalar, bytes, false);
}

void lum_describe_leaf(lum_text *text, const lum_world *world, const lum_leaf *leaf, const char *value)
{
    const char *first = value + leaf->offset;
    lum_text_add_string(text, leaf->path);
    lum_text_add_string(text, leaf->scalar == LUM_TYPE_CHAR ? ": " : ":");
    if (leaf->scalar == LUM_TYPE_CHAR) {
        lum_text_add_terminal(text, first, strnlen(first, leaf->count));
        return;
    }
    for (uint32_t i = 0; i < LUM_MIN(leaf->count, MOST_ELEMENTS); i++)
        describe_scalar(text, world, leaf->scalar, first + i * lum_scalar_size(leaf->scalar));
    lum_text_add_string(text, leaf->count > MOST_ELEMENTS ? " ..." : "");
}

static void label_row(void *world, size_t index, char *label, size_t size)
{
    lum_world_describe_entity(world, lum_world_entity_at(world, index), label, size);
}

/* Returns the leaf that has been clicked, or NULL. */
static const lum_leaf *show_value(const lum_toolkit_driver *toolkit, const lum_world *world, const lum_type *type,
                                  const char *value)
{
    const lum_leaf *clicked = NULL;
    const bool unfolded = toolkit->heading(type->name);
    for (size_t i = 0; unfolded && i < LUM_ITEM_COUNT(&type->leaves, lum_leaf); i++) {
        const lum_leaf *leaf = &LUM_ITEMS(&type->leaves, lum_leaf)[i];
        char line[512];
        lum_text text = LUM_TEXT_IN(line);
        lum_describe_leaf(&text, world, leaf, value);
        if (toolkit->link(type->id * LUM_MAX_LEAVES + (int)i, line, text.length))
            clicked = leaf;
    }
    return clicked;
}

bool lum_inspect(const lum_toolkit_driver *toolkit, const lum_world *world, lum_entity *chosen,
                 char field[LUM_MAX_FIELD_PATH])
{
    const size_t row = toolkit->list(lum_world_entity_count(world), label_row, (void *)world);
    if (row != SIZE_MAX)
        *chosen = lum_world_entity_at(world, row);

    /* The choice outlasts a time when its entity does not exist, since the timeline may return to another. */
    const lum_entity shown = lum_world_table_of(world, *chosen) ? *chosen : lum_world_entity_at(world, 0);
    const lum_table *table = lum_world_table_of(world, shown);
    char label[256];
    bool is_clicked = false;
    *chosen = chosen->id ? *chosen : shown;
    lum_world_describe_entity(world, shown, label, sizeof label);
    toolkit->text(label, table ? strlen(label) : 0);
    for (size_t i = 1; table && i < table->column_count; i++) {
        const lum_type *type = table->columns[i].type;
        const lum_leaf *leaf = show_value(toolkit, world, type, lum_world_value(world, shown, type->id));
        if (leaf)
            is_clicked = snprintf(field, LUM_MAX_FIELD_PATH, "%#" PRIx64 ".%s.%s", shown.id, type->name, leaf->path);
    }
    for (size_t id = LUM_FIRST_USER_TYPE; id < world->type_end; id++) {
        const lum_type *type = lum_world_type_at(world, id);
        const lum_leaf *leaf = type && type->kind == LUM_KIND_SINGLETON
                                   ? show_value(toolkit, world, type, lum_world_singleton(world, id))
                                   : NULL;
        if (leaf)
            is_clicked = snprintf(field, LUM_MAX_FIELD_PATH, "%s.%s", type->name, leaf->path);
    }
    return is_clicked;
}
