/* Forks the runs of a check, compares their hashes, and explains the first difference.
 *
 * A follower that the leader has finished with is killed; one whose leader dies goes with it. */
#include "replay/determinism.h"

#include "replay/recorder.h"
#include "replay/replay.h"
#include "world/compare.h"

#include <lumina/log.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DEFAULT_WORKERS = 3,
    SHUFFLED = 0,
    RESTORED = 1,
};

typedef enum answer {
    GO_ON = 'g',
    SEND_STATE = 's',
} answer;

typedef struct hash_report {
    uint64_t hash;
    char culprit[LUM_MAX_NAME_LENGTH + 1]; /* a system's name, or what else has just happened */
} hash_report;

static bool receive(int line, void *bytes, size_t size)
{
    for (ssize_t got; size; size -= (size_t)LUM_MAX(got, 0), bytes = (char *)bytes + LUM_MAX(got, 0))
        if ((got = read(line, bytes, size)) == 0 || (got < 0 && errno != EINTR))
            return false;
    return true;
}

/* Each seeds the C library's generators differently, so that a use of them shows at once. */
static lum_status become_follower(lum_engine *engine, size_t index, int replay_file, int line)
{
    lum_checker *checker = lum_checker_of(engine);
    const lum_options *own = &engine->options;
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    const bool runs_start = index == SHUFFLED && !own->load && !own->replay && !own->resume;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(nowhere, STDOUT_FILENO);
    close(nowhere);
    lum_log_set_levels("error");
    srand((unsigned)index + 2);
    srand48((long)index + 2);
    for (size_t i = 0; i < index; i++) {
        close(checker->followers[i].replay_file);
        close(checker->followers[i].line);
    }
    *checker = (lum_checker){ .engine = engine, .follows = true, .runs_start = runs_start, .line = line };
    engine->options = (lum_options){
        .headless = true,
        .fast = true,
        .no_pin = true,
        .no_black_box = true,
        .assets = own->assets,
        .workers = { true, index == RESTORED    ? 0
                           : own->workers.value ? own->workers.value
                                                : DEFAULT_WORKERS },
        .chaos = { true, index == RESTORED ? 0 : LUM_MAX(own->chaos.value, 1) },
        .seed = own->seed,
        .tick_rate = own->tick_rate,
        .watchdog = own->watchdog,
        .on_hang = own->on_hang,
        .report_dir = own->report_dir,
        .operands = own->operands,
        .operand_count = own->operand_count,
    };
    while (!runs_start && poll(&(struct pollfd){ replay_file, POLLIN, 0 }, 1, -1) < 0)
        continue;
    return lum_replay_open(engine, replay_file, "the serial run");
}

static lum_status add_follower(lum_engine *engine, size_t index)
{
    int replay_file[2] = { -1, -1 }, line[2] = { -1, -1 };
    const bool is_wired =
        pipe2(replay_file, O_CLOEXEC) == 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) == 0;
    const pid_t process = is_wired ? fork() : -1;
    if (process < 0)
        lum_fail_errno(errno, "cannot start another run for --check-determinism");
    close(replay_file[process == 0]);
    close(line[process == 0]);
    if (process == 0)
        return become_follower(engine, index, replay_file[0], line[0]);
    lum_checker_of(engine)->followers[index] =
        (lum_follower){ index == SHUFFLED ? "shuffled" : "restored", process, replay_file[1], line[1], false };
    return process < 0 ? lum_error_status() : LUM_OK;
}

lum_status lum_checker_fork(lum_engine *engine)
{
    lum_checker *checker = lum_checker_of(engine);
    lum_options *options = &engine->options;
    checker->engine = engine;
    checker->ticks_before_save = (options->ticks.given ? options->ticks.value : LUM_DEFAULT_CHECK_TICKS) / 2;
    fflush(NULL);
    for (size_t i = 0; i < LUM_COUNT_OF(checker->followers) && !checker->follows; i++)
        if (add_follower(engine, i) != LUM_OK)
            return lum_error_status();
    if (checker->follows)
        return LUM_OK;
    if (!options->ticks.given && !options->replay)
        options->ticks = (lum_whole_option){ true, LUM_DEFAULT_CHECK_TICKS };
    options->headless = options->fast = true;
    options->workers = (lum_whole_option){ true, 0 };
    options->chaos = (lum_whole_option){ false, 0 };
    return LUM_OK;
}

