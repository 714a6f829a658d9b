/* Random job programs. A seed gives a tree of jobs, each a list of steps; the run checks that every job started once,
 * or never if it was refused, that locks exclude, that each wait returns what its jobs did, and that everything ends.
 *
 * No program can deadlock. A job waits only for its descendants, takes locks in rising order, and while it holds one
 * starts only children that take higher ones. Every other wait has a timeout, or is for something already under way.
 *
 * LUMINA_TEST_SEED is the first seed, and LUMINA_TEST_PROGRAMS how many to run on each pool. */
#include "base/random.h"
#include "job/pool.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_JOBS = 200,
    MAX_STEPS = 6,
    LOCKS = 4,
    TOKENS = 3,
    PERMITS = 2,
    LOOP_ITEMS = 9,
};

typedef enum action {
    SPAWN,
    SPAWN_AFTER, /* held back until the earlier children have ended */
    SPAWN_UNWAITED,
    JOIN,
    LOCK, /* until the job ends, or the next UNLOCK */
    UNLOCK,
    CANCEL,
    YIELD,
    SLEEP,
    BORROW_PERMIT,
    PASS_ITEM,
    SIGNAL,
    LOOP,
    COMMAND,
    ACTIONS,
} action;

typedef struct job job;

typedef struct step {
    action what;
    uint32_t choice;
    job *child;
} step;

struct job {
    step steps[MAX_STEPS];
    size_t step_count;
    lum_priority priority;
    size_t stack_size;
    int token; /* or -1 */
    bool fails;

    uint32_t first_lock; /* set by its parent: the lowest that it may take */
    bool submitted;
    bool excused; /* it may be refused */
    int starts;
    bool ended;
};

/* The even locks are mutexes, and the odd ones read-write locks. */
typedef struct lock {
    lum_mutex *mutex;
    lum_rwlock *rwlock;
    atomic_int readers, writers;
    int value;
} lock;

static struct {
    uint64_t seed;
    job jobs[MAX_JOBS];
    size_t job_count;
    lum_cancel_token tokens[TOKENS];
    lock locks[LOCKS];
    lum_semaphore *semaphore;
    lum_queue *queue;
    lum_event *event;
    lum_serial *serial;
    atomic_int permits_out, items, commands_due, writes;
    int commands_run;
} world;

