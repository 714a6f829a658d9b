/* What the game sounds like. The music is long enough to be streamed from its file. */
#include "islands.h"

typedef struct effect {
    const char *file;
    float pitch;
} effect;

static const effect effects[] = {
    [JUMPED] = { "jump.wav", 1 },         [TOOK_COIN] = { "chime.wav", 1 },
    [WAS_SEEN] = { "alarm.wav", 1 },      [STOMPED] = { "thud.wav", 1.6f },
    [WAS_HURT] = { "thud.wav", 0.7f },    [PRESSED_PLATE] = { "chime.wav", 0.5f },
    [RAISED_FLAG] = { "fanfare.wav", 2 }, [REACHED_BEACON] = { "fanfare.wav", 1 },
};

/* The ears are at the camera, some way behind the hero. */
static const float nearby = 8;

void start_music(lum_engine *engine)
{
    lum_sound_play(engine, LUM_PLAY(.sound = lum_asset_load(engine, "music.wav"), .bus = LUM_BUS_MUSIC, .gain = 0.6f,
                                    .fade_in = 1, .flags = LUM_VOICE_LOOPING));
}

void start_hum(lum_engine *engine, lum_entity machine)
{
    lum_sound_play(engine, LUM_PLAY(.sound = lum_asset_load(engine, "hum.wav"), .emitter = machine, .gain = 0.5f,
                                    .flags = LUM_VOICE_LOOPING | LUM_VOICE_FREEZES));
}

static void play_at(lum_engine *engine, effect played, lum_vec3 place)
{
    lum_sound_play(engine, LUM_PLAY(.sound = lum_asset_load(engine, played.file), .pitch = played.pitch,
                                    .position = &place, .min_distance = nearby));
}

static lum_status make_noise(lum_batch *batch)
{
    size_t count;
    const happening *news = lum_batch_events(batch, HAPPENING, &count);
    for (size_t i = 0; i < count; i++)
        play_at(batch->engine, effects[news[i].what], news[i].place);

    const lum_animation_event *moves = lum_batch_events(batch, LUM_ANIMATION_EVENT, &count);
    for (size_t i = 0; i < count; i++) {
        if (moves[i].kind == LUM_ANIMATION_MARKED)
            play_at(batch->engine, (effect){ "step.wav", moves[i].mark ? 1 : 1.15f },
                    position_of(batch, moves[i].entity));
    }
    return LUM_OK;
}

/* What `declare` names is loaded ahead of its first use, and kept. */
void declare_sounds(lum_engine *engine)
{
    lum_asset_load(engine, "step.wav");
    for (size_t i = 0; i < sizeof effects / sizeof *effects; i++)
        lum_asset_load(engine, effects[i].file);
    lum_system_add(lum_engine_world(engine),
                   LUM_SYSTEM(.name = "make noise", .run = make_noise, .stage = LUM_STAGE_AUDIO,
                              .reads = { HAPPENING, LUM_ANIMATION_EVENT }, .reads_others = { LUM_TRANSFORM }));
}