static void follow(lum_checker *checker, const hash_report *seen)
{
    char reply = 0;
    if (!lum_replay_file_write(checker->line, seen, sizeof *seen) && receive(checker->line, &reply, 1) &&
        reply == GO_ON)
        return;
    lum_snapshot state = { 0 };
    if (reply == SEND_STATE && lum_snapshot_take(&state, checker->engine->world) == LUM_OK) {
        lum_snapshot_seal(&state);
        lum_replay_file_write(checker->line, &state.bytes.length, sizeof state.bytes.length);
        lum_replay_file_write(checker->line, state.bytes.bytes, state.bytes.length);
    }
    _exit(0);
}

/* Returns NULL after lum_fail. */
static lum_snapshot *fetch_state(const lum_follower *follower)
{
    lum_vector bytes = { 0 };
    size_t size;
    lum_fail(LUM_ERROR_FAILED, "the %s run has ended", follower->name);
    const bool has_come = !lum_replay_file_write(follower->line, &(char){ SEND_STATE }, 1) &&
                          receive(follower->line, &size, sizeof size) &&
                          lum_vector_reserve(&bytes, size, "a snapshot") && receive(follower->line, bytes.bytes, size);
    lum_snapshot *state = has_come ? lum_snapshot_from_bytes(bytes.bytes, size) : NULL;
    lum_vector_free(&bytes);
    return state;
}

static bool find_difference(lum_world *world, const lum_follower *follower, lum_difference *found)
{
    lum_snapshot own = { 0 }, *other = fetch_state(follower);
    const bool has_both =
        other && lum_snapshot_take(&own, world) == LUM_OK && lum_snapshots_compare(world, &own, other, found) == LUM_OK;
    lum_vector_free(&own.bytes);
    lum_snapshot_destroy(other);
    return has_both;
}

/* No two systems of a group write one type. */
static const char *writer_in_group(const lum_system *first, const lum_type *type)
{
    for (const lum_system *system = first; type && system && system->group == first->group;
         system = system->next_to_run)
        if (system->access[type->id] & LUM_ACCESS_WRITE)
            return system->name;
    return first->name;
}

static void explain(lum_checker *checker, const lum_follower *follower, const char *culprit, bool is_system,
                    const lum_system *group)
{
    lum_world *world = checker->engine->world;
    const uint64_t tick = lum_world_tick(world);
    lum_difference found;
    if (!find_difference(world, follower, &found)) {
        lum_fail(LUM_ERROR_FAILED, "not deterministic: tick %" PRIu64 " differs, but %s", tick, lum_error_message());
        return;
    }
    lum_fail(LUM_ERROR_FAILED,
             "not deterministic: tick %" PRIu64 ", %s%s%s: %s is %s in the serial run and %s in the %s run", tick,
             is_system ? "system \"" : "", group ? writer_in_group(group, found.type) : culprit, is_system ? "\"" : "",
             found.subject, found.values[0], found.values[1], follower->name);
}

static bool agrees(lum_checker *checker, const lum_follower *follower, const hash_report *own, bool is_system,
                   const lum_system *group)
{
    const uint64_t tick = lum_world_tick(checker->engine->world);
    hash_report other;
    if (!receive(follower->line, &other, sizeof other))
        lum_fail(LUM_ERROR_FAILED,
                 "not deterministic: the %s run has ended by tick %" PRIu64 ", and the serial run has not",
                 follower->name, tick);
    else if (strcmp(own->culprit, other.culprit) != 0)
        lum_fail(LUM_ERROR_FAILED,
                 "not deterministic: in tick %" PRIu64 " the serial run has come to \"%s\", and the %s run to \"%s\"; "
                 "add systems in declare, not in start",
                 tick, own->culprit, follower->name, other.culprit);
    else if (own->hash != other.hash)
        explain(checker, follower, own->culprit, is_system, group);
    else if (lum_replay_file_write(follower->line, &(char){ GO_ON }, 1) == 0)
        return true;
    else
        lum_fail(LUM_ERROR_FAILED, "the %s run has been killed", follower->name);
    return false;
}

