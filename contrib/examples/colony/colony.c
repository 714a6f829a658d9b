/* colony [ORIENTATION]: miners find their way through a cave and carry its ore home, while boulders bounce about and
 * break the rock. A click builds a wall, or takes one away. */
#include <lumina.h>

#include <string.h>

enum {
    WIDTH = 36,
    HEIGHT = 24,
    MINERS = 12,
    BOULDERS = 4,
    PIXELS = 32, /* of a tile, each way */
};

/* The types of tile. The rest of the atlas is a disc, for sprites. */
enum {
    FLOOR = 1,
    MUD,
    HOME,
    ROCK,
    ORE,
    WALL,
    DISC,
};

static const lum_cell home = { WIDTH / 2, HEIGHT / 2 };
static const float walking_speed = 4, rolling_speed = 5;

typedef struct colony {
    lum_entity cave;
    uint32_t ore, broken;
} colony;

typedef struct miner {
    lum_cell next, goal;
    bool is_laden;
} miner;

static lum_component COLONY, MINER;
static lum_tile_map layout; /* without buffers */
static lum_texture atlas;

static lum_status choose_layout(lum_engine *engine)
{
    static const char *const names[] = { "orthogonal", "isometric", "staggered", "hexagonal" };
    static const lum_vec2 sizes[] = { { 1, 1 }, { 1.4f, 0.8f }, { 1.2f, 1.8f }, { 1.1f, 1.27f } };
    const char *name = lum_engine_argument(engine, 0);
    for (lum_tile_orientation i = 0; i <= LUM_TILES_HEXAGONAL; i++) {
        layout = (lum_tile_map){ .height = 1, .tile_size = sizes[i], .orientation = i, .hex_side = sizes[i].y / 2 };
        if (!name || strcmp(name, names[i]) == 0)
            return LUM_OK;
    }
    lum_engine_quit(engine, 2);
    return lum_fail(LUM_ERROR_INVALID,
                    "usage: lumina-run [OPTION...] colony [orthogonal|isometric|staggered|hexagonal]");
}

/* Whether a point is in a cell's outline, given as a fraction of its bounds from their middle. */
static bool is_in_cell(float x, float y)
{
    const lum_vec2 size = layout.tile_size;
    const lum_cell cell = lum_tile_map_cell_at(&layout, (lum_vec2){ (0.5f + x) * size.x, (y - 0.5f) * size.y });
    return !cell.x && !cell.y;
}

static lum_texture make_atlas(lum_engine *engine)
{
    static const uint32_t colors[DISC] = { 0xc9b48f, 0x8f7a4e, 0x4cc9f0, 0x565a66, 0xf2b31b, 0xa3432f, 0xffffff };
    uint8_t pixels[PIXELS][DISC * PIXELS][4];
    for (int row = 0; row < PIXELS; row++) {
        for (int column = 0; column < DISC * PIXELS; column++) {
            const int type = column / PIXELS + 1;
            const float x = ((float)(column % PIXELS) + 0.5f) / PIXELS - 0.5f, y = ((float)row + 0.5f) / PIXELS - 0.5f;
            const float shade = type == DISC || is_in_cell(1.12f * x, 1.12f * y) ? 1 : 0.88f;
            for (int i = 0; i < 3; i++)
                pixels[row][column][i] = (uint8_t)(shade * (float)(colors[type - 1] >> (16 - 8 * i) & 0xff));
            pixels[row][column][3] =
                (type == DISC ? lum_hypot(x, y) < 0.5f : is_in_cell(0.95f * x, 0.95f * y)) ? 255 : 0;
        }
    }
    return lum_texture_create(
        engine, LUM_TEXTURE(.name = "cave", .image = LUM_IMAGE_DATA(DISC * PIXELS, PIXELS, .pixels = **pixels)));
}

static lum_vec3 place_of(const lum_tile_map *map, lum_cell cell)
{
    const lum_vec2 center = lum_tile_map_center(map, cell);
    return lum_vec3_make(center.x, center.y, 0);
}

static lum_cell any_cell(lum_random *random)
{
    const int32_t x = (int32_t)lum_random_index(random, WIDTH);
    return (lum_cell){ x, (int32_t)lum_random_index(random, HEIGHT) };
}

static bool is_same(lum_cell a, lum_cell b)
{
    return a.x == b.x && a.y == b.y;
}

/* It stays at home if it has no luck. */
static lum_cell look_for_ore(lum_world *world, const lum_tile_map *map, lum_entity entity)
{
    lum_random random = lum_world_random(world, entity.id);
    for (int tries = 0; tries < 20; tries++) {
        const lum_cell cell = any_cell(&random);
        if (lum_tile_get(world, map, cell) == ORE)
            return cell;
    }
    return home;
}

