/* A game for the tests of the timeline, in which each kind of writer has a field and a tick of its own. Macros make
 * other builds of it. */
#include <lumina.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef STRIDE
#define STRIDE 1
#endif
#ifndef EXTRA
#define EXTRA armor
#endif
#define EXPANDED_FIELD(type, name) LUM_FIELD(type, name)
#ifndef BUG_TICK
#define BUG_TICK 0
#endif

typedef struct ship {
    float speed;
    lum_vec3 heading;
    int32_t cargo[8];
    char label[16];
    lum_entity escort;
    uint64_t serial;
    lum_vec3 route[2];
    float EXTRA;
} ship;

typedef struct score {
    int64_t total, bonus, pushes;
    bool is_won;
    float unknown;
    lum_buffer ballast;
} score;

typedef struct push {
    int32_t force;
} push;

static lum_component SHIP, SCORE, PUSH, BALLAST;
static score *kept_score;

static lum_status steer(lum_batch *batch)
{
    ship *ships = lum_batch_write(batch, SHIP);
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->tick == 10)
            ships[i].speed = 1.5f;
        if (batch->tick == 12)
            ships[i].cargo[6] = -4, ships[i].cargo[7] = 9;
        if (batch->tick == 13)
            ships[i].route[1].z = 3;
        if (batch->tick == 45 && getenv("CRASH"))
            abort();
        if (batch->tick == 14)
            snprintf(ships[i].label, sizeof ships[i].label, "a\033[2Jb");
        if (batch->tick == 16)
            ships[i].escort = LUM_SPAWN(batch->world, { LUM_TRANSFORM, NULL });
        if (batch->tick == 18)
            ships[i].heading.y = 0.1f, ships[i].serial = UINT64_MAX - 1;
        if (batch->tick == 40)
            ships[i].speed = -NAN;
        if (batch->tick == BUG_TICK)
            ships[i].heading.z = 7;
    }
    return LUM_OK;
}

static lum_status refit(lum_batch *batch)
{
    for (size_t i = 0; batch->tick == 20 && i < batch->count; i++) {
        ship fresh = ((const ship *)lum_batch_read(batch, SHIP))[i];
        fresh.speed = 2;
        lum_entity_set(batch->world, batch->entities[i], SHIP, &fresh);
    }
    if (batch->tick == 50)
        lum_entity_destroy(batch->world, batch->entities[0]);
    return LUM_OK;
}

static lum_status count(lum_batch *batch)
{
    size_t push_count;
    const push *pushes = lum_batch_events(batch, PUSH, &push_count);
    score *own = lum_singleton_write(batch->world, SCORE);
    own->total += STRIDE;
    own->is_won |= batch->tick == 25;
    for (size_t i = 0; i < push_count; i++)
        own->pushes += pushes[i].force;
    if (batch->tick % 100 == 0)
        LUM_LOG_INFO("probe", "tick %" PRIu64 " has total %" PRId64 " and pushes %" PRId64, batch->tick, own->total,
                     own->pushes);
    if (getenv("QUIT_TICK") && batch->tick == strtoull(getenv("QUIT_TICK"), NULL, 10))
        lum_engine_quit(batch->engine, 0);
    return LUM_OK;
}

static lum_status keep(lum_batch *batch)
{
    kept_score = (score *)lum_singleton_read(batch->world, SCORE);
    return LUM_OK;
}

static lum_status idle(lum_batch *batch)
{
    (void)batch;
    return LUM_OK;
}

/* It declares nothing, and so shares a group with others. */
static lum_status stray(lum_batch *batch)
{
    if (batch->tick == 30 && getenv("STRAY"))
        kept_score->bonus = 77;
    return LUM_OK;
}

static lum_status churn(lum_batch *batch)
{
    size_t size;
    uint64_t *words = lum_buffer_write(batch->world, kept_score->ballast, BALLAST, &size);
    for (size_t i = 0; i < size; i += 256)
        words[i] += batch->tick;
    return LUM_OK;
}

static lum_status post_push(lum_batch *batch)
{
    if (getenv("PUSH_TICK") && batch->tick + 1 == strtoull(getenv("PUSH_TICK"), NULL, 10))
        lum_input_post(lum_engine_input(batch->engine), PUSH, &(push){ getenv("PUSHES_HARD") ? 6 : 5 });
    return LUM_OK;
}

static lum_status give(lum_console_call *call)
{
    ((score *)lum_singleton_write(lum_engine_world(call->engine), SCORE))->bonus += strtol(call->words[0], NULL, 10);
    return LUM_OK;
}

static lum_status send_push(lum_console_call *call)
{
    return lum_input_post(lum_engine_input(call->engine), PUSH, &(push){ 1 });
}

