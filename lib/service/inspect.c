/* The console commands that show entities, and show or change settings. */
#include "base/value_parser.h"
#include "console/console.h"
#include "service/commands.h"
#include "world/print.h"
#include "world/raw_access.h"

#include <inttypes.h>

enum {
    MOST_LISTED = 100
};

static void add_setting(lum_console_call *call, const lum_setting *setting)
{
    lum_reply_leaf(&lum_request_of(call)->reply, setting->name, setting->leaf,
                   lum_setting_value(setting, call->engine->world));
}

lum_status lum_command_get(lum_console_call *call)
{
    const lum_registry *registry = &lum_console_of(call->engine)->registry;
    for (size_t i = 0; !call->count && i < LUM_ITEM_COUNT(&registry->settings, lum_setting); i++)
        add_setting(call, &LUM_ITEMS(&registry->settings, lum_setting)[i]);
    if (!call->count)
        return LUM_OK;
    const lum_setting *setting = lum_registry_setting(registry, call->words[0]);
    if (!setting)
        return lum_error_status();
    lum_request_of(call)->reply.is_bare = true;
    add_setting(call, setting);
    return LUM_OK;
}

static lum_status set(lum_console_call *call, bool for_real)
{
    char buffer[LUM_MAX_LINE_SIZE];
    lum_text value = LUM_TEXT_IN(buffer);
    for (size_t i = 1; i < call->count; i++) {
        lum_text_add(&value, " ", i > 1);
        lum_text_add_string(&value, call->words[i]);
    }
    const lum_setting *setting = lum_registry_setting(&lum_console_of(call->engine)->registry, call->words[0]);
    if (!setting || lum_setting_read(setting, lum_text_string(&value),
                                     for_real ? lum_setting_bytes(setting, call->engine->world) : NULL) != LUM_OK)
        return lum_error_status();
    if (for_real)
        add_setting(call, setting);
    return LUM_OK;
}

lum_status lum_command_check_set(lum_console_call *call)
{
    return set(call, false);
}

lum_status lum_command_set(lum_console_call *call)
{
    return set(call, true);
}

static void list_entities(lum_reply *reply, const lum_world *world)
{
    lum_reply_number(reply, "count", "%zu", lum_world_entity_count(world));
    lum_reply_open_list(reply, "entities");
    for (size_t i = 0; i < LUM_MIN(lum_world_entity_count(world), MOST_LISTED); i++) {
        char label[256];
        lum_world_describe_entity(world, lum_world_entity_at(world, i), label, sizeof label);
        lum_reply_text(reply, NULL, label);
    }
}

static void add_component(lum_reply *reply, const lum_type *type, const char *value)
{
    lum_reply_open_object(reply, type->name);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->leaves, lum_leaf); i++) {
        const lum_leaf *leaf = &LUM_ITEMS(&type->leaves, lum_leaf)[i];
        lum_reply_leaf(reply, leaf->path, leaf, value + leaf->offset);
    }
    lum_reply_close(reply);
}

lum_status lum_command_entity(lum_console_call *call)
{
    lum_reply *reply = &lum_request_of(call)->reply;
    const lum_world *world = call->engine->world;
    if (!call->count) {
        list_entities(reply, world);
        return LUM_OK;
    }
    lum_entity entity;
    if (!lum_word_whole(call->words[0], &entity.id) || !lum_world_table_of(world, entity))
        entity = lum_entity_find(call->engine->world, call->words[0]);
    const lum_table *table = lum_world_table_of(world, entity);
    if (!table)
        return lum_fail(LUM_ERROR_NOT_FOUND, "there is no entity \"%s\"", call->words[0]);
    char handle[32];
    snprintf(handle, sizeof handle, "%#" PRIx64, entity.id);
    lum_reply_text(reply, "entity", handle);
    for (size_t i = 1; i < table->column_count; i++)
        add_component(reply, table->columns[i].type, lum_world_value(world, entity, table->columns[i].type->id));
    return LUM_OK;
}
