/* The score, the hearts and the clock; the title, the pause and the end. */
#include "islands.h"

#include <stdio.h>

typedef struct settings {
    int hearts;
    float seconds;
} settings;

static lum_component SETTINGS;

void begin_progress(lum_world *world, phase first)
{
    const settings *given = lum_singleton_read(world, SETTINGS);
    progress *game = lum_singleton_write(world, PROGRESS);
    *game = (progress){ first, .hearts = given->hearts, .seconds_left = given->seconds, .checkpoint = { 0, 0, 2 } };
}

static void notify(progress *game, const char *text)
{
    snprintf(game->notice, sizeof game->notice, "%s", text);
    game->notice_ticks = 180;
}

static void enter(lum_world *world, progress *game, phase next)
{
    game->phase = next;
    game->phase_ticks = 0;
    lum_world_set_time_scale(world, next == PAUSED ? 0 : 1);
}

static void judge(const lum_batch *batch, progress *game, const happening *news)
{
    switch (news->what) {
    case TOOK_COIN:
        game->coins++;
        game->score += 100;
        break;
    case STOMPED:
        game->score += 250;
        break;
    case WAS_HURT:
        if (--game->hearts == 0)
            enter(batch->world, game, LOST);
        break;
    case PRESSED_PLATE:
        notify(game, "The lift is moving");
        break;
    case RAISED_FLAG:
        game->checkpoint = news->place;
        break;
    case REACHED_BEACON:
        game->score += 500 * game->hearts + 10 * (int)game->seconds_left;
        enter(batch->world, game, WON);
        break;
    default:
        break;
    }
}

static lum_status keep_score(lum_batch *batch)
{
    progress *game = lum_singleton_write(batch->world, PROGRESS);
    size_t count;
    const happening *news = lum_batch_events(batch, HAPPENING, &count);
    for (size_t i = 0; i < count && game->phase == PLAYING; i++)
        judge(batch, game, &news[i]);
    if (game->phase == PLAYING && (game->seconds_left = lum_max(game->seconds_left - batch->dt, 0)) == 0)
        enter(batch->world, game, LOST);
    game->phase_ticks++;
    game->notice_ticks -= game->notice_ticks > 0;
    return LUM_OK;
}

static lum_status report_saves(lum_batch *batch)
{
    progress *game = lum_singleton_write(batch->world, PROGRESS);
    size_t count;
    const lum_save_event *ended = lum_batch_events(batch, LUM_SAVE_EVENT, &count);
    for (size_t i = 0; i < count; i++) {
        if (ended[i].kind == LUM_SAVE_WRITTEN)
            notify(game, ended[i].status == LUM_OK ? "Progress saved" : "Progress could not be saved");
        else if (ended[i].status == LUM_ERROR_NOT_FOUND)
            notify(game, "There is no saved game");
        else
            notify(game, ended[i].status == LUM_OK ? "Welcome back" : "The saved game cannot be read");
    }
    return LUM_OK;
}

static lum_status change_phase(lum_batch *batch)
{
    const intent *wish = lum_singleton_read(batch->world, INTENT);
    progress *game = lum_singleton_write(batch->world, PROGRESS);
    if (wish->restore && game->phase != PLAYING)
        return lum_engine_load(batch->engine, flag_slot());
    if (wish->confirm && (game->phase == WON || game->phase == LOST))
        return lum_world_change_level(batch->world, 1);
    if (wish->pause && game->phase == PLAYING)
        enter(batch->world, game, PAUSED);
    else if ((wish->pause && game->phase == PAUSED) || (wish->confirm && game->phase != PLAYING))
        enter(batch->world, game, PLAYING);
    return LUM_OK;
}

/* It is in the first stage, so that no other system finds the world empty. */
static lum_status play_again(lum_batch *batch)
{
    size_t count;
    lum_batch_events(batch, LUM_LEVEL_BEGUN, &count);
    if (count) {
        begin_progress(batch->world, PLAYING);
        build_level(batch->engine);
    }
    return LUM_OK;
}

void declare_rules(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    SETTINGS = LUM_SINGLETON(world, settings, LUM_FIELD(settings, hearts), LUM_FIELD(settings, seconds),
                             LUM_INITIAL(&(settings){ .hearts = 3, .seconds = 180 }));
    lum_setting_add(engine, LUM_SETTING(.singleton = SETTINGS, .field = "hearts", .min = 1, .max = 9,
                                        .help = "how often the hero may be hurt"));
    lum_setting_add(engine, LUM_SETTING(.singleton = SETTINGS, .field = "seconds", .min = 1, .max = 3600,
                                        .help = "the time in which to reach the beacon"));
    lum_system_add(world, LUM_SYSTEM(.name = "play again", .run = play_again, .stage = LUM_STAGE_PHYSICS,
                                     .flags = LUM_SYSTEM_MAIN_THREAD, .reads = { LUM_LEVEL_BEGUN }));
    lum_system_add(
        world, LUM_SYSTEM(.name = "change phase", .run = change_phase, .reads = { INTENT }, .writes = { PROGRESS }));
    lum_system_add(world, LUM_SYSTEM(.name = "report saves", .run = report_saves, .reads = { LUM_SAVE_EVENT },
                                     .writes = { PROGRESS }));
    lum_system_add(world, LUM_SYSTEM(.name = "keep score", .run = keep_score, .stage = LUM_STAGE_AI,
                                     .reads = { HAPPENING }, .writes = { PROGRESS }));
}
