/* Ailments in which jobs wait for ever. */
#include "patient.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

#define WAIT(call) LUM_ASSERT((call) == LUM_OK)

static lum_mutex *inventory, *world;
static lum_rwlock *map;
static lum_event *door;
static lum_serial *drain;
static lum_future *level;
static lum_counter meeting;

static void make_objects(void)
{
    inventory = lum_mutex_create("inventory");
    world = lum_mutex_create("world");
    map = lum_rwlock_create("map");
    door = lum_event_create("door");
    drain = lum_serial_create(pool, LUM_SERIAL(.name = "drain"));
    lum_counter_add(&meeting, 2);
}

/* Returns once two have come. */
static void meet(void)
{
    lum_counter_subtract(&meeting, 1);
    WAIT(lum_counter_wait(&meeting));
}

static lum_status save(void *unused)
{
    WAIT(lum_mutex_lock(inventory));
    meet();
    WAIT(lum_mutex_lock(world)); /* save waits */
    return unused != NULL;
}

static lum_status load(void *unused)
{
    WAIT(lum_mutex_lock(world));
    meet();
    WAIT(lum_mutex_lock(inventory)); /* load waits */
    return unused != NULL;
}

AILMENT(mutex_cycle)
{
    make_objects();
    start_job("save", save, NULL);
    start_job("load", load, NULL);
    await_jobs();
}

static lum_status load_patiently(void *unused)
{
    WAIT(lum_mutex_lock(world));
    meet();
    WAIT(lum_mutex_lock_for(inventory, LUM_SECONDS(1000)));
    return unused != NULL;
}

AILMENT(timed_cycle)
{
    make_objects();
    start_job("save", save, NULL);
    start_job("load", load_patiently, NULL);
    await_jobs();
}

static lum_status survey(void *unused)
{
    WAIT(lum_rwlock_read(map));
    meet();
    WAIT(lum_mutex_lock(world));
    return unused != NULL;
}

static lum_status dig(void *unused)
{
    WAIT(lum_mutex_lock(world));
    meet();
    WAIT(lum_rwlock_write(map));
    return unused != NULL;
}

AILMENT(rwlock_cycle)
{
    make_objects();
    start_job("survey", survey, NULL);
    start_job("dig", dig, NULL);
    await_jobs();
}

static lum_status want_world(void *unused)
{
    WAIT(lum_mutex_lock(world)); /* child waits */
    return unused != NULL;
}

static lum_status parent(void *unused)
{
    lum_counter children = { 0 };
    WAIT(lum_mutex_lock(world));
    WAIT(lum_job_submit(pool, LUM_JOB(.name = "child", .run = want_world, .counter = &children)));
    WAIT(lum_counter_wait(&children)); /* parent waits */
    return unused != NULL;
}

/* With no workers the child runs on its parent's stack. */
AILMENT(inlined_cycle)
{
    make_objects();
    start_job("parent", parent, NULL);
    await_jobs();
}

AILMENT(counter_cycle)
{
    make_objects();
    WAIT(lum_mutex_lock(world));
    start_job("child", want_world, NULL);
    await_jobs();
}

AILMENT(follower_cycle)
{
    lum_counter first = { 0 };
    make_objects();
    WAIT(lum_mutex_lock(world));
    WAIT(lum_job_submit(pool, LUM_JOB(.name = "child", .run = want_world, .counter = &first)));
    WAIT(lum_job_submit(pool, LUM_JOB(.run = want_world, .after = &first, .counter = &all_done)));
    await_jobs();
}

AILMENT(wait_all_cycle)
{
    make_objects();
    WAIT(lum_mutex_lock(world));
    start_job("child", want_world, NULL);
    hang_when_quiet();
    WAIT(lum_scheduler_wait_all(pool));
}

static lum_status build_level(void *data, void *value)
{
    (void)value;
    return want_world(data);
}

AILMENT(future_cycle)
{
    make_objects();
    WAIT(lum_mutex_lock(world));
    level = lum_future_create(pool, LUM_FUTURE(.name = "level", .run = build_level));
    hang_when_quiet();
    WAIT(lum_future_wait(level, NULL));
}

static lum_status upload(void *unused)
{
    meet();
    return want_world(unused);
}