static void compare(lum_checker *checker, bool may_have_changed, const char *culprit, bool is_system,
                    const lum_system *group)
{
    if (checker->has_failed)
        return;
    if (may_have_changed) {
        lum_writer writer = { .hashing = true, .is_within_stage = true };
        lum_put_state(&writer, checker->engine->world);
        checker->hash = lum_hasher_result(&writer.hasher);
    }
    hash_report seen = { .hash = checker->hash };
    snprintf(seen.culprit, sizeof seen.culprit, "%s", culprit);
    if (checker->follows)
        follow(checker, &seen);
    for (size_t i = 0; i < LUM_COUNT_OF(checker->followers) && !checker->has_failed; i++)
        if (checker->followers[i].has_joined && !agrees(checker, &checker->followers[i], &seen, is_system, group))
            checker->has_failed = !lum_engine_fail(checker->engine, LUM_EXIT_FAILURE);
}

static void look_within_stage(lum_observer *observer, const lum_cause *cause)
{
    if (cause->system)
        compare(LUM_CONTAINER_OF(observer, lum_checker, observer), cause->kind != LUM_CAUSE_NOTHING_DEFERRED,
                cause->name, true, cause->kind == LUM_CAUSE_SYSTEM ? cause->system : NULL);
}

void lum_checker_compare(lum_engine *engine, const char *culprit)
{
    lum_checker *checker = lum_checker_of(engine);
    if (checker->engine)
        compare(checker, true, culprit, false, NULL);
}

static void join(lum_engine *engine, lum_follower *follower, bool with_snapshot)
{
    follower->has_joined = true;
    lum_recorder_add_output(engine, (lum_replay_output){ follower->replay_file, NULL }, with_snapshot);
    follower->replay_file = -1;
}

static void save_if_due(lum_engine *engine)
{
    lum_checker *checker = lum_checker_of(engine);
    if (checker->follows || checker->ticks != checker->ticks_before_save)
        return;
    checker->save_tick = lum_world_tick(engine->world);
    lum_recorder_catch_up(engine);
    join(engine, &checker->followers[RESTORED], true);
}

void lum_checker_begin(lum_engine *engine)
{
    lum_checker *checker = lum_checker_of(engine);
    if (!checker->engine)
        return;
    checker->observer.look = look_within_stage;
    engine->world->observer = &checker->observer;
    const lum_options *options = &engine->options;
    const bool has_run_start =
        checker->follows ? checker->runs_start : !options->load && !options->replay && !options->resume;
    if (!checker->follows)
        join(engine, &checker->followers[SHUFFLED], !has_run_start);
    if (has_run_start)
        lum_checker_compare(engine, "the module's start");
    save_if_due(engine);
}

void lum_checker_end_tick(lum_engine *engine)
{
    lum_checker *checker = lum_checker_of(engine);
    if (!checker->engine)
        return;
    checker->ticks++;
    save_if_due(engine);
}

void lum_checker_finish(lum_engine *engine)
{
    const lum_checker *checker = lum_checker_of(engine);
    if (!checker->engine || checker->follows)
        return;
    for (const lum_follower *follower = checker->followers; follower < checker->followers + 2 && follower->name;
         follower++) {
        if (follower->process > 0 && kill(follower->process, SIGKILL) == 0)
            waitpid(follower->process, NULL, 0);
        close(follower->replay_file);
        close(follower->line);
    }
    if (atomic_load(&engine->status))
        return;
    if (checker->ticks > checker->ticks_before_save) {
        printf("deterministic: %" PRIu64 " ticks agree serially, shuffled, and across a save after tick %" PRIu64 "\n",
               checker->ticks, checker->save_tick);
        return;
    }
    lum_fail(LUM_ERROR_FAILED,
             "the run has ended after %" PRIu64
             " ticks, before a restored one could be compared; give --ticks that many",
             checker->ticks);
    lum_engine_fail(engine, LUM_EXIT_FAILURE);
}

void lum_checker_exit_if_follower(const lum_engine *engine)
{
    if (!lum_checker_of(engine)->follows)
        return;
    lum_log_flush();
    _exit(atomic_load(&engine->status));
}

const lum_subsystem lum_checker_subsystem = { .name = "the determinism checker", .size = sizeof(lum_checker) };
