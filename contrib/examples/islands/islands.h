/* What the parts of the game share.
 *
 * The keys or the bot fill in the `intent`. The hero, the guards and the things act, and tell of it with a `happening`.
 * The rules turn those into `progress`, which the HUD and the menus show. */
#pragma once

#include <lumina.h>

typedef struct intent {
    lum_vec3 walk; /* in the world's axes, and no longer than 1 */
    float orbit;   /* of the camera, from -1 to 1 */
    bool jump, confirm, pause, restore;
} intent;

typedef enum deed {
    JUMPED,
    TOOK_COIN,
    WAS_SEEN,
    STOMPED,
    WAS_HURT,
    PRESSED_PLATE,
    RAISED_FLAG,
    REACHED_BEACON,
} deed;

typedef struct happening {
    deed what;
    lum_vec3 place;
} happening;

typedef enum phase {
    AT_TITLE,
    PLAYING,
    PAUSED,
    WON,
    LOST,
} phase;

/* The player has chosen to play, in the menu of that phase. */
typedef struct confirmation {
    phase phase;
} confirmation;

typedef struct progress {
    phase phase;
    uint32_t phase_ticks;
    int hearts, coins, score;
    float seconds_left;
    lum_vec3 checkpoint;
    char notice[64];
    uint32_t notice_ticks; /* for which it is still shown */
} progress;

/* The player's choices, from the command line. */
typedef struct choices {
    bool has_bot, continues;
} choices;

#define UP lum_vec3_make(0, 1, 0)
#define GOLD LUM_RGB(0xffcf3f)

extern lum_component INTENT, CONFIRMATION, HAPPENING, PROGRESS, HERO;
extern choices chosen;

/* Each declares the types of one part, and adds its systems. */
void declare_keys(lum_engine *engine);
void declare_bot(lum_engine *engine);
void declare_hero(lum_engine *engine);
void declare_guards(lum_engine *engine);
void declare_things(lum_engine *engine);
void declare_rules(lum_engine *engine);
void declare_camera(lum_engine *engine);
void declare_sounds(lum_engine *engine);
void declare_hud(lum_engine *engine);
void declare_menus(lum_engine *engine);
void declare_saves(lum_engine *engine);

/* Parts of the menus. */
void show_bindings(lum_engine *engine);
void show_saves(lum_engine *engine, bool can_save);

/* The save that is made at each flag. */
const char *flag_slot(void);

/* These put something into the world. A `place` is on the ground. */
void build_level(lum_engine *engine);
void spawn_hero(lum_engine *engine, lum_vec3 place);
void spawn_camera(lum_engine *engine);
void spawn_guard(lum_engine *engine, lum_vec3 from, lum_vec3 to, lum_vec3 post, float reach);
void spawn_coin(lum_engine *engine, lum_vec3 place);
void spawn_crate(lum_engine *engine, lum_vec3 place);
void spawn_flag(lum_engine *engine, lum_vec3 place);
void spawn_beacon(lum_engine *engine, lum_vec3 place);
lum_entity spawn_raft(lum_engine *engine, const char *name, lum_vec3 from, lum_vec3 to, bool is_moored);
void spawn_plate(lum_engine *engine, lum_vec3 place, lum_entity moored);
void start_music(lum_engine *engine);
void start_hum(lum_engine *engine, lum_entity machine);

/* Sets the progress to that of a new game. */
void begin_progress(lum_world *world, phase first);

/* For a system with HAPPENING in its .writes. */
static inline void tell(const lum_batch *batch, deed what, lum_vec3 place)
{
    lum_world_emit(batch->world, HAPPENING, &(happening){ what, place });
}

/* For a system with LUM_TRANSFORM in its .reads_others. */
static inline lum_vec3 position_of(const lum_batch *batch, lum_entity entity)
{
    const lum_transform *transform = lum_entity_read(batch->world, entity, LUM_TRANSFORM);
    return transform ? transform->position : lum_vec3_make(0, 0, 0);
}

static inline lum_vec3 level_way(lum_vec3 from, lum_vec3 to)
{
    return lum_vec3_make(to.x - from.x, 0, to.z - from.z);
}

/* Turns a walker a little further toward where it is going. */
static inline void face(lum_transform *walker, lum_vec3 way, float dt)
{
    if (lum_vec3_length(way) > 0.1f)
        walker->rotation = lum_quat_slerp(walker->rotation, lum_quat_looking(way), lum_min(12 * dt, 1));
}
