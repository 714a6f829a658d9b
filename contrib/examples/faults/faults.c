/* faults KIND: goes wrong at tick 30, to show the report. See lumina-debugging(7). */
#include "corruption.h"

#include <string.h>

enum {
    FATAL_TICK = 30
};

typedef struct enemy {
    const struct enemy *target;
    int health;
} enemy;

typedef struct room {
    const struct room *exit;
} room;

static lum_mutex *inventory, *world;
static lum_condition *arrival;
static lum_counter both_locked;

/* The compiler is to keep what these functions do, though it can see that nothing comes of it. */
static volatile int outcome;

/* It steps by 2 towards an odd number. */
static lum_status fault_spin(lum_engine *engine)
{
    (void)engine;
    for (volatile unsigned step = 0; step != 7; step += 2) { /* the spin */
    }
    return LUM_OK;
}

/* Makes sure of the bad timing that a real deadlock waits for. */
static lum_status lock_first(lum_mutex *mutex)
{
    const lum_status status = lum_mutex_lock(mutex);
    lum_counter_subtract(&both_locked, 1);
    return status == LUM_OK ? lum_counter_wait(&both_locked) : status;
}

static lum_status unlock_both(void)
{
    lum_mutex_unlock(world);
    return lum_mutex_unlock(inventory);
}

/* These two take the same locks in opposite orders. */
static lum_status fault_save(void *unused)
{
    (void)unused;
    if (lock_first(inventory) != LUM_OK || lum_mutex_lock(world) != LUM_OK) /* the deadlock in saving */
        return lum_error_status();
    return unlock_both();
}

static lum_status fault_load(void *unused)
{
    (void)unused;
    if (lock_first(world) != LUM_OK || lum_mutex_lock(inventory) != LUM_OK) /* the deadlock in loading */
        return lum_error_status();
    return unlock_both();
}

/* It waits without asking whether the signal has come already. */
static lum_status fault_await_player(void *unused)
{
    (void)unused;
    lum_status status = lum_mutex_lock(world);
    if (status == LUM_OK)
        status = lum_condition_wait(arrival, world); /* the lost signal */
    return status == LUM_OK ? lum_mutex_unlock(world) : status;
}

/* The enemy has no target. A sanitizer would stop it before the processor does. */
__attribute__((no_sanitize("undefined"))) static lum_status fault_attack(void *data)
{
    const enemy *attacker = data;
    outcome = attacker->target->health; /* the crash */
    return LUM_OK;
}

/* It does not remember where it has been. */
static void fault_explore(const room *here)
{
    if (here->exit)
        fault_explore(here->exit); /* the overflow */
    outcome = here->exit != NULL;
}

static lum_status fault_map_rooms(void *first)
{
    fault_explore(first);
    return LUM_OK;
}

static lum_status run_job(lum_engine *engine, const char *name, lum_job_function *run, void *data)
{
    lum_counter done = { 0 };
    const lum_status status =
        lum_job_submit(lum_engine_scheduler(engine), LUM_JOB(.name = name, .run = run, .data = data, .counter = &done));
    return status == LUM_OK ? lum_counter_wait(&done) : status;
}

static lum_status fault_deadlock(lum_engine *engine)
{
    if (!(inventory = lum_mutex_create("inventory")) || !(world = lum_mutex_create("world")))
        return lum_error_status();
    lum_counter_add(&both_locked, 2);
    const lum_status status = lum_job_submit(lum_engine_scheduler(engine), LUM_JOB(.name = "save", .run = fault_save));
    return status == LUM_OK ? run_job(engine, "load", fault_load, NULL) : status;
}

static lum_status fault_lost_signal(lum_engine *engine)
{
    if (!(world = lum_mutex_create("world")) || !(arrival = lum_condition_create("player arrived")))
        return lum_error_status();
    lum_condition_signal(arrival);
    return run_job(engine, "greet", fault_await_player, NULL);
}

static lum_status fault_crash(lum_engine *engine)
{
    return run_job(engine, "attack", fault_attack, &(enemy){ .health = 100 });
}

static lum_status fault_overflow(lum_engine *engine)
{
    room hall, cellar = { &hall };
    hall.exit = &cellar;
    return run_job(engine, "map", fault_map_rooms, &hall);
}

/* It waits for a flag that nobody will set. */
static lum_status fault_await_upload(void *unused)
{
    (void)unused;
    while (!outcome) { /* the stuck command */
    }
    return LUM_OK;
}

static lum_status fault_render(lum_engine *engine)
{
    return lum_render_submit(engine, LUM_COMMAND(.name = "upload terrain", .run = fault_await_upload));
}

static struct kind {
    const char *name;
    lum_status (*run)(lum_engine *engine);
} kinds[] = {
    { "spin", fault_spin },   { "deadlock", fault_deadlock }, { "lost-signal", fault_lost_signal },
    { "crash", fault_crash }, { "overflow", fault_overflow }, { "render", fault_render },
};

static lum_status misbehave(lum_batch *batch)
{
    const struct kind *chosen = batch->data;
    if (batch->tick != FATAL_TICK)
        return LUM_OK;
    LUM_LOG_INFO("faults", "here comes the %s", chosen->name);
    return chosen->run(batch->engine);
}

static const char *kind_of(const lum_engine *engine)
{
    return lum_engine_argument_count(engine) == 1 ? lum_engine_argument(engine, 0) : "";
}

static lum_status declare(lum_engine *engine)
{
    const char *name = kind_of(engine);
    if (strcmp(name, "corruption") == 0)
        return corruption_declare(engine);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(name, kinds[i].name) == 0)
            return lum_system_add(lum_engine_world(engine),
                                  LUM_SYSTEM(.name = "misbehave", .run = misbehave, .data = &kinds[i]));
    lum_engine_quit(engine, 2);
    return lum_fail(LUM_ERROR_INVALID,
                    "usage: lumina-run [OPTION...] faults spin|deadlock|lost-signal|crash|overflow|render|corruption");
}

static lum_status start(lum_engine *engine)
{
    return strcmp(kind_of(engine), "corruption") == 0 ? corruption_start(engine) : LUM_OK;
}

LUM_MODULE(.name = "faults", .declare = declare, .start = start);
