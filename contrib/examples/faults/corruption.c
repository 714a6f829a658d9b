/* Three carts on a road. One system spoils a value at tick 30, another makes NaN of it at tick 300, and a third crashes
 * on that at tick 600. lumina-debugging(7) follows it back from the report. */
#include "corruption.h"

enum {
    UNLOADING_TICK = 30,
    DEPARTURE_TICK = 300,
    CENSUS_TICK = 600,
};

typedef struct cart {
    float mass, cargo, speed, mile;
} cart;

typedef struct town {
    float mile;
    const struct town *next;
} town;

static const town nowhere = { INFINITY, NULL }, harbour = { 50, &nowhere }, market = { 10, &harbour };
static lum_component CART;

/* It takes the cargo for a part of the mass, and for the mule that is all of it. */
static lum_status unload(lum_batch *batch)
{
    cart *carts = lum_batch_write(batch, CART);
    for (size_t i = 0; batch->tick == UNLOADING_TICK && i < batch->count; i++) {
        carts[i].mass -= carts[i].cargo; /* the corruption */
        carts[i].cargo = 0;
    }
    return LUM_OK;
}

/* A sanitizer would stop these two before the processor does. */
__attribute__((no_sanitize("undefined"))) static lum_status drive(lum_batch *batch)
{
    cart *carts = lum_batch_write(batch, CART);
    for (size_t i = 0; batch->tick >= DEPARTURE_TICK && i < batch->count; i++) {
        carts[i].speed += (400 - 80 * carts[i].speed) / carts[i].mass * batch->dt;
        carts[i].mile += carts[i].speed * batch->dt;
    }
    return LUM_OK;
}

/* The last town is beyond every number. */
__attribute__((no_sanitize("undefined"))) static lum_status take_census(lum_batch *batch)
{
    const cart *carts = lum_batch_read(batch, CART);
    for (size_t i = 0; batch->tick == CENSUS_TICK && i < batch->count; i++) {
        const town *volatile next = &market;
        while (!(carts[i].mile <= next->mile)) /* the late crash */
            next = next->next;
        LUM_LOG_INFO("faults", "a cart is on its way to mile %g", next->mile);
    }
    return LUM_OK;
}

lum_status corruption_declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    CART = LUM_COMPONENT(world, cart, LUM_FIELD(cart, mass), LUM_FIELD(cart, cargo), LUM_FIELD(cart, speed),
                         LUM_FIELD(cart, mile));
    lum_system_add(world, LUM_SYSTEM(.name = "unload", .run = unload, .writes = { CART }));
    lum_system_add(world, LUM_SYSTEM(.name = "drive", .run = drive, .writes = { CART }));
    return lum_system_add(world, LUM_SYSTEM(.name = "census", .run = take_census, .reads = { CART }));
}

lum_status corruption_start(lum_engine *engine)
{
    static const struct {
        const char *name;
        cart cart;
    } fleet[] = { { "ox", { .mass = 900, .cargo = 300 } },
                  { "mule", { .mass = 120, .cargo = 120 } },
                  { "pony", { .mass = 200, .cargo = 40 } } };
    lum_world *world = lum_engine_world(engine);
    lum_status status = LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < sizeof fleet / sizeof *fleet; i++)
        status = lum_entity_set_name(world, LUM_SPAWN(world, { CART, &fleet[i].cart }), fleet[i].name);
    return status;
}
