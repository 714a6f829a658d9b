/* flock [COUNT]: birds that watch their neighbours, steer by them, breed and die of age. */
#include <lumina.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_COUNT = 10000,
    MAX_COUNT = 1000000,
};

/* In metres and seconds. */
static const float room_for_each = 27, elbow_room = 2;
static const float slowest = 4, fastest = 8;
static const float shortest_life = 4, longest_life = 12;
static const float separation = 12, alignment = 3, cohesion = 1, homing = 2;

/* Like a starling, a bird minds only its seven nearest. */
static const lum_senses senses = {
    .sight_range = 6, .field_of_view = LUM_PI * 1.5f, .hearing_range = 2, .attention = 7
};

typedef struct bird {
    lum_vec3 heading;
    float speed; /* inherited */
    uint32_t generation;
} bird;

/* A cube about the origin. */
typedef struct sky {
    uint32_t capacity; /* how many birds it feeds */
    float half_side;
} sky;

static lum_component BIRD, SKY;
static lum_mesh wings;
static lum_material feathers;

static lum_vec3 anywhere_within(lum_random *random, float limit)
{
    const float x = lum_random_between(random, -limit, limit);
    const float y = lum_random_between(random, -limit, limit);
    return lum_vec3_make(x, y, lum_random_between(random, -limit, limit));
}

static lum_status hatch(lum_world *world, const bird *chick, lum_vec3 position, float life)
{
    const lum_transform transform = { .position = position,
                                      .rotation = lum_quat_facing(chick->heading),
                                      .scale = { 1, 1, 1 } };
    const lum_lifetime lifetime = { .seconds = life };
    const float swiftness = (chick->speed - slowest) / (fastest - slowest);
    const lum_model model = { .mesh = wings,
                              .material = feathers,
                              .tint = { 0.1f + 0.8f * swiftness, 0.2f, 0.35f - 0.2f * swiftness, 1 },
                              .flags = LUM_DRAW_NO_SHADOW };
    const lum_entity entity =
        LUM_SPAWN(world, { BIRD, chick }, { LUM_TRANSFORM, &transform }, { LUM_LIFETIME, &lifetime },
                  { LUM_PRESENCE, NULL }, { LUM_SENSES, &senses }, { LUM_PERCEPTION, NULL }, { LUM_MODEL, &model });
    return entity.id ? LUM_OK : lum_error_status();
}

/* A bird keeps its distance from all that it perceives, and flies with and toward those that it sees. */
static lum_vec3 urge_to_flock(lum_vec3 position, const lum_perception *perceived, const void *const *transforms)
{
    lum_vec3 urge = { 0 };
    for (uint32_t i = 0; i < perceived->count; i++) {
        const lum_transform *other = transforms[i];
        const float distance = perceived->distances[i];
        const lum_vec3 toward = lum_vec3_normalize(lum_vec3_subtract(other->position, position));
        if (distance < elbow_room)
            urge = lum_vec3_add_scaled(urge, toward, separation * (distance / elbow_room - 1));
        if (perceived->senses[i] & LUM_SENSE_SIGHT) {
            const lum_vec3 heading = lum_quat_rotate(other->rotation, lum_vec3_make(0, 0, -1));
            const lum_vec3 pull = lum_vec3_add_scaled(lum_vec3_scale(heading, alignment), toward, cohesion);
            urge = lum_vec3_add_scaled(urge, pull, 1 / (float)perceived->count);
        }
    }
    return urge;
}

static float way_back(float coordinate, float limit)
{
    return coordinate > limit ? limit - coordinate : coordinate < -limit ? -limit - coordinate : 0;
}

static lum_vec3 urge_to_return(lum_vec3 position, float limit)
{
    const lum_vec3 back = { way_back(position.x, limit), way_back(position.y, limit), way_back(position.z, limit) };
    return lum_vec3_scale(back, homing);
}

