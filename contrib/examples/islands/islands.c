/* islands [--bot] [--continue]: run and jump from island to island, and reach the beacon before the time is up. */
#include "islands.h"

#include <string.h>

lum_component INTENT, CONFIRMATION, HAPPENING, PROGRESS, HERO;
choices chosen;

static lum_status read_choices(lum_engine *engine)
{
    const char *word;
    for (size_t i = 0; (word = lum_engine_argument(engine, i)); i++) {
        if (strcmp(word, "--bot") == 0) {
            chosen.has_bot = true;
        } else if (strcmp(word, "--continue") == 0) {
            chosen.continues = true;
        } else {
            lum_engine_quit(engine, 2);
            return lum_fail(LUM_ERROR_INVALID, "usage: lumina-run [OPTION...] islands [--bot] [--continue]");
        }
    }
    return LUM_OK;
}

/* They are small, and the hero must not arrive before the ground. */
static lum_status load_models(lum_engine *engine)
{
    static const char *const names[] = { "beacon.glb", "cloud.glb", "coin.glb",   "crate.glb", "flag.glb",
                                         "guard.glb",  "hero.glb",  "island.glb", "raft.glb",  "tree.glb" };
    enum {
        COUNT = sizeof names / sizeof *names
    };
    lum_asset models[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        models[i] = lum_asset_load(engine, names[i]);
    return lum_asset_group_wait(engine, models, COUNT, LUM_FOREVER);
}

/* Systems of a stage that share a type run in the order in which they are added here. */
static lum_status declare(lum_engine *engine)
{
    if (read_choices(engine) != LUM_OK)
        return lum_error_status();

    lum_world *world = lum_engine_world(engine);
    INTENT = LUM_SINGLETON(world, intent, LUM_FIELD(intent, walk), LUM_FIELD(intent, orbit), LUM_FIELD(intent, jump),
                           LUM_FIELD(intent, confirm), LUM_FIELD(intent, pause), LUM_FIELD(intent, restore));
    CONFIRMATION = LUM_EVENT_TYPE(world, confirmation, LUM_FIELD(confirmation, phase));
    HAPPENING = LUM_EVENT_TYPE(world, happening, LUM_FIELD(happening, what), LUM_FIELD(happening, place));
    PROGRESS = LUM_SINGLETON(world, progress, LUM_FIELD(progress, phase), LUM_FIELD(progress, phase_ticks),
                             LUM_FIELD(progress, hearts), LUM_FIELD(progress, coins), LUM_FIELD(progress, score),
                             LUM_FIELD(progress, seconds_left), LUM_FIELD(progress, checkpoint),
                             LUM_FIELD(progress, notice), LUM_FIELD(progress, notice_ticks));
    HERO = LUM_TAG(world, "hero");
    declare_keys(engine);
    declare_bot(engine);
    declare_hero(engine);
    declare_guards(engine);
    declare_things(engine);
    declare_rules(engine);
    declare_camera(engine);
    declare_sounds(engine);
    declare_hud(engine);
    declare_menus(engine);
    declare_saves(engine);
    return load_models(engine);
}

static lum_status start(lum_engine *engine)
{
    begin_progress(lum_engine_world(engine), AT_TITLE);
    build_level(engine);
    return LUM_OK;
}

LUM_MODULE(.name = "islands", .declare = declare, .start = start);
