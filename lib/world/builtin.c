/* The types and the system that every world has. */
#include "world/builtin.h"

#include "world/world.h"

static lum_status count_down(lum_batch *batch)
{
    /* Less than this is the error of adding up ticks, so that one second at 60 Hz is 60 ticks. */
    static const double negligible = 1e-9;
    const double dt = batch->world->schedule.step;
    lum_lifetime *lifetimes = lum_batch_write(batch, LUM_LIFETIME);
    lum_status status = LUM_OK;
    for (size_t i = 0; dt > 0 && status == LUM_OK && i < batch->count; i++)
        if ((lifetimes[i].seconds -= dt) < negligible)
            status = lum_entity_destroy(batch->world, batch->entities[i]);
    return status;
}

#define TRANSFORM(type_name)                                                                  \
    LUM_BUILTIN_NAMED(lum_transform, type_name, LUM_KIND_COMPONENT, &LUM_TRANSFORM_IDENTITY,  \
                      LUM_FIELD(lum_transform, position), LUM_FIELD(lum_transform, rotation), \
                      LUM_FIELD(lum_transform, scale), LUM_FIELD(lum_transform, reserved))

typedef struct byte {
    uint8_t value;
} byte;

lum_status lum_world_declare_each(lum_world *world, const lum_builtin *builtins, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (lum_world_declare_builtin(world, builtins[i].id, builtins[i].desc, builtins[i].setter) != LUM_OK)
            return lum_error_status();
    return LUM_OK;
}

lum_status lum_world_declare_builtins(lum_world *world)
{
    const lum_builtin builtins[] = {
        { LUM_TRANSFORM, TRANSFORM("lum_transform"), NULL },
        { LUM_GLOBAL_TRANSFORM, TRANSFORM("lum_global_transform"), "LUM_TRANSFORM" },
        { LUM_FAMILY,
          LUM_BUILTIN(lum_family, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_family, parent),
                      LUM_FIELD(lum_family, first_child), LUM_FIELD(lum_family, next_sibling),
                      LUM_FIELD(lum_family, previous_sibling)),
          "lum_entity_set_parent" },
        { LUM_NAME, LUM_BUILTIN(lum_name, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_name, text)), "lum_entity_set_name" },
        { LUM_LIFETIME,
          LUM_BUILTIN(lum_lifetime, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_lifetime, seconds),
                      LUM_FIELD(lum_lifetime, reserved)),
          NULL },
        { LUM_PERSISTENT, LUM_DESC(lum_component_desc, .name = "lum_persistent"), NULL },
        { LUM_LEVEL_BEGUN,
          LUM_BUILTIN(lum_level_begun, LUM_KIND_EVENT, NULL, LUM_FIELD(lum_level_begun, level),
                      LUM_FIELD(lum_level_begun, reserved)),
          NULL },
        { LUM_BYTES, LUM_BUILTIN_NAMED(byte, "lum_bytes", LUM_KIND_BUFFER, NULL, LUM_FIELD(byte, value)), NULL },
    };
    if (lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins)) != LUM_OK)
        return lum_error_status();
    return lum_system_add(world, LUM_SYSTEM(.name = "lum_lifetimes", .run = count_down, .stage = LUM_STAGE_LIFECYCLE,
                                            .writes = { LUM_LIFETIME }));
}