static lum_status steer(lum_batch *batch)
{
    const sky *home = lum_singleton_read(batch->world, SKY);
    const lum_transform *transforms = lum_batch_read(batch, LUM_TRANSFORM);
    const lum_perception *perceptions = lum_batch_read(batch, LUM_PERCEPTION);
    bird *birds = lum_batch_write(batch, BIRD);
    for (size_t i = 0; i < batch->count; i++) {
        const lum_perception *perceived = &perceptions[i];
        const void *others[LUM_MAX_PERCEIVED];
        if (lum_entity_read_many(batch->world, perceived->entities, perceived->count, LUM_TRANSFORM, others) != LUM_OK)
            return lum_error_status();
        const lum_vec3 urge = lum_vec3_add(urge_to_flock(transforms[i].position, perceived, others),
                                           urge_to_return(transforms[i].position, home->half_side));
        birds[i].heading = lum_vec3_normalize(lum_vec3_add_scaled(birds[i].heading, urge, batch->dt));
    }
    return LUM_OK;
}

static lum_status fly(lum_batch *batch)
{
    const bird *birds = lum_batch_read(batch, BIRD);
    lum_transform *transforms = lum_batch_write(batch, LUM_TRANSFORM);
    for (size_t i = 0; i < batch->count; i++) {
        const lum_vec3 step = lum_vec3_scale(birds[i].heading, birds[i].speed * batch->dt);
        transforms[i].position = lum_vec3_add(transforms[i].position, step);
        transforms[i].rotation = lum_quat_facing(birds[i].heading);
    }
    return LUM_OK;
}

/* The more room the dead have left, the likelier a bird is to mate with the nearest that it perceives. */
static lum_status breed(lum_batch *batch)
{
    const sky *home = lum_singleton_read(batch->world, SKY);
    const bird *birds = lum_batch_read(batch, BIRD);
    const lum_transform *transforms = lum_batch_read(batch, LUM_TRANSFORM);
    const lum_perception *perceptions = lum_batch_read(batch, LUM_PERCEPTION);
    const float chance = (float)home->capacity / (float)lum_entity_count(batch->world) - 1;
    lum_status status = LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < batch->count; i++) {
        lum_random random = lum_batch_random(batch, batch->entities[i]);
        if (lum_random_float(&random) >= chance || !perceptions[i].count)
            continue;
        const bird *mate = lum_entity_read(batch->world, perceptions[i].entities[0], BIRD);
        if (!mate)
            continue; /* it has died since it was perceived */
        const bird chick = { .heading = birds[i].heading,
                             .speed = lum_random_index(&random, 2) ? birds[i].speed : mate->speed,
                             .generation = birds[i].generation + 1 };
        const lum_vec3 nest = lum_vec3_add(transforms[i].position, anywhere_within(&random, elbow_room));
        status = hatch(batch->world, &chick, nest, lum_random_between(&random, shortest_life, longest_life));
    }
    return status;
}

/* Brings in strangers of all ages, until there are `population` birds. */
static lum_status settle(lum_world *world, size_t population)
{
    const float half_side = ((const sky *)lum_singleton_read(world, SKY))->half_side;
    lum_random random = lum_world_random(world, 0);
    lum_status status = LUM_OK;
    while (status == LUM_OK && lum_entity_count(world) < population) {
        const lum_vec3 position = anywhere_within(&random, half_side), heading = anywhere_within(&random, 1);
        const bird stranger = { lum_vec3_normalize(heading), lum_random_between(&random, slowest, fastest), 0 };
        status = hatch(world, &stranger, position, lum_random_between(&random, 0, longest_life));
    }
    return status;
}

/* A handful of birds may never meet, and would die out. */
static lum_status immigrate(lum_batch *batch)
{
    const sky *home = lum_singleton_read(batch->world, SKY);
    return settle(batch->world, (home->capacity + 1) / 2);
}

