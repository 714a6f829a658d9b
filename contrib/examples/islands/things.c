/* What the hero finds on the way: coins, flags, rafts, crates, the plate that a crate holds down, and the beacon. */
#include "islands.h"

/* It glides from one end to the other and back. */
typedef struct raft {
    lum_vec3 from, to;
    float seconds;
    bool is_moored;
} raft;

typedef struct crate {
    lum_vec3 home;
} crate;

/* A trigger, and what entering it does. */
typedef struct prize {
    deed what;
    lum_entity raft; /* that a plate sets free */
} prize;

static lum_component RAFT, CRATE, PRIZE, SPINS;
static const float round_trip = 9, crate_size = 1.2f;

static lum_entity spawn_prize(lum_engine *engine, lum_transform transform, lum_model model, float radius, prize what)
{
    const lum_collider trigger = { .shape = lum_shape_sphere(radius), .flags = LUM_COLLIDER_TRIGGER };
    return LUM_SPAWN(lum_engine_world(engine), { PRIZE, &what }, { LUM_TRANSFORM, &transform }, { LUM_MODEL, &model },
                     { LUM_COLLIDER, &trigger });
}

void spawn_coin(lum_engine *engine, lum_vec3 place)
{
    const lum_entity coin =
        spawn_prize(engine, lum_transform_at(lum_vec3_add_scaled(place, UP, 0.8f)),
                    (lum_model){ .asset = lum_asset_load(engine, "coin.glb") }, 0.55f, (prize){ .what = TOOK_COIN });
    lum_entity_set(lum_engine_world(engine), coin, SPINS, NULL);
}

void spawn_flag(lum_engine *engine, lum_vec3 place)
{
    lum_transform transform = lum_transform_at(place);
    transform.rotation = lum_quat_turn(transform.rotation, UP, 1.2f);
    spawn_prize(engine, transform, (lum_model){ .asset = lum_asset_load(engine, "flag.glb") }, 1.8f,
                (prize){ .what = RAISED_FLAG });
}

void spawn_beacon(lum_engine *engine, lum_vec3 place)
{
    const lum_transform transform = lum_transform_at(place);
    const lum_collider walls = { .shape = { LUM_SHAPE_HULL, .model = lum_asset_load(engine, "beacon.glb") } };
    spawn_prize(engine, transform, (lum_model){ .asset = walls.shape.model }, 1.9f, (prize){ .what = REACHED_BEACON });
    LUM_SPAWN(lum_engine_world(engine), { LUM_TRANSFORM, &transform }, { LUM_COLLIDER, &walls });
}

void spawn_plate(lum_engine *engine, lum_vec3 place, lum_entity moored)
{
    lum_transform transform = lum_transform_at(place);
    transform.scale = lum_vec3_make(2, 0.1f, 2);
    spawn_prize(engine, transform, (lum_model){ .mesh = LUM_CYLINDER, .tint = LUM_RGB(0xe5484d) }, 0.2f,
                (prize){ PRESSED_PLATE, moored });
}

lum_entity spawn_raft(lum_engine *engine, const char *name, lum_vec3 from, lum_vec3 to, bool is_moored)
{
    lum_world *world = lum_engine_world(engine);
    const raft course = { lum_vec3_add_scaled(from, UP, -0.2f), lum_vec3_add_scaled(to, UP, -0.2f), 0, is_moored };
    const lum_transform transform = lum_transform_at(course.from);
    const lum_entity entity = LUM_SPAWN(world, { RAFT, &course }, { LUM_TRANSFORM, &transform },
                                        { LUM_MODEL, &(lum_model){ .asset = lum_asset_load(engine, "raft.glb") } },
                                        { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_box(3, 0.4f, 3) } },
                                        { LUM_BODY, &(lum_body){ .kind = LUM_BODY_KINEMATIC } },
                                        { LUM_EMITTER, &(lum_emitter){ .min_distance = 4, .max_distance = 30 } });
    lum_entity_set_name(world, entity, name);
    if (!is_moored)
        start_hum(engine, entity);
    return entity;
}

void spawn_crate(lum_engine *engine, lum_vec3 place)
{
    lum_transform transform = lum_transform_at(lum_vec3_add_scaled(place, UP, crate_size / 2 + 0.05f));
    transform.scale = lum_vec3_make(crate_size, crate_size, crate_size);
    const lum_body body = { .mass = 40, .flags = LUM_BODY_LOCK_TURN_X | LUM_BODY_LOCK_TURN_Y | LUM_BODY_LOCK_TURN_Z };
    LUM_SPAWN(lum_engine_world(engine), { CRATE, &(crate){ transform.position } }, { LUM_TRANSFORM, &transform },
              { LUM_MODEL, &(lum_model){ .asset = lum_asset_load(engine, "crate.glb") } },
              { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_box(1, 1, 1) } }, { LUM_BODY, &body });
}