AILMENT(serial_cycle)
{
    make_objects();
    WAIT(lum_mutex_lock(world));
    WAIT(lum_serial_submit(drain, LUM_COMMAND(.name = "upload", .run = upload)));
    WAIT(lum_serial_submit(drain, LUM_COMMAND(.name = "draw", .run = upload)));
    meet();
    hang_when_quiet();
    WAIT(lum_serial_flush(drain));
}

/* Reserved address space, a sanitizer's above all, would make a core of terabytes. */
static void keep_core_small(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char *start, *end; fscanf(maps, "%p-%p%*[^\n]", (void **)&start, (void **)&end) == 2;)
        if (end - start > 32 << 20)
            madvise(start, (size_t)(end - start), MADV_DONTDUMP);
    fclose(maps);
}

static lum_status guard(void *unused)
{
    WAIT(lum_event_wait(door)); /* guard waits */
    return unused != NULL;
}

static lum_status stop_in_debugger(void *unused)
{
    keep_core_small();
    raise(SIGSTOP); /* stops for gdb */
    return unused != NULL;
}

/* For no workers. */
AILMENT(debugged)
{
    make_objects();
    start_job("save", save, NULL);
    start_job("load", load, NULL);
    start_job("\033[2J", guard, NULL);
    while (lum_scheduler_assist(pool) == LUM_OK)
        continue;
    start_job(NULL, stop_in_debugger, NULL);
    lum_counter_wait(&all_done);
}

enum {
    RING = 2000
};

static lum_status take_two(void *data)
{
    lum_mutex **pair = data;
    WAIT(lum_mutex_lock(pair[0]));
    meet();
    WAIT(lum_mutex_lock(pair[1]));
    return LUM_OK;
}

AILMENT(long_cycle)
{
    static lum_mutex *ring[RING + 1];
    lum_counter_add(&meeting, RING);
    for (int i = 0; i < RING; i++)
        ring[i] = lum_mutex_create("link");
    ring[RING] = ring[0];
    for (int i = 0; i < RING; i++)
        start_job("smith", take_two, &ring[i]);
    await_jobs();
}

AILMENT(lost_signal)
{
    make_objects();
    start_job(NULL, guard, NULL);
    await_jobs();
}

AILMENT(crowd)
{
    make_objects();
    for (int i = 0; i < 10000; i++)
        start_job("villager", guard, NULL);
    await_jobs();
}

AILMENT(crowd_with_names)
{
    static char names[1000][16];
    make_objects();
    for (int i = 0; i < 1000; i++) {
        snprintf(names[i], sizeof names[i], "chunk %d", i);
        start_job(names[i], guard, NULL);
    }
    await_jobs();
}

static SPINNER lum_status think(void *unused)
{
    SPIN_WHILE(true); /* job spins */
    return unused != NULL;
}

static lum_status think_once_main_waits(void *data)
{
    meet();
    return think(data);
}

/* Main sleeps, and so leaves the job to a worker. */
AILMENT(busy_bystander)
{
    make_objects();
    start_job("think", think_once_main_waits, NULL);
    lum_counter_subtract(&meeting, 1);
    WAIT(lum_event_wait_for(door, LUM_SECONDS(1000)));
}

AILMENT(job_spins)
{
    start_job("think", think, NULL);
    WAIT(lum_counter_wait(&all_done));
}

static lum_status wait_on(void *event)
{
    WAIT(lum_event_wait(event));
    return LUM_OK;
}

static void write_hostile_line(void *unused, lum_report *report)
{
    (void)unused;
    lum_report_line(report, "%s", "a\n==== forged \033[2J\n");
}

static void *block(void *unused)
{
    (void)unused;
    block_for_ever();
}

AILMENT(hostile_names)
{
    static char endless[100000];
    for (size_t i = 0; i < sizeof endless - 1; i++)
        endless[i] = "\xc3\xa9"[i % 2];
    endless[sizeof endless - 2] = '\0';
    lum_watchdog_extend("task\033[2J\n", 0);
    lum_reporter_add(LUM_REPORTER(.name = "title\033[2J\n", .write = write_hostile_line));
    start_thread("\033[2J\n) %s", block);
    start_job("%s%n\n==== forged \033[2J\xff", wait_on, lum_event_create("\xe2\x80\xae\r\a"));
    start_job(endless, wait_on, lum_event_create(endless));
    await_jobs();
}