/* A paper dart: two wings and a keel. */
static void make_looks(lum_engine *engine)
{
    static const lum_vec3 corners[] = { { 0, 0, -0.7f }, { -0.6f, 0.15f, 0.5f }, { 0, 0, 0.3f },
                                        { 0, 0, -0.7f }, { 0, 0, 0.3f },         { 0.6f, 0.15f, 0.5f },
                                        { 0, 0, -0.7f }, { 0, -0.25f, 0.4f },    { 0, 0, 0.3f } };
    wings =
        lum_mesh_create(engine, LUM_MESH(.name = "bird", .vertex_count = 9, .triangle_count = 3, .positions = corners));
    feathers = lum_material_create(engine, LUM_MATERIAL(.name = "feathers", .flags = LUM_MATERIAL_DOUBLE_SIDED));
}

static lum_status declare(lum_engine *engine)
{
    make_looks(engine);
    lum_world *world = lum_engine_world(engine);
    BIRD = LUM_COMPONENT(world, bird, LUM_FIELD(bird, heading), LUM_FIELD(bird, speed), LUM_FIELD(bird, generation));
    SKY = LUM_SINGLETON(world, sky, LUM_FIELD(sky, capacity), LUM_FIELD(sky, half_side));
    lum_system_add(world, LUM_SYSTEM(.name = "fly", .run = fly, .reads = { BIRD }, .writes = { LUM_TRANSFORM }));
    lum_system_add(world, LUM_SYSTEM(.name = "breed", .run = breed,
                                     .reads = { SKY, BIRD, LUM_TRANSFORM, LUM_PERCEPTION }, .reads_others = { BIRD }));
    lum_system_add(world, LUM_SYSTEM(.name = "steer", .run = steer, .stage = LUM_STAGE_AI,
                                     .reads = { SKY, LUM_TRANSFORM, LUM_PERCEPTION }, .writes = { BIRD },
                                     .reads_others = { LUM_TRANSFORM }));
    return lum_system_add(world, LUM_SYSTEM(.name = "immigrate", .run = immigrate, .stage = LUM_STAGE_LIFECYCLE,
                                            .flags = LUM_SYSTEM_MAIN_THREAD, .reads = { SKY }));
}

/* Returns 0 if the arguments are wrong. */
static uint32_t count_from_arguments(const lum_engine *engine)
{
    const char *text = lum_engine_argument(engine, 0);
    if (!text)
        return DEFAULT_COUNT;
    char *end;
    const long count = strtol(text, &end, 10);
    return *end || count < 1 || count > MAX_COUNT || lum_engine_argument(engine, 1) ? 0 : (uint32_t)count;
}

static lum_status start(lum_engine *engine)
{
    const uint32_t count = count_from_arguments(engine);
    if (!count) {
        lum_engine_quit(engine, 2);
        return lum_fail(LUM_ERROR_INVALID, "usage: lumina-run [OPTION...] flock [COUNT], where COUNT is from 1 to %d",
                        MAX_COUNT);
    }
    lum_world *world = lum_engine_world(engine);
    sky *home = lum_singleton_write(world, SKY);
    *home = (sky){ .capacity = count, .half_side = lum_cbrt((float)count * room_for_each) / 2 };
    return settle(world, count);
}

static lum_status find_latest_generation(lum_batch *batch)
{
    const bird *birds = lum_batch_read(batch, BIRD);
    uint32_t *latest = batch->data;
    for (size_t i = 0; i < batch->count; i++)
        if (birds[i].generation > *latest)
            *latest = birds[i].generation;
    return LUM_OK;
}

static lum_status stop(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    uint32_t latest = 0;
    const lum_status status =
        lum_system_run(world, LUM_SYSTEM(.run = find_latest_generation, .data = &latest, .reads = { BIRD }));
    printf("generation %" PRIu32 " population %zu\n", latest, lum_entity_count(world));
    return status;
}

LUM_MODULE(.name = "flock", .declare = declare, .start = start, .stop = stop);