/* A miner plans again at each cell, since the cave changes. A path to ore ends beside it, as ore is solid. */
static void plan(lum_world *world, const lum_tile_map *map, lum_entity entity, miner *self)
{
    lum_cell cells[2];
    lum_tile_path path;
    lum_tile_find_path(world, LUM_TILE_PATH(.map = map, .from = self->next, .to = self->goal), cells, 2, &path);
    if (path.cell_count > 1) {
        self->next = cells[1];
    } else if (self->is_laden && is_same(self->next, home)) {
        ((colony *)lum_singleton_write(world, COLONY))->ore++;
        self->is_laden = false;
    } else if (!self->is_laden) {
        self->is_laden =
            lum_tile_get(world, map, self->goal) == ORE &&
            lum_vec3_length(lum_vec3_subtract(place_of(map, self->next), place_of(map, self->goal))) < 1.3f;
        if (self->is_laden)
            lum_tile_set(world, map, self->goal, FLOOR);
        self->goal = self->is_laden ? home : look_for_ore(world, map, entity);
    }
}

static lum_entity cave_of(lum_world *world)
{
    return ((const colony *)lum_singleton_read(world, COLONY))->cave;
}

static lum_status mine(lum_batch *batch)
{
    const lum_tile_map *map = lum_entity_read(batch->world, cave_of(batch->world), LUM_TILE_MAP);
    lum_transform *transforms = lum_batch_write(batch, LUM_TRANSFORM);
    lum_sprite *sprites = lum_batch_write(batch, LUM_SPRITE);
    miner *miners = lum_batch_write(batch, MINER);
    for (size_t i = 0; i < batch->count; i++) {
        const lum_vec3 way = lum_vec3_subtract(place_of(map, miners[i].next), transforms[i].position);
        const float stride =
            walking_speed * batch->dt / (lum_tile_get(batch->world, map, miners[i].next) == MUD ? 3 : 1);
        const float left = lum_vec3_length(way);
        transforms[i].position = lum_vec3_add_scaled(transforms[i].position, way, stride / lum_max(left, stride));
        if (left <= stride)
            plan(batch->world, map, batch->entities[i], &miners[i]);
        sprites[i].tint = miners[i].is_laden ? LUM_RGB(0xffe45c) : LUM_RGB(0x1b7f5a);
    }
    return LUM_OK;
}

/* The cave has the lowest handle, and so is the first of each contact. */
static lum_status break_rock(lum_batch *batch)
{
    size_t count;
    const lum_contact *contacts = lum_batch_events(batch, LUM_CONTACT_BEGUN, &count);
    for (const lum_contact *contact = contacts; count--; contact++) {
        const lum_tile_map *map = lum_entity_read(batch->world, contact->a, LUM_TILE_MAP);
        lum_cell cell;
        if (map && lum_tile_map_find_solid(batch->world, contact->a, contact->point, &cell) == LUM_OK &&
            lum_tile_get(batch->world, map, cell) == ROCK && lum_tile_set(batch->world, map, cell, FLOOR) == LUM_OK)
            ((colony *)lum_singleton_write(batch->world, COLONY))->broken++;
    }
    return LUM_OK;
}

static bool is_inland(lum_cell cell)
{
    return cell.x > 0 && cell.y > 1 && cell.x < WIDTH - 1 && cell.y < HEIGHT - 2;
}

static lum_status build(lum_batch *batch)
{
    if (!lum_control_pressed(batch->engine, LUM_MOUSE_LEFT))
        return LUM_OK;
    const lum_tile_map *map = lum_entity_read(batch->world, cave_of(batch->world), LUM_TILE_MAP);
    const lum_vec3 point = lum_camera_2d_point(lum_batch_read(batch, LUM_CAMERA_2D),
                                               lum_batch_read(batch, LUM_TRANSFORM), lum_pointer_get(batch->engine));
    const lum_cell cell = lum_tile_map_cell_at(map, (lum_vec2){ point.x, point.y });
    if (!is_inland(cell) || is_same(cell, home))
        return LUM_OK;
    return lum_tile_set(batch->world, map, cell, lum_tile_get(batch->world, map, cell) == WALL ? FLOOR : WALL);
}

