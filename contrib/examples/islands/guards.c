/* Guards pace their beat, and chase the hero while they see it. A touch hurts the hero, unless it is from above. */
#include "islands.h"

typedef struct guard {
    lum_vec3 from, to; /* its beat */
    lum_vec3 post;
    float reach;     /* from its post, past which it will not go */
    float suspicion; /* seconds for which it goes on chasing what it has lost sight of */
} guard;

static lum_component GUARD;
static const float pacing_speed = 1.3f, chasing_speed = 3.4f;

void spawn_guard(lum_engine *engine, lum_vec3 from, lum_vec3 to, lum_vec3 post, float reach)
{
    const lum_transform transform = lum_transform_at(lum_vec3_add_scaled(from, UP, 0.55f));
    LUM_SPAWN(lum_engine_world(engine), { GUARD, &(guard){ from, to, post, reach, 0 } }, { LUM_TRANSFORM, &transform },
              { LUM_MODEL, &(lum_model){ .asset = lum_asset_load(engine, "guard.glb") } },
              { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_capsule(0.42f, 1) } }, { LUM_CHARACTER, NULL },
              { LUM_SENSES, &(lum_senses){ .sight_range = 7, .field_of_view = 2.2f, .hearing_range = 1.5f } });
}

static lum_vec3 pace(guard *self, lum_vec3 position)
{
    if (lum_vec3_length(level_way(position, self->to)) < 0.3f) {
        const lum_vec3 end = self->to;
        self->to = self->from;
        self->from = end;
    }
    return lum_vec3_scale(lum_vec3_normalize(level_way(position, self->to)), pacing_speed);
}

static lum_vec3 chase(const guard *self, lum_vec3 position, lum_vec3 prey)
{
    const lum_vec3 way = lum_vec3_normalize(level_way(position, prey));
    const bool is_at_the_edge = lum_vec3_length(level_way(self->post, lum_vec3_add(position, way))) > self->reach;
    return lum_vec3_scale(way, is_at_the_edge ? 0 : chasing_speed);
}

static lum_status patrol(lum_batch *batch)
{
    guard *guards = lum_batch_write(batch, GUARD);
    lum_character *bodies = lum_batch_write(batch, LUM_CHARACTER);
    lum_transform *transforms = lum_batch_write(batch, LUM_TRANSFORM);
    const lum_perception *seen = lum_batch_read(batch, LUM_PERCEPTION);
    const progress *game = lum_singleton_read(batch->world, PROGRESS);
    const lum_vec3 prey = position_of(batch, lum_entity_find(batch->world, "hero"));
    for (size_t i = 0; i < batch->count; i++) {
        const lum_vec3 position = transforms[i].position;
        const bool sees = seen[i].count && game->phase == PLAYING;
        if (sees && guards[i].suspicion <= 0)
            tell(batch, WAS_SEEN, position);
        guards[i].suspicion = sees ? 1.5f : guards[i].suspicion - batch->dt;

        const bool chases = guards[i].suspicion > 0;
        bodies[i].walk = chases ? chase(&guards[i], position, prey) : pace(&guards[i], position);
        face(&transforms[i], chases ? level_way(position, prey) : bodies[i].walk, batch->dt);
        lum_animation_play(batch->engine, batch->entities[i],
                           LUM_ANIMATION(.name = "run", .flags = LUM_PLAYHEAD_LOOPING, .speed = chases ? 1.3f : 0.5f));
        if (chases)
            lum_draw_text(batch->engine,
                          LUM_TEXT(.position = lum_vec3_add_scaled(position, UP, 0.8f), .space = LUM_IN_3D,
                                   .anchor = { 0.5f, 1 }, .font_size = 36, .color = LUM_RGB(0xff3b30)),
                          "!");
    }
    return LUM_OK;
}

static lum_status clash(lum_batch *batch)
{
    const lum_transform *transforms = lum_batch_read(batch, LUM_TRANSFORM);
    const progress *game = lum_singleton_read(batch->world, PROGRESS);
    const lum_vec3 prey = position_of(batch, lum_entity_find(batch->world, "hero"));
    for (size_t i = 0; game->phase == PLAYING && i < batch->count; i++) {
        const float above = prey.y - transforms[i].position.y;
        if (lum_vec3_length(level_way(transforms[i].position, prey)) > 0.85f || fabsf(above) > 1.3f)
            continue;
        tell(batch, above > 0.6f ? STOMPED : WAS_HURT, transforms[i].position);
        if (above > 0.6f)
            lum_entity_destroy(batch->world, batch->entities[i]);
    }
    return LUM_OK;
}

void declare_guards(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    GUARD = LUM_COMPONENT(world, guard, LUM_FIELD(guard, from), LUM_FIELD(guard, to), LUM_FIELD(guard, post),
                          LUM_FIELD(guard, reach), LUM_FIELD(guard, suspicion));
    lum_system_add(world, LUM_SYSTEM(.name = "clash", .run = clash, .stage = LUM_STAGE_AI, .with = { GUARD },
                                     .reads = { LUM_TRANSFORM, PROGRESS }, .writes = { HAPPENING },
                                     .reads_others = { LUM_TRANSFORM }));
    lum_system_add(world, LUM_SYSTEM(.name = "patrol", .run = patrol, .stage = LUM_STAGE_AI,
                                     .reads = { LUM_PERCEPTION, PROGRESS },
                                     .writes = { GUARD, LUM_CHARACTER, LUM_TRANSFORM, HAPPENING },
                                     .reads_others = { LUM_TRANSFORM }));
}
