/* seek seek|tick FILE OPTION: prints the microseconds that one takes in `pile 200`, for workloads/timeline.cpp. It is a
 * program of its own because the shared library does not export the timeline. */
#include "timeline/playback.h"

#include <lumina.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    TICKS = 10 * 60 * 60,
    SEEKS = 300,
};

extern const lum_module lum_module_entry; /* the example's */
static uint64_t hashes[TICKS + 1];

static void require(bool condition)
{
    if (condition)
        return;
    fprintf(stderr, "seek: a call failed, or a seek was wrong: %s\n", lum_error_message());
    exit(1);
}

/* The last of the words is NULL. */
static lum_engine *start(char *const *words)
{
    int count = 0;
    while (words[count])
        count++;
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = count, .argv = words, .module = &lum_module_entry));
    require(engine && lum_engine_start(engine) == LUM_OK);
    return engine;
}

static void stop(lum_engine *engine)
{
    require(lum_engine_stop(engine) == 0);
    lum_engine_destroy(engine);
}

/* With no recording, no hash and no history. */
static double mean_tick(char *option)
{
    char *const words[] = { "pile", option, "200", NULL };
    lum_engine *engine = start(words);
    const lum_time began = lum_clock_now();
    require(lum_engine_step(engine, TICKS) == LUM_OK);
    const lum_time spent = lum_clock_now() - began;
    stop(engine);
    return (double)spent / 1e3 / TICKS;
}

static void record(char *path, char *option)
{
    char *const words[] = { "pile", option, "--record", path, "200", NULL };
    lum_engine *engine = start(words);
    for (size_t tick = 0; tick <= TICKS; tick++)
        require((!tick || lum_engine_step(engine, 1) == LUM_OK) &&
                lum_world_hash(engine->world, &hashes[tick]) == LUM_OK);
    stop(engine);
}

/* It includes the frame that shows the result. */
static lum_time time_seek(lum_engine *engine, uint64_t tick)
{
    lum_timeline *timeline = lum_timeline_of(engine);
    uint64_t hash;
    const lum_time began = lum_clock_now();
    require(lum_playback_seek_tick(timeline, tick) == LUM_OK);
    while (timeline->is_seeking)
        require(lum_engine_step(engine, 1) == LUM_OK);
    const lum_time spent = lum_clock_now() - began;
    require(lum_world_hash(engine->world, &hash) == LUM_OK && hash == hashes[tick]);
    return spent;
}

static double mean_seek(char *path, char *option)
{
    char *const words[] = { "pile", option, "--log-level=error", "--timeline=256", "--replay", path, NULL };
    record(path, option);
    lum_engine *engine = start(words);
    lum_random random = lum_world_random(engine->world, 0);
    lum_time spent = 0;
    time_seek(engine, TICKS);
    for (size_t i = 0; i < SEEKS; i++)
        spent += time_seek(engine, lum_random_index(&random, TICKS + 1));
    stop(engine);
    return (double)spent / 1e3 / SEEKS;
}

int main(int argc, char **argv)
{
    require(argc == 4);
    printf("%f\n", strcmp(argv[1], "tick") == 0 ? mean_tick(argv[3]) : mean_seek(argv[2], argv[3]));
    return 0;
}