#define EXPECT(condition) \
    ((condition) ? (void)0 : (void)ck_abort_msg("with seed %" PRIu64 ", %s is false", world.seed, #condition))

static job *invent_job(uint64_t *random, int depth)
{
    job *made = &world.jobs[world.job_count++];
    made->priority = (lum_priority)(lum_random_below(random, 2) ? 0 : lum_random_below(random, 5));
    made->stack_size = lum_random_below(random, 30) ? 0 : 600 * 1024;
    made->token = depth && !lum_random_below(random, 4) ? (int)lum_random_below(random, TOKENS) : -1;
    made->fails = !lum_random_below(random, 12);
    made->step_count = depth < 2 ? MAX_STEPS : lum_random_below(random, MAX_STEPS + 1);
    for (step *next = made->steps; next < made->steps + made->step_count; next++) {
        next->what = lum_random_below(random, 2 + (uint32_t)depth) < 1 ? SPAWN : lum_random_below(random, ACTIONS);
        next->choice = (uint32_t)lum_random_next(random);
        if (next->what < JOIN && world.job_count < MAX_JOBS && depth < 8)
            next->child = invent_job(random, depth + 1);
    }
    return made;
}

/* What one run of a job keeps on its stack. */
typedef struct frame {
    job *self;
    lum_counter children, followers;
    const step *unjoined;
    struct {
        uint32_t index;
        bool writing;
    } held[LOCKS];
    size_t held_count;
} frame;

static lum_status perform(void *data);

static uint32_t next_lock(const frame *run)
{
    return run->held_count ? run->held[run->held_count - 1].index + 1 : run->self->first_lock;
}

static void submit(job *child, lum_counter *counter, lum_counter *after)
{
    child->submitted = true;
    child->excused = child->token >= 0 || after;
    EXPECT(lum_job_submit(pool, LUM_JOB(.run = perform, .data = child, .counter = counter, .after = after,
                                        .cancel = child->token < 0 ? NULL : &world.tokens[child->token],
                                        .priority = child->priority, .stack_size = child->stack_size)) == LUM_OK);
}

static void spawn(frame *run, const step *now)
{
    if (!now->child)
        return;
    now->child->first_lock = now->what == SPAWN_UNWAITED ? 0 : next_lock(run);
    if (now->what == SPAWN_AFTER)
        submit(now->child, &run->followers, &run->children);
    else
        submit(now->child, now->what == SPAWN ? &run->children : NULL, NULL);
}

static lum_time patience(uint32_t choice)
{
    return LUM_MICROSECONDS(choice / 16 % 40);
}

static void join_one(frame *run, lum_counter *counter, action kind, const step *end, uint32_t choice)
{
    lum_status status = choice % 4 ? LUM_ERROR_TIMEOUT : lum_counter_wait_for(counter, patience(choice));
    if (status == LUM_ERROR_TIMEOUT)
        status = lum_counter_wait(counter);
    bool failed = false, refused = false;
    for (const step *past = run->unjoined; past < end; past++) {
        if (past->what != kind || !past->child)
            continue;
        EXPECT(past->child->starts ? past->child->ended : past->child->excused);
        failed |= past->child->starts && past->child->fails;
        refused |= !past->child->starts;
    }
    if (failed)
        EXPECT(status == LUM_ERROR_NOT_FOUND);
    else if (refused)
        EXPECT(status == LUM_ERROR_CANCELLED || (status == LUM_ERROR_NOT_FOUND && kind == SPAWN_AFTER));
    else
        EXPECT(status == LUM_OK);
}

static void join(frame *run, const step *end, uint32_t choice)
{
    join_one(run, &run->followers, SPAWN_AFTER, end, choice);
    join_one(run, &run->children, SPAWN, end, choice / 4);
    run->children = run->followers = (lum_counter){ 0 };
    run->unjoined = end;
}

static lum_status acquire(const lock *chosen, bool writing, lum_time timeout)
{
    if (chosen->mutex)
        return lum_mutex_lock_for(chosen->mutex, timeout);
    return (writing ? lum_rwlock_write_for : lum_rwlock_read_for)(chosen->rwlock, timeout);
}

/* It joins first, since the children so far may want this very lock. */
static void take_lock(frame *run, const step *now)
{
    const uint32_t index = next_lock(run) + now->choice % 2;
    if (index >= LOCKS)
        return;
    join(run, now, 1);
    lock *chosen = &world.locks[index];
    const bool writing = chosen->mutex || now->choice & 2, timed = now->choice & 4;
    const lum_status status = acquire(chosen, writing, timed ? patience(now->choice) : LUM_FOREVER);
    EXPECT(status == LUM_OK || (timed && status == LUM_ERROR_TIMEOUT));
    if (status != LUM_OK)
        return;
    ++*(writing ? &chosen->writers : &chosen->readers);
    run->held[run->held_count].index = index;
    run->held[run->held_count++].writing = writing;
}

static void drop_lock(frame *run)
{
    const bool writing = run->held[--run->held_count].writing;
    lock *chosen = &world.locks[run->held[run->held_count].index];
    EXPECT(writing ? chosen->writers == 1 && !chosen->readers : !chosen->writers && chosen->value >= 0);
    if (writing) {
        chosen->value++;
        world.writes++;
    }
    --*(writing ? &chosen->writers : &chosen->readers);
    EXPECT((chosen->mutex ? lum_mutex_unlock(chosen->mutex) : lum_rwlock_unlock(chosen->rwlock)) == LUM_OK);
}

static bool granted(lum_status status)
{
    EXPECT(status == LUM_OK || status == LUM_ERROR_TIMEOUT || (status == LUM_ERROR_CANCELLED && lum_cancelled()));
    return status == LUM_OK;
}

static void borrow_permit(uint32_t choice)
{
    if (!granted(lum_semaphore_wait_for(world.semaphore, choice % 2 ? LUM_FOREVER : patience(choice))))
        return;
    EXPECT(++world.permits_out <= PERMITS);
    lum_yield();
    world.permits_out--;
    EXPECT(lum_semaphore_post(world.semaphore, 1) == LUM_OK);
}

static void pass_item(uint32_t choice)
{
    if (choice % 2)
        world.items += granted(lum_queue_push_for(world.queue, &choice, patience(choice)));
    else
        world.items -= granted(lum_queue_pop_for(world.queue, &choice, patience(choice)));
}

static void use_event(uint32_t choice)
{
    if (choice % 4 < 2)
        granted(lum_event_wait_for(world.event, patience(choice)));
    else
        (choice % 2 ? lum_event_set : lum_event_reset)(world.event);
}

static lum_status visit(void *visits, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        ((int *)visits)[i]++;
    if (begin == LOOP_ITEMS / 2)
        lum_yield();
    return LUM_OK;
}

static void loop(void)
{
    int visits[LOOP_ITEMS] = { 0 };
    const bool whole = granted(lum_parallel_for(pool, LUM_FOR(.count = LOOP_ITEMS, .run = visit, .data = visits)));
    for (size_t i = 0; i < LOOP_ITEMS; i++)
        EXPECT(visits[i] == 1 || (!whole && visits[i] == 0));
}

static lum_status obey(void *obeyed)
{
    const int before = world.commands_run;
    if (before % 4 == 0)
        lum_yield();
    world.commands_run = before + 1;
    if (obeyed)
        *(bool *)obeyed = true;
    return LUM_OK;
}

static void command(uint32_t choice)
{
    bool obeyed = false;
    world.commands_due++;
    EXPECT(lum_serial_submit(world.serial, LUM_COMMAND(.run = obey, .data = choice % 2 ? &obeyed : NULL)) == LUM_OK);
    if (choice % 2 == 0)
        return;
    const lum_fence fence = lum_serial_fence(world.serial);
    if (choice & 2 || !granted(lum_serial_wait_for(world.serial, fence, patience(choice))))
        EXPECT(lum_serial_wait(world.serial, fence) == LUM_OK);
    EXPECT(obeyed);
}

static void take_step(frame *run, const step *now)
{
    switch (now->what) {
    case JOIN:
        join(run, now, now->choice);
        break;
    case LOCK:
        take_lock(run, now);
        break;
    case UNLOCK:
        if (run->held_count)
            drop_lock(run);
        break;
    case CANCEL:
        lum_cancel(&world.tokens[now->choice % TOKENS]);
        break;
    case YIELD:
        lum_yield();
        break;
    case SLEEP:
        granted(lum_sleep(patience(now->choice)));
        break;
    case BORROW_PERMIT:
        borrow_permit(now->choice);
        break;
    case PASS_ITEM:
        pass_item(now->choice);
        break;
    case SIGNAL:
        use_event(now->choice);
        break;
    case LOOP:
        loop();
        break;
    case COMMAND:
        command(now->choice);
        break;
    default:
        spawn(run, now);
    }
}

static lum_status perform(void *data)
{
    static char key;
    job *self = data;
    frame run = { .self = self, .unjoined = self->steps };
    const lum_fiber handle = lum_fiber_current();
    EXPECT(self->starts++ == 0);
    EXPECT(!handle.id || (!lum_fiber_local_get(&key) && lum_fiber_local_set(&key, self, NULL) == LUM_OK));

    for (size_t i = 0; i < self->step_count; i++)
        take_step(&run, &self->steps[i]);
    join(&run, self->steps + self->step_count, 1);
    while (run.held_count)
        drop_lock(&run);

    EXPECT(lum_fiber_current().id == handle.id && (!handle.id || lum_fiber_local_get(&key) == self));
    self->ended = true;
    return self->fails ? fail_with("as planned") : LUM_OK;
}

static void create_world(uint64_t seed)
{
    memset(&world, 0, sizeof world);
    world.seed = seed;
    for (size_t i = 0; i < LOCKS; i += 2) {
        world.locks[i].mutex = lum_mutex_create("mutex");
        world.locks[i + 1].rwlock = lum_rwlock_create("rwlock");
    }
    world.semaphore = lum_semaphore_create("semaphore", PERMITS);
    world.queue = lum_queue_create(LUM_QUEUE(.item_size = sizeof(uint32_t), .capacity = 2));
    world.event = lum_event_create("event");
    world.serial = lum_serial_create(pool, LUM_SERIAL(.priority = (lum_priority)(seed % 5)));
}

static void check_and_destroy_world(void)
{
    for (const job *each = world.jobs; each < world.jobs + world.job_count; each++)
        EXPECT(each->starts ? each->starts == 1 && each->ended : !each->submitted || each->excused);
    for (size_t i = 0; i < LOCKS; i++) {
        world.writes -= world.locks[i].value;
        lum_mutex_destroy(world.locks[i].mutex);
        lum_rwlock_destroy(world.locks[i].rwlock);
    }
    for (int i = 0; i <= PERMITS; i++)
        EXPECT(granted(lum_semaphore_wait_for(world.semaphore, 0)) == (i < PERMITS));
    EXPECT(world.writes == 0 && world.commands_run == world.commands_due);
    EXPECT(lum_queue_count(world.queue) == (size_t)world.items);
    lum_semaphore_destroy(world.semaphore);
    lum_queue_destroy(world.queue);
    lum_event_destroy(world.event);
    lum_serial_destroy(world.serial);
}

typedef struct guest {
    job *root;
    lum_counter gone;
} guest;

static void perform_on_thread(void *data)
{
    guest *visitor = data;
    if (world.seed & 4)
        EXPECT(lum_scheduler_register_thread(pool) == LUM_OK);
    perform(visitor->root);
    EXPECT(lum_counter_subtract(&visitor->gone, 1) == LUM_OK);
}

/* There are three roots: a job, the main thread's own code, and in one program of four another thread's. */
static void run_program(uint64_t seed)
{
    uint64_t random = seed;
    create_world(seed);
    job *roots[3] = { invent_job(&random, 0) };
    for (size_t i = 1; i < LUM_COUNT_OF(roots) && world.job_count < MAX_JOBS; i++)
        roots[i] = invent_job(&random, 0);

    const bool visited = seed % 4 == 0 && roots[2];
    guest visitor = { .root = roots[2] };
    EXPECT(lum_counter_add(&visitor.gone, visited) == LUM_OK);
    const pthread_t thread = visited ? start_thread(perform_on_thread, &visitor) : pthread_self();
    submit(roots[0], NULL, NULL);
    if (roots[1])
        perform(roots[1]);
    EXPECT(lum_counter_wait(&visitor.gone) == LUM_OK && lum_scheduler_wait_all(pool) == LUM_OK);
    if (visited)
        join_thread(thread);
    check_and_destroy_world();
}

static void expect_only_planned_failures(void *unused, const lum_log_line *line)
{
    (void)unused;
    REQUIRE_CONTAINS(line->message, "as planned");
}

static uint64_t setting(const char *name, uint64_t otherwise)
{
    return getenv(name) ? strtoull(getenv(name), NULL, 10) : otherwise;
}

/* Chaos changes which paths are taken, so the last two rounds are calm. */
TEST_EACH(random_programs_run_each_job_once_and_end, 6)
{
    static const int32_t workers[] = { LUM_NO_WORKERS, 1, 2, 32, 1, 3 };
    const uint64_t first = setting("LUMINA_TEST_SEED", 0), count = setting("LUMINA_TEST_PROGRAMS", LUM_TSAN ? 20 : 100);
    REQUIRE_OK(lum_log_sink_remove(lum_log_default_sink()));
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.callback = expect_only_planned_failures)).id);
    pool = lum_scheduler_create(
        LUM_SCHEDULER(.workers = workers[_i], .flags = LUM_SCHEDULER_NO_PIN, .chaos_seed = _i < 4 ? first + 1 : 0));
    REQUIRE(pool);
    for (uint64_t i = 0; i < count; i++)
        run_program(first + (uint64_t)_i * count + i);
    stop_pool();
    REQUIRE_OK(lum_log_flush());
}
