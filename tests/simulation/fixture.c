#include "simulation/fixture.h"

#include <stdlib.h>

record gather_record(void)
{
    const void *bytes;
    size_t size;
    REQUIRE_OK(LUM_CALL_SUBSYSTEMS(engine, gather_input));
    REQUIRE_OK(lum_input_take(engine->input, &bytes, &size));
    return (record){ memcpy(malloc(size + 1), bytes, size), size };
}

void step_with(record input)
{
    REQUIRE_OK(lum_simulation_step(engine->simulation, input.bytes, input.size));
}

void step(void)
{
    step_with((record){ 0 });
}

lum_checkpoint *checkpoint(void)
{
    lum_checkpoint *made = lum_simulation_checkpoint(engine->simulation);
    REQUIRE_OK(STATUS_OF(made));
    return made;
}

void rewind_to(const lum_checkpoint *target)
{
    REQUIRE_OK(lum_simulation_rewind(engine->simulation, target));
}

void confirm(void)
{
    lum_simulation_confirm(engine->simulation, engine->simulation->tick);
}

void present(void)
{
    LUM_NOTIFY_SUBSYSTEMS(engine, present_tick);
}

lum_asset add_tone(const char *name, double seconds)
{
    const size_t count = lround(seconds * 48000);
    float *samples = malloc(count * sizeof *samples);
    for (size_t i = 0; i < count; i++)
        samples[i] = 0.25 * sin(2 * M_PI * 440 * i / 48000);
    const lum_asset sound =
        lum_asset_create(engine, LUM_ASSET(.name = name, .sound = LUM_SOUND_DATA(48000, 1, count, samples)));
    free(samples);
    REQUIRE(sound.id);
    return sound;
}