static lum_status caption(lum_batch *batch)
{
    const colony *own = lum_singleton_read(batch->world, COLONY);
    return lum_draw_text(batch->engine, LUM_TEXT(.position = { 12, 8, 0 }, .font_size = 20), "%u ore, %u rocks broken",
                         own->ore, own->broken);
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    if (choose_layout(engine) != LUM_OK)
        return lum_error_status();
    atlas = make_atlas(engine);
    COLONY = LUM_SINGLETON(world, colony, LUM_FIELD(colony, cave), LUM_FIELD(colony, ore), LUM_FIELD(colony, broken));
    MINER = LUM_COMPONENT(world, miner, LUM_FIELD_AS(miner, next, LUM_TYPE_INT32),
                          LUM_FIELD_AS(miner, goal, LUM_TYPE_INT32), LUM_FIELD(miner, is_laden));
    lum_system_add(world, LUM_SYSTEM(.name = "build", .run = build, .reads = { LUM_CAMERA_2D, LUM_TRANSFORM, COLONY },
                                     .writes = { LUM_TILES }, .reads_others = { LUM_TILE_MAP }));
    lum_system_add(world,
                   LUM_SYSTEM(.name = "break rock", .run = break_rock, .reads = { LUM_CONTACT_BEGUN, LUM_TILE_TYPES },
                              .writes = { LUM_TILES, COLONY }, .reads_others = { LUM_TILE_MAP, LUM_TRANSFORM }));
    lum_system_add(world, LUM_SYSTEM(.name = "mine", .run = mine, .reads = { LUM_TILE_TYPES },
                                     .writes = { MINER, LUM_TRANSFORM, LUM_SPRITE, LUM_TILES, COLONY },
                                     .reads_others = { LUM_TILE_MAP }));
    return lum_system_add(
        world, LUM_SYSTEM(.name = "caption", .run = caption, .stage = LUM_STAGE_RENDER, .reads = { COLONY }));
}

static lum_entity dig_cave(lum_world *world, lum_tile_map *map)
{
    static const lum_tile choices[] = { FLOOR, FLOOR, FLOOR, FLOOR, FLOOR, FLOOR, MUD, MUD, ROCK, ROCK, ROCK, ORE };
    const lum_entity cave = lum_tile_map_create(
        world,
        LUM_TILE_MAP_DESC(.width = WIDTH, .height = HEIGHT,
                          .atlas = LUM_TILE_ATLAS(.texture = atlas, .columns = WALL, .tile_width = PIXELS),
                          .fill = WALL, .tile_size = layout.tile_size, .orientation = layout.orientation),
        map);
    if (!cave.id)
        return cave;
    lum_tile_type *types = lum_buffer_write(world, map->types, LUM_TILE_TYPES, NULL);
    types[ROCK].flags = types[ORE].flags = types[WALL].flags = LUM_TILE_SOLID;
    types[MUD].cost = 3;
    lum_random random = lum_world_random(world, 0);
    for (int32_t i = 0; i < WIDTH * HEIGHT; i++) {
        const lum_cell cell = { i % WIDTH, i / WIDTH };
        const bool is_clearing = lum_vec3_length(lum_vec3_subtract(place_of(map, cell), place_of(map, home))) < 3;
        if (is_inland(cell))
            lum_tile_set(world, map, cell, is_clearing ? FLOOR : choices[lum_random_index(&random, 12)]);
    }
    lum_tile_set(world, map, home, HOME);
    lum_entity_set(
        world, cave, LUM_COLLIDER,
        &(lum_collider){ .shape.kind = LUM_SHAPE_TILES, .restitution = 1, .flags = LUM_COLLIDER_NO_FRICTION });
    return cave;
}

static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    lum_tile_map map;
    const lum_entity cave = dig_cave(world, &map);
    if (!cave.id)
        return lum_error_status();
    ((colony *)lum_singleton_write(world, COLONY))->cave = cave;

    lum_transform at = lum_transform_at(place_of(&map, home));
    lum_sprite disc = {
        .texture = atlas, .region = { WALL * PIXELS, 0, PIXELS, PIXELS }, .size = { 0.5f, 0.5f }, .layer = 1
    };
    lum_entity last = LUM_SPAWN(world, { LUM_TRANSFORM, &at }, { LUM_CAMERA_2D, &(lum_camera_2d){ .height = 29 } });
    for (int i = 0; last.id && i < MINERS; i++)
        last = LUM_SPAWN(world, { LUM_TRANSFORM, &at }, { LUM_SPRITE, &disc },
                         { MINER, &(miner){ .next = home, .goal = home } });
    disc.tint = LUM_RGB(0x15161a);
    disc.size = (lum_vec2){ 0.8f, 0.8f };
    for (int i = 0; last.id && i < BOULDERS; i++) {
        const float angle = 0.4f + 2 * LUM_PI * (float)i / BOULDERS;
        const lum_vec3 way = { lum_cos(angle), lum_sin(angle), 0 };
        const lum_body body = { .flags = LUM_BODY_2D | LUM_BODY_NO_GRAVITY,
                                .velocity = lum_vec3_scale(way, rolling_speed) };
        at.position = lum_vec3_add(place_of(&map, home), way);
        last = LUM_SPAWN(world, { LUM_TRANSFORM, &at }, { LUM_SPRITE, &disc }, { LUM_BODY, &body },
                         { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_sphere(0.4f), .restitution = 1 } });
    }
    return last.id ? LUM_OK : lum_error_status();
}

LUM_MODULE(.name = "colony", .declare = declare, .start = start);