static lum_status show(lum_console_call *call)
{
    lum_world *world = lum_engine_world(call->engine);
    const score *own = lum_singleton_read(world, SCORE);
    uint64_t hash;
    const lum_status status = lum_world_hash(world, &hash);
    if (call->count)
        lum_console_print(call, "tick %" PRIu64 " hash %016" PRIx64, lum_world_tick(world), hash);
    else
        lum_console_print(call, "tick %" PRIu64 " total %" PRId64 " bonus %" PRId64 " pushes %" PRId64,
                          lum_world_tick(world), own->total, own->bonus, own->pushes);
    return status;
}

static lum_status load(lum_console_call *call)
{
    return lum_engine_load(call->engine, call->words[0]);
}

static void add_commands(lum_engine *engine)
{
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "give", .usage = "N", .run = give));
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "push", .run = send_push, .flags = LUM_CONSOLE_READ_ONLY));
    lum_console_add(
        engine, LUM_CONSOLE_COMMAND(.name = "show", .usage = "[hash]", .run = show, .flags = LUM_CONSOLE_READ_ONLY));
    lum_console_add(engine,
                    LUM_CONSOLE_COMMAND(.name = "load", .usage = "SLOT", .run = load, .flags = LUM_CONSOLE_READ_ONLY));
#ifdef OWN_HISTORY
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "history", .run = show, .flags = LUM_CONSOLE_READ_ONLY));
#endif
}

static lum_status declare(lum_engine *engine)
{
    typedef struct word {
        uint64_t bits;
    } word;
    lum_world *world = lum_engine_world(engine);
    SHIP = LUM_COMPONENT(world, ship, LUM_FIELD(ship, speed), LUM_FIELD(ship, heading), LUM_FIELD(ship, cargo),
                         LUM_FIELD(ship, label), LUM_FIELD(ship, escort), LUM_FIELD(ship, serial),
                         LUM_FIELD(ship, route), EXPANDED_FIELD(ship, EXTRA));
    SCORE = LUM_SINGLETON(world, score, LUM_FIELD(score, total), LUM_FIELD(score, bonus), LUM_FIELD(score, pushes),
                          LUM_FIELD(score, is_won), LUM_FIELD(score, unknown), LUM_FIELD(score, ballast));
    PUSH = LUM_EVENT_TYPE(world, push, LUM_FIELD(push, force));
    BALLAST = LUM_BUFFER_TYPE(world, word, LUM_FIELD(word, bits));
    add_commands(engine);
    lum_system_add(world, LUM_SYSTEM(.name = "keep", .run = keep, .stage = LUM_STAGE_PHYSICS, .reads = { SCORE }));
    lum_system_add(world, LUM_SYSTEM(.name = "idle", .run = idle));
    lum_system_add(world, LUM_SYSTEM(.name = "stray", .run = stray));
    lum_system_add(world, LUM_SYSTEM(.name = "steer", .run = steer, .writes = { SHIP }));
    lum_system_add(world, LUM_SYSTEM(.name = "refit", .run = refit, .reads = { SHIP }));
    lum_system_add(world, LUM_SYSTEM(.name = "count", .run = count, .stage = LUM_STAGE_AI, .reads = { PUSH },
                                     .writes = { SCORE }));
    if (getenv("BALLAST_KIB"))
        lum_system_add(world, LUM_SYSTEM(.name = "churn", .run = churn, .writes = { BALLAST }));
    return lum_system_add(world, LUM_SYSTEM(.name = "post", .run = post_push, .stage = LUM_STAGE_FRAME_START,
                                            .flags = LUM_SYSTEM_MAIN_THREAD));
}

static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    score *own = lum_singleton_write(world, SCORE);
    const lum_transform high = { { 0, 100, 0 }, LUM_QUAT_IDENTITY, .scale = { 1, 1, 1 } };
    lum_entity_set_name(world, LUM_SPAWN(world, { SHIP, NULL }), "u.s.s. one");
    if (getenv("BALLAST_KIB"))
        own->ballast =
            lum_buffer_create(world, BALLAST, strtoul(getenv("BALLAST_KIB"), NULL, 10) * 128, (lum_entity){ 0 });
    if (getenv("UNKNOWN"))
        own->unknown = NAN;
    if (!getenv("CRATE"))
        return LUM_OK;
    const lum_entity crate = LUM_SPAWN(world, { LUM_TRANSFORM, &high }, { LUM_BODY, NULL },
                                       { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_box(1, 1, 1) } });
    const lum_entity lid = LUM_SPAWN(world, { LUM_TRANSFORM, NULL });
    lum_entity_set_parent(world, lid, crate);
    lum_entity_set_name(world, lid, "lid");
    return lum_entity_set_name(world, crate, "crate");
}

LUM_MODULE(.name = "probe", .declare = declare, .start = start);
