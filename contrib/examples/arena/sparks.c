/* Sparks, from wrecks and from the ships' guns and engines. */
#include "art.h"
#include "client.h"

static const float drag = 3.5f, fade_seconds = 0.45f;

typedef struct spark {
    lum_vec3 velocity;
} spark;

static lum_component SPARK;

static void throw_spark(lum_world *world, lum_vec3 position, lum_vec3 velocity, lum_sprite look, float seconds)
{
    lum_transform place = lum_transform_at(position);
    place.rotation = pointing(velocity);
    look.layer = DEPTH_SPARKS;
    look.flags = LUM_DRAW_ADDITIVE;
    LUM_SPAWN(world, { SPARK, &(spark){ velocity } }, { LUM_TRANSFORM, &place }, { LUM_SPRITE, &look },
              { LUM_LIFETIME, &(lum_lifetime){ .seconds = seconds } });
}

static void burst(lum_world *world, lum_random *random, lum_vec3 position, lum_color color, int count, float speed)
{
    const lum_sprite flash = { .texture = art.glow, .tint = color, .size = { speed / 5, speed / 5 } };
    const lum_sprite streak = { .texture = art.streak, .tint = color, .size = { 30, 7 } };
    throw_spark(world, position, lum_vec3_make(0, 0, 0), flash, 0.3f);
    for (int i = 0; i < count; i++) {
        const float angle = lum_random_between(random, 0, FULL_TURN), vigor = lum_random_between(random, 0.3f, 1);
        throw_spark(world, position, polar(angle, vigor * speed), streak, 0.4f + 0.5f * vigor);
    }
}

static void throw_tracers(lum_world *world, const cue *volley)
{
    const match *game = lum_singleton_read(world, MATCH);
    const lum_sprite tracer = { .texture = art.streak, .tint = volley->color, .size = { 150, 9 } };
    for (int barrel = 0; barrel < barrel_count(game); barrel++) {
        const lum_vec3 way = polar(barrel_angle(game, volley->aim, barrel), 1);
        throw_spark(world, lum_vec3_add_scaled(volley->position, way, 40), lum_vec3_scale(way, 4.5f * GUN_RANGE),
                    tracer, 0.35f);
    }
}

static lum_status burst_on_cues(lum_batch *batch)
{
    lum_random random = lum_batch_random(batch, (lum_entity){ 0 });
    size_t count;
    const cue *cues = lum_batch_events(batch, CUE, &count);
    for (size_t i = 0; i < count; i++) {
        if (cues[i].kind == KIND_SHOT)
            throw_tracers(batch->world, &cues[i]);
        else if (cues[i].kind == KIND_WRECK)
            burst(batch->world, &random, cues[i].position, cues[i].color, 6, 380);
        else if (cues[i].kind == KIND_BLAST)
            burst(batch->world, &random, cues[i].position, LUM_RGB(0xffd98a), 24, 800);
        else if (cues[i].kind == KIND_CRASH)
            burst(batch->world, &random, cues[i].position, LUM_RGB(0xff6a4d), 160, 1500);
    }
    return LUM_OK;
}

static lum_status leave_trails(lum_batch *batch)
{
    const body *bodies = lum_batch_read(batch, BODY);
    const ship *ships = lum_batch_read(batch, SHIP);
    const lum_transform *places = lum_batch_read(batch, LUM_TRANSFORM);
    for (size_t i = 0; i < batch->count && batch->dt > 0; i++) {
        if (lum_vec3_length(ships[i].velocity) < 60)
            continue;
        lum_random random = lum_batch_random(batch, batch->entities[i]);
        const float angle = angle_of(ships[i].velocity) + lum_random_between(&random, -0.4f, 0.4f);
        const lum_sprite puff = { .texture = art.glow, .tint = seat_color(bodies[i].group), .size = { 18, 12 } };
        throw_spark(batch->world, places[i].position, polar(angle, -140), puff, 0.35f);
    }
    return LUM_OK;
}

static lum_status move_sparks(lum_batch *batch)
{
    const float kept = lum_exp(-drag * batch->dt);
    const lum_lifetime *lifetimes = lum_batch_read(batch, LUM_LIFETIME);
    spark *sparks = lum_batch_write(batch, SPARK);
    lum_transform *places = lum_batch_write(batch, LUM_TRANSFORM);
    lum_sprite *sprites = lum_batch_write(batch, LUM_SPRITE);
    for (size_t i = 0; i < batch->count; i++) {
        sparks[i].velocity = lum_vec3_scale(sparks[i].velocity, kept);
        places[i].position = lum_vec3_add_scaled(places[i].position, sparks[i].velocity, batch->dt);
        sprites[i].tint.a = lum_clamp((float)lifetimes[i].seconds / fade_seconds, 0, 1);
    }
    return LUM_OK;
}

void declare_sparks(lum_world *world)
{
    SPARK = LUM_COMPONENT(world, spark, LUM_FIELD(spark, velocity));
    lum_system_add(world, LUM_SYSTEM(.name = "burst on cues", .run = burst_on_cues, .stage = LUM_STAGE_ANIMATION,
                                     .reads = { MATCH, CUE }));
    lum_system_add(world, LUM_SYSTEM(.name = "leave trails", .run = leave_trails, .stage = LUM_STAGE_ANIMATION,
                                     .reads = { BODY, SHIP, LUM_TRANSFORM }));
    lum_system_add(world, LUM_SYSTEM(.name = "move sparks", .run = move_sparks, .stage = LUM_STAGE_ANIMATION,
                                     .reads = { LUM_LIFETIME }, .writes = { SPARK, LUM_TRANSFORM, LUM_SPRITE }));
}