static lum_status spin(lum_batch *batch)
{
    lum_transform *transforms = lum_batch_write(batch, LUM_TRANSFORM);
    for (size_t i = 0; i < batch->count; i++)
        transforms[i].rotation = lum_quat_turn(transforms[i].rotation, UP, 3 * batch->dt);
    return LUM_OK;
}

static lum_status glide(lum_batch *batch)
{
    raft *rafts = lum_batch_write(batch, RAFT);
    lum_transform *transforms = lum_batch_write(batch, LUM_TRANSFORM);
    for (size_t i = 0; i < batch->count; i++) {
        rafts[i].seconds = rafts[i].is_moored ? 0 : fmodf(rafts[i].seconds + batch->dt, round_trip);
        const float share = (1 - lum_cos(2 * LUM_PI * rafts[i].seconds / round_trip)) / 2;
        transforms[i].position = lum_vec3_lerp(rafts[i].from, rafts[i].to, share);
    }
    return LUM_OK;
}

/* The game could not be won with its crate in the sea. */
static lum_status salvage(lum_batch *batch)
{
    const crate *crates = lum_batch_read(batch, CRATE);
    const lum_transform *transforms = lum_batch_read(batch, LUM_TRANSFORM);
    for (size_t i = 0; i < batch->count; i++) {
        if (transforms[i].position.y < crates[i].home.y - 12)
            lum_body_teleport(batch->engine, batch->entities[i], lum_vec3_add_scaled(crates[i].home, UP, 4), NULL);
    }
    return LUM_OK;
}

static void award(lum_batch *batch, lum_entity entity, prize won)
{
    lum_world *world = batch->world;
    lum_model *model = lum_entity_write(world, entity, LUM_MODEL);
    tell(batch, won.what, position_of(batch, entity));
    if (won.what == RAISED_FLAG || won.what == PRESSED_PLATE)
        model->tint = LUM_RGB(0x4cd964);
    if (won.what == PRESSED_PLATE) {
        raft *freed = lum_entity_write(world, won.raft, RAFT);
        freed->is_moored = false;
        start_hum(batch->engine, won.raft);
    }
    if (won.what == TOOK_COIN)
        lum_entity_destroy(world, entity);
    else
        lum_entity_remove(world, entity, PRIZE);
}

/* It reaches from one entity to another, a few times a game, so it runs on the main thread and may touch anything. */
static lum_status collect(lum_batch *batch)
{
    size_t count;
    const lum_contact *entries = lum_batch_events(batch, LUM_TRIGGER_ENTERED, &count);
    for (size_t i = 0; i < count; i++) {
        const prize *found = lum_entity_read(batch->world, entries[i].a, PRIZE);
        if (found && lum_entity_has(batch->world, entries[i].b, found->what == PRESSED_PLATE ? CRATE : HERO))
            award(batch, entries[i].a, *found);
    }
    return LUM_OK;
}

void declare_things(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    RAFT = LUM_COMPONENT(world, raft, LUM_FIELD(raft, from), LUM_FIELD(raft, to), LUM_FIELD(raft, seconds),
                         LUM_FIELD(raft, is_moored));
    CRATE = LUM_COMPONENT(world, crate, LUM_FIELD(crate, home));
    PRIZE = LUM_COMPONENT(world, prize, LUM_FIELD(prize, what), LUM_FIELD(prize, raft));
    SPINS = LUM_TAG(world, "spins");
    lum_system_add(world, LUM_SYSTEM(.name = "spin", .run = spin, .with = { SPINS }, .writes = { LUM_TRANSFORM }));
    lum_system_add(world, LUM_SYSTEM(.name = "glide", .run = glide, .writes = { RAFT, LUM_TRANSFORM }));
    lum_system_add(world, LUM_SYSTEM(.name = "salvage", .run = salvage, .reads = { CRATE, LUM_TRANSFORM }));
    lum_system_add(world, LUM_SYSTEM(.name = "collect", .run = collect, .flags = LUM_SYSTEM_MAIN_THREAD,
                                     .reads = { LUM_TRIGGER_ENTERED }));
}
