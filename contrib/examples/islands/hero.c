/* The hero runs, jumps, falls, and comes back at the last flag. */
#include "islands.h"

typedef struct footing {
    float airborne;  /* seconds since it last stood, so that a jump just past the edge still counts */
    float eagerness; /* seconds for which a jump just before landing is remembered */
} footing;

static lum_component FOOTING;
static const float height = 1.4f, speed = 5.5f, jump_speed = 8, grace = 0.1f, sea_level = -9;

void spawn_hero(lum_engine *engine, lum_vec3 place)
{
    lum_world *world = lum_engine_world(engine);
    const lum_transform transform = lum_transform_at(lum_vec3_add_scaled(place, UP, height / 2 + 0.05f));
    const lum_entity entity =
        LUM_SPAWN(world, { HERO, NULL }, { FOOTING, NULL }, { LUM_TRANSFORM, &transform }, { LUM_PRESENCE, NULL },
                  { LUM_MODEL, &(lum_model){ .asset = lum_asset_load(engine, "hero.glb") } },
                  { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_capsule(0.32f, height) } },
                  { LUM_CHARACTER, &(lum_character){ .gravity_scale = 2 } });
    lum_entity_set_name(world, entity, "hero");
}

static void animate(const lum_batch *batch, const footing *state, const lum_character *body, phase now)
{
    static const float footfalls[] = { 0.12f, 0.37f };
    const bool is_running = state->airborne < grace && lum_vec3_length(body->walk) > 0.5f;
    const char *clip = now == WON ? "cheer" : state->airborne >= grace ? "jump" : is_running ? "run" : "idle";
    lum_animation_play(batch->engine, batch->entities[0],
                       LUM_ANIMATION(.name = clip, .flags = LUM_PLAYHEAD_LOOPING, .fade = 0.12f, .marks = footfalls,
                                     .mark_count = is_running ? 2 : 0));
}

static void leap(const lum_batch *batch, footing *state, lum_character *body, lum_vec3 position)
{
    if (body->ground.id)
        body->jump = jump_speed;
    else
        body->velocity.y = jump_speed;
    *state = (footing){ .airborne = grace };
    tell(batch, JUMPED, position);
}

static lum_status move_hero(lum_batch *batch)
{
    const progress *game = lum_singleton_read(batch->world, PROGRESS);
    const intent *wish = game->phase == PLAYING ? lum_singleton_read(batch->world, INTENT) : &(intent){ 0 };
    footing *state = lum_batch_write(batch, FOOTING);
    lum_character *body = lum_batch_write(batch, LUM_CHARACTER);
    lum_transform *transform = lum_batch_write(batch, LUM_TRANSFORM);
    if (game->phase == PAUSED)
        return LUM_OK;

    state->airborne = body->ground.id ? 0 : state->airborne + batch->dt;
    state->eagerness = wish->jump ? grace : state->eagerness - batch->dt;
    body->walk = lum_vec3_lerp(body->walk, lum_vec3_scale(wish->walk, speed), lum_min(16 * batch->dt, 1));
    face(transform, wish->walk, batch->dt);
    if (state->eagerness > 0 && state->airborne < grace)
        leap(batch, state, body, transform->position);
    if (transform->position.y < sea_level)
        tell(batch, WAS_HURT, transform->position);
    animate(batch, state, body, game->phase);
    return LUM_OK;
}

static lum_status react(lum_batch *batch)
{
    const progress *game = lum_singleton_read(batch->world, PROGRESS);
    lum_character *body = lum_batch_write(batch, LUM_CHARACTER);
    size_t count;
    const happening *news = lum_batch_events(batch, HAPPENING, &count);
    for (size_t i = 0; i < count; i++) {
        if (news[i].what == STOMPED)
            body->jump = body->velocity.y = jump_speed * 0.7f;
        if (news[i].what == WAS_HURT)
            lum_body_teleport(batch->engine, batch->entities[0], lum_vec3_add_scaled(game->checkpoint, UP, height),
                              NULL);
    }
    return LUM_OK;
}

void declare_hero(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    FOOTING = LUM_COMPONENT(world, footing, LUM_FIELD(footing, airborne), LUM_FIELD(footing, eagerness));
    lum_system_add(world, LUM_SYSTEM(.name = "move hero", .run = move_hero, .reads = { INTENT, PROGRESS },
                                     .writes = { FOOTING, LUM_CHARACTER, LUM_TRANSFORM, HAPPENING }));
    lum_system_add(world, LUM_SYSTEM(.name = "react", .run = react, .stage = LUM_STAGE_LIFECYCLE, .with = { HERO },
                                     .reads = { HAPPENING, PROGRESS }, .writes = { LUM_CHARACTER }));
}
