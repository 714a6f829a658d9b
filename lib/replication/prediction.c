/* Gives the predicted systems a past input, and keeps what they do then from leaving the simulation. */
#include "replication/prediction.h"

#include "replication/players.h"
#include "world/pack.h"
#include "world/prediction.h"
#include "world/raw_access.h"

lum_status lum_prediction_check_systems(const lum_world *world, const lum_schema *schema)
{
    LUM_FOR_EACH_SYSTEM(system, &world->schedule) {
        const lum_type *type = schema->has_players && system->is_predicted && !system->is_the_hosts
                                   ? lum_system_unreplicated_write(world, system, schema->is_replicated)
                                   : NULL;
        if (type && type->kind != LUM_KIND_COMPONENT)
            return lum_fail(LUM_ERROR_INVALID,
                            "system \"%s\" is predicted, but writes %s, which is %s, and only components can be "
                            "predicted; write it in another system",
                            system->name, type->name, lum_kind_name(type->kind));
        if (type)
            return lum_fail(LUM_ERROR_INVALID,
                            "system \"%s\" is predicted, but writes %s, which is not a replicated component, so the "
                            "server could not correct it; replicate it, or write it in another system",
                            system->name, type->name);
    }
    return LUM_OK;
}

static void give_input(uint8_t input[LUM_MAX_INPUT_SIZE], const lum_type *type, const char *packed)
{
    alignas(max_align_t) char value[LUM_MAX_INPUT_SIZE];
    lum_value_unpack(type, packed, value, &lum_same_entities);
    lum_type_copy_state(type, input, value, 1);
}

void lum_prediction_repeat(lum_world *world, const lum_schema *schema, const char *input, const char *previous)
{
    const uint32_t number = lum_players_number_of(world, LUM_SERVER);
    lum_player *player = lum_players_edit(world, number);
    if (!player)
        return;
    const lum_player present = *player;
    give_input(player->input, schema->input, input);
    give_input(player->previous, schema->input, previous);
    const lum_effect_mode mode = atomic_exchange(&world->engine->effects.mode, LUM_EFFECTS_DROP);
    lum_world_repeat_predicted(world);
    atomic_store(&world->engine->effects.mode, mode);
    *lum_players_edit(world, number) = present;
}

void lum_prediction_note_poses(const lum_world *world, lum_vector *poses)
{
    poses->length = 0;
    for (size_t i = 0; i < lum_world_table_count(world); i++) {
        lum_table *table = lum_world_table_in_order(world, i);
        const lum_transform *transforms = lum_table_values(table, LUM_TRANSFORM);
        const lum_family *families = lum_table_values(table, LUM_FAMILY);
        for (size_t row = 0; transforms && table->column_of[LUM_PREDICTED.id] && row < table->count; row++)
            if (!families || !families[row].parent.id)
                lum_vector_append(poses,
                                  &(lum_corrected_pose){ lum_table_entities(table)[row], .before = transforms[row] },
                                  sizeof(lum_corrected_pose), "the smoothing of corrections");
    }
}

void lum_prediction_keep_corrected(const lum_world *world, lum_vector *poses)
{
    lum_corrected_pose *all = LUM_ITEMS(poses, lum_corrected_pose);
    size_t kept = 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(poses, lum_corrected_pose); i++) {
        const void *now = lum_world_value(world, all[i].entity, LUM_TRANSFORM.id);
        if (!now || memcmp(now, (const void *)&all[i].before, offsetof(lum_transform, scale)) == 0)
            continue;
        all[kept] = all[i];
        memcpy(&all[kept++].after, now, sizeof(lum_transform));
    }
    poses->length = kept * sizeof *all;
}
