/* The effects and the music: what they are made of, and when they play. */
#include "client.h"
#include "synth.h"

enum {
    BAR_COUNT = 4,
    STEPS_A_BAR = 16,
    STEP_COUNT = BAR_COUNT * STEPS_A_BAR,
};

static const float step_seconds = 0.115f, earshot = 1400;

/* A singleton. */
typedef struct heard {
    match_phase phase;
} heard;

static lum_component HEARD;
static lum_asset effects[KIND_COUNT], fanfare, dirge, music;

static lum_asset make_effect(lum_engine *engine, const char *name, note only)
{
    return synthesize(engine, name, only.seconds, &only, 1);
}

static lum_asset make_jingle(lum_engine *engine, const char *name, const float pitches[4])
{
    note notes[4];
    for (int i = 0; i < 4; i++)
        notes[i] = (note){ .start = 0.16f * (float)i, .seconds = 1, .pitch = pitches[i], .gain = 0.2f };
    return synthesize(engine, name, 1.5f, notes, 4);
}

/* An arpeggio over a bass, a drum and a cymbal, through A minor, F, C and G. */
static lum_asset make_music(lum_engine *engine)
{
    static const float chords[BAR_COUNT][4] = { { 0, 3, 7, 12 }, { -4, 0, 3, 8 }, { 3, 7, 10, 15 }, { -2, 2, 5, 10 } };
    note notes[2 * STEP_COUNT], *next = notes;
    for (int step = 0; step < STEP_COUNT; step++) {
        const float *chord = chords[step / STEPS_A_BAR], start = step_seconds * (float)step;
        *next++ = (note){ start, 0.25f, chord[step * 3 % 8 / 2] - 12, .gain = 0.06f };
        if (step % 4 == 0)
            *next++ = (note){ start, 0.18f, -20, .slide = -26, .gain = 0.22f };
        else if (step % 4 == 1)
            *next++ = (note){ start, 0.04f, 50, .noise = 1, .gain = 0.03f };
        else
            *next++ = (note){ start, 0.2f, chord[0] - 36, .gain = 0.15f };
    }
    return synthesize(engine, "music", step_seconds * STEP_COUNT, notes, 2 * STEP_COUNT);
}

/* Each kind is heard once in a tick: more would be a hiss. */
static lum_status sound_cues(lum_batch *batch)
{
    const lum_vec3 ear = camera_position(batch->world);
    lum_random random = lum_batch_random(batch, (lum_entity){ 0 });
    bool has_played[KIND_COUNT] = { false };
    size_t count;
    const cue *cues = lum_batch_events(batch, CUE, &count);
    for (size_t i = 0; i < count; i++) {
        const body_kind kind = cues[i].kind;
        const lum_vec3 offset = lum_vec3_scale(lum_vec3_subtract(cues[i].position, ear), 1 / earshot);
        const float gain = 1 - lum_vec3_length(offset);
        if (kind >= KIND_COUNT || !effects[kind].id || has_played[kind] || !(gain > 0))
            continue;
        has_played[kind] = true;
        lum_sound_play(batch->engine, LUM_PLAY(.sound = effects[kind], .gain = gain, .pan = offset.x,
                                               .pitch = lum_random_between(&random, 0.85f, 1.2f)));
    }
    return LUM_OK;
}

static lum_status sound_ending(lum_batch *batch)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    heard *last = lum_singleton_write(batch->world, HEARD);
    if (last->phase == PHASE_PLAYING && (game->phase == PHASE_WON || game->phase == PHASE_LOST))
        lum_sound_play(batch->engine, LUM_PLAY(.sound = game->phase == PHASE_WON ? fanfare : dirge));
    last->phase = game->phase;
    return LUM_OK;
}

void declare_sound(lum_engine *engine)
{
    effects[KIND_SHOT] = make_effect(engine, "shot", (note){ 0, 0.09f, 14, .slide = -22, .gain = 0.07f });
    effects[KIND_WRECK] = make_effect(engine, "pop", (note){ 0, 0.1f, 26, .slide = -24, .noise = 0.7f, .gain = 0.1f });
    effects[KIND_BLAST] = make_effect(engine, "boom", (note){ 0, 0.5f, 12, .slide = -30, .noise = 1, .gain = 0.22f });
    effects[KIND_CRASH] = make_effect(engine, "crash", (note){ 0, 1.1f, 6, .slide = -44, .noise = 0.6f, .gain = 0.5f });
    effects[KIND_NOVA] = make_effect(engine, "nova", (note){ 0, 1, -26, .slide = 52, .noise = 0.3f, .gain = 0.4f });
    fanfare = make_jingle(engine, "fanfare", (const float[]){ 3, 7, 10, 15 });
    dirge = make_jingle(engine, "dirge", (const float[]){ -5, -6, -9, -12 });
    music = make_music(engine);

    lum_world *world = lum_engine_world(engine);
    HEARD = LUM_SINGLETON(world, heard, LUM_FIELD(heard, phase));
    lum_system_add(world, LUM_SYSTEM(.name = "sound cues", .run = sound_cues, .stage = LUM_STAGE_ANIMATION,
                                     .reads = { CUE }, .reads_others = { LUM_TRANSFORM }));
    lum_system_add(world, LUM_SYSTEM(.name = "sound ending", .run = sound_ending, .stage = LUM_STAGE_ANIMATION,
                                     .reads = { MATCH }, .writes = { HEARD }));
}

lum_status start_music(lum_engine *engine)
{
    const lum_entity voice = lum_sound_play(
        engine, LUM_PLAY(.sound = music, .bus = LUM_BUS_MUSIC, .flags = LUM_VOICE_LOOPING | LUM_VOICE_FREEZES));
    return voice.id ? LUM_OK : lum_error_status();
}
