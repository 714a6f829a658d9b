/* Shows any component from its description alone. It only reads, so looking at a run does not change it. */
#include "ui/overlay.h"

#include "world/print.h"
#include "world/raw_access.h"

#include <lumina/asset.h>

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

static void show_value(const lum_toolkit_driver *toolkit, const lum_world *world, const lum_type *type,
                       const char *value)
{
    const bool unfolded = toolkit->heading(type->name);
    for (size_t i = 0; unfolded && i < LUM_ITEM_COUNT(&type->leaves, lum_leaf); i++) {
        const lum_leaf *leaf = &LUM_ITEMS(&type->leaves, lum_leaf)[i];
        char line[512];
        lum_text text = LUM_TEXT_IN(line);
        lum_describe_leaf(&text, world, leaf, value);
        toolkit->text(line, text.length);
    }
}

void lum_inspect(const lum_toolkit_driver *toolkit, const lum_world *world, lum_entity *chosen)
{
    const size_t clicked = toolkit->list(lum_world_entity_count(world), label_row, (void *)world);
    if (clicked != SIZE_MAX || !lum_world_table_of(world, *chosen))
        *chosen = lum_world_entity_at(world, clicked != SIZE_MAX ? clicked : 0);

    const lum_table *table = lum_world_table_of(world, *chosen);
    char label[256];
    lum_world_describe_entity(world, *chosen, label, sizeof label);
    toolkit->text(label, table ? strlen(label) : 0);
    for (size_t i = 1; table && i < table->column_count; i++)
        show_value(toolkit, world, table->columns[i].type, lum_world_value(world, *chosen, table->columns[i].type->id));
    for (size_t id = LUM_FIRST_USER_TYPE; id < world->type_end; id++) {
        const lum_type *type = lum_world_type_at(world, id);
        if (type && type->kind == LUM_KIND_SINGLETON)
            show_value(toolkit, world, type, lum_world_singleton(world, id));
    }
}
