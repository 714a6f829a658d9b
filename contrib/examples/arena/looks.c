/* Gives each body a sprite, whether this process has made it or the server has sent it, and tells of each change of
 * kind with a cue. So sparks and sounds need no message of their own. */
#include "art.h"
#include "client.h"

typedef struct shown {
    body_kind kind;
    float age;
    uint32_t volleys; /* of a ship */
} shown;

lum_component CUE;
static lum_component SHOWN;

lum_color seat_color(uint32_t seat)
{
    static const uint32_t colors[SEAT_COUNT] = { 0xffffff, 0xb6ff5c, 0xfff36b, 0xffb3f0,
                                                 0x9dfff0, 0xffc9a1, 0xd2c4ff, 0xc4e2ff };
    return LUM_RGB(colors[seat % SEAT_COUNT]);
}

static lum_color shoal_color(uint32_t shoal)
{
    static const uint32_t colors[] = { 0x2fd5ff, 0x4b8dff, 0x25f0c0, 0x9b7bff };
    return LUM_RGB(colors[shoal % (sizeof colors / sizeof *colors)]);
}

static lum_sprite square(lum_texture texture, lum_color tint, float side, int32_t depth)
{
    return (lum_sprite){ .texture = texture, .tint = tint, .size = { side, side }, .layer = depth };
}

static lum_sprite blast_sprite(body_kind kind, lum_color color, float age)
{
    const float spent = lum_clamp(age / BLAST_SECONDS, 0, 1);
    return square(art.ring, lum_color_with_alpha(color, 1 - spent * spent), 2 + 2.1f * blast_radius(kind, age),
                  DEPTH_WEAPONS);
}

static lum_sprite sprite_of(const body *shape, float age)
{
    switch (shape->kind) {
    case KIND_DRONE:
        return square(art.dart, shoal_color(shape->group), 26, DEPTH_DRONES);
    case KIND_HUNTER:
        return square(art.claw, LUM_RGB(0xff3b6b), 36, DEPTH_HUNTERS);
    case KIND_MINE:
        return square(art.star, LUM_RGB(0xffb627), 38, DEPTH_HUNTERS);
    case KIND_BLAST:
        return blast_sprite(shape->kind, LUM_RGB(0xffb627), age);
    case KIND_CRASH:
        return blast_sprite(shape->kind, LUM_RGB(0xff3b3b), age);
    case KIND_NOVA:
        return blast_sprite(shape->kind, seat_color(shape->group), age);
    case KIND_SHIP:
        return square(art.ship, seat_color(shape->group), 64, DEPTH_SHIPS);
    default:
        return (lum_sprite){ .flags = LUM_DRAW_HIDDEN };
    }
}

static lum_status dress_bodies(lum_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        lum_entity_set(batch->world, batch->entities[i], LUM_SPRITE, &(lum_sprite){ .flags = LUM_DRAW_HIDDEN });
        lum_entity_set(batch->world, batch->entities[i], SHOWN, NULL);
    }
    return LUM_OK;
}

static lum_status show_bodies(lum_batch *batch)
{
    const body *bodies = lum_batch_read(batch, BODY);
    const lum_transform *places = lum_batch_read(batch, LUM_TRANSFORM);
    lum_sprite *sprites = lum_batch_write(batch, LUM_SPRITE);
    shown *showns = lum_batch_write(batch, SHOWN);
    for (size_t i = 0; i < batch->count; i++) {
        const body_kind was = showns[i].kind, kind = bodies[i].kind;
        const bool is_old_wreck = was == KIND_NONE && kind == KIND_WRECK;
        if (kind != was && !is_old_wreck)
            lum_world_emit(batch->world, CUE, &(cue){ kind, places[i].position, .color = sprites[i].tint });
        showns[i].kind = kind;
        sprites[i] = sprite_of(&bodies[i], showns[i].age += batch->dt);
        if (was == KIND_NONE || was == KIND_WRECK)
            sprites[i].flags |= LUM_DRAW_JUMPS;
    }
    return LUM_OK;
}

/* A ship pulses while it is shielded. The player's own is predicted, so its volleys show at once. */
static lum_status show_ships(lum_batch *batch)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    const ship *ships = lum_batch_read(batch, SHIP);
    const lum_transform *places = lum_batch_read(batch, LUM_TRANSFORM);
    shown *showns = lum_batch_write(batch, SHOWN);
    lum_sprite *sprites = lum_batch_write(batch, LUM_SPRITE);
    for (size_t i = 0; i < batch->count; i++) {
        if (ships[i].volleys > showns[i].volleys)
            lum_world_emit(batch->world, CUE, &(cue){ KIND_SHOT, places[i].position, ships[i].aim, sprites[i].tint });
        showns[i].volleys = ships[i].volleys;
        sprites[i].tint.a = 0.7f + 0.3f * lum_cos(3 * FULL_TURN * ships[i].shield);
        if (game->phase == PHASE_TITLE || game->phase == PHASE_LOST)
            sprites[i].flags |= LUM_DRAW_HIDDEN;
    }
    return LUM_OK;
}

void declare_looks(lum_world *world)
{
    CUE = LUM_EVENT_TYPE(world, cue, LUM_FIELD(cue, kind), LUM_FIELD(cue, position), LUM_FIELD(cue, aim),
                         LUM_FIELD(cue, color));
    SHOWN = LUM_COMPONENT(world, shown, LUM_FIELD(shown, kind), LUM_FIELD(shown, age), LUM_FIELD(shown, volleys));
    lum_system_add(world, LUM_SYSTEM(.name = "dress bodies", .run = dress_bodies, .stage = LUM_STAGE_PHYSICS,
                                     .with = { BODY }, .without = { SHOWN }));
    lum_system_add(world, LUM_SYSTEM(.name = "show bodies", .run = show_bodies, .stage = LUM_STAGE_ANIMATION,
                                     .reads = { BODY, LUM_TRANSFORM }, .writes = { LUM_SPRITE, SHOWN, CUE }));
    lum_system_add(world, LUM_SYSTEM(.name = "show ships", .run = show_ships, .stage = LUM_STAGE_ANIMATION,
                                     .reads = { MATCH, SHIP, LUM_TRANSFORM }, .writes = { LUM_SPRITE, SHOWN, CUE }));
}
