#!/usr/bin/env bash
# Hot reload, under --watch.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

# build_version NUMBER [FLAG...] makes vNUMBER.so. A game that counts its ticks, and logs what it knows every tenth.
build_version() {
    build_module "v$1" -DVERSION="$1" "${@:2}" <<'END'
typedef struct {
#ifdef GROWN
    float armor;
    int64_t hit_points;
#elif defined(SHRUNK)
    int8_t health;
#else
    int32_t health;
#endif
    uint32_t ticks;
} hero;
typedef struct { int32_t version; } greeting;
static lum_component HERO, GREETING;
static lum_asset note, tag;
static lum_asset_type NOTE;
static lum_status decode(lum_asset_file *file, void **value)
{
    *(int *)(*value = malloc(sizeof(int))) = VERSION;
    return LUM_OK;
}
static lum_status linger(void *unused)
{
    while (access("release", F_OK) != 0)
        lum_sleep(LUM_MILLISECONDS(5));
    return LUM_OK;
}
#define NAMED(name, version) name##version
#define VERSIONED(name, version) NAMED(name, version)
static lum_status VERSIONED(count_v, VERSION)(lum_batch *batch)
{
    hero *own = lum_batch_write(batch, HERO);
    size_t count;
    const greeting *greetings = lum_batch_events(batch, GREETING, &count);
    for (size_t i = 0; i < count; i++)
        LUM_LOG_INFO("game", "v%d is greeted by v%d", VERSION, greetings[i].version);
    LUM_ASSERT(++own->ticks == batch->tick);
    if (batch->tick % 10)
        return LUM_OK;
    LUM_ZONE("zone of " __FILE__);
    LUM_LOG_INFO("game", "v%d: note %d, tag %s, " __FILE__, VERSION, *(const int *)lum_asset_value(batch->engine, note, NOTE),
                 lum_asset_bytes(batch->engine, tag)->data);
#ifdef GROWN
    LUM_LOG_INFO("game", "hit points %d, armor %g", (int)own->hit_points, own->armor);
#endif
    if (unlink("linger") == 0)
        lum_job_submit(lum_engine_scheduler(batch->engine), LUM_JOB(.name = "lingerer", .run = linger));
    if (unlink("crash") == 0)
        abort();
    return LUM_OK;
}
static lum_status keep_watch(void *engine)
{
    while (lum_coroutine_wait_frame(engine) == LUM_OK)
        if (unlink("ask") == 0)
            LUM_LOG_INFO("game", "the coroutine of v%d answers", VERSION);
    LUM_LOG_INFO("game", "the coroutine of v%d is cancelled", VERSION);
    return LUM_OK;
}
static void report(void *unused, lum_report *section)
{
    lum_report_line(section, "reporter of v%d", VERSION);
}
static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
#ifdef GROWN
    HERO = LUM_COMPONENT(world, hero, LUM_FIELD(hero, armor), LUM_FIELD(hero, hit_points), LUM_FIELD(hero, ticks),
                         LUM_FORMER_FIELD(hit_points, "health"), LUM_INITIAL(&(hero){ .armor = 2.5f }));
#else
    HERO = LUM_COMPONENT(world, hero, LUM_FIELD(hero, health), LUM_FIELD(hero, ticks));
#endif
    GREETING = LUM_EVENT_TYPE(world, greeting, LUM_FIELD(greeting, version));
    NOTE = lum_asset_type_add(engine, LUM_ASSET_TYPE(.name = "a note", .extension = "note", .decode = decode, .destroy = free));
    lum_asset_wait(engine, note = lum_asset_load(engine, "a.note"));
    LUM_ASSERT(*(const int *)lum_asset_value(engine, note, NOTE) == VERSION);
    tag = lum_asset_create(engine, LUM_ASSET(.name = "tag", .bytes = __FILE__, .byte_count = 2, .flags = LUM_ASSET_RAW));
    lum_input_post(lum_engine_input(engine), GREETING, &(greeting){ VERSION });
    lum_coroutine_start(engine, LUM_COROUTINE(.run = keep_watch, .data = engine));
    lum_reporter_add(LUM_REPORTER(.name = "game", .write = report));
    lum_log_sink_add(LUM_LOG_SINK(.path = "own.log"));
    lum_system_add(world, LUM_SYSTEM(.name = "count", .run = VERSIONED(count_v, VERSION), .reads = { GREETING }, .writes = { HERO }));
#ifdef FAILS
    LUM_SPAWN(world, { HERO, NULL });
    lum_engine_quit(engine, 2);
    return lum_fail(LUM_ERROR_INVALID, "a typo");
#endif
    return LUM_OK;
}
static lum_status start(lum_engine *engine)
{
    LUM_LOG_INFO("game", "new world");
    return LUM_SPAWN(lum_engine_world(engine), { HERO, &(hero){ atoi("1234") } }).id ? LUM_OK : lum_error_status();
}
LUM_MODULE(.name = "game", .declare = declare, .start = start);
END
}

# start_game [OPTION...], with v1.
start_game() {
    [[ -f v1.so ]] || build_version 1
    cp v1.so game.so
    echo text >a.note
    "$lumina_run" --headless --watch --tick-rate 500 --log-level engine=info "$@" game.so >stdout 2>log &
    game=$!
    logs 'v1: note 1, tag v1'
}

# logs TEXT: waits until that is in the log.
logs() {
    until grep -qF -- "$1" log; do
        kill -0 "$game" || fail "\"$1\" is not in the log:" "$(tail -n 30 log)"
        sleep 0.01
    done
}

# runs VERSION: waits for a new line from that version's system, with its own assets, and one from its coroutine.
runs() {
    local before
    before=$(wc -l <log)
    touch ask
    until tail -n "+$((before + 1))" log >recent && grep -q "v$1: note $1, tag v$1" recent && grep -q "of v$1 answers" recent; do
        kill -0 "$game" || fail "$(tail -n 30 log)"
        sleep 0.01
    done
}

stop_game() {
    kill "$game"
    wait "$game" || fail "$(tail -n 30 log)"
    require_equal "$(grep -c 'new world' log)" 1
    require_equal "$(find . -name '.lumina-copy*')" ''
}

test_local_state_is_migrated_and_gets_the_new_systems() {
    for version in 1 2; do
        build_module "v$version" -DVERSION=$version <<'END'
#if VERSION == 1
typedef struct { int8_t row; } menu;
#else
typedef struct { int64_t row; } menu;
#endif
static lum_component MENU;
static lum_status show(lum_batch *batch)
{
    LUM_LOG_INFO("game", "v%d shows row %d", VERSION, (int)((const menu *)lum_batch_read(batch, MENU))->row);
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    lum_world *local = lum_world_local(lum_engine_world(engine));
    MENU = LUM_COMPONENT(local, menu, LUM_FIELD(menu, row));
    return lum_system_add(local, LUM_SYSTEM(.name = "show", .run = show, .stage = LUM_STAGE_RENDER, .reads = { MENU }));
}
static lum_status start(lum_engine *engine)
{
    LUM_LOG_INFO("game", "new world");
    LUM_SPAWN(lum_world_local(lum_engine_world(engine)), { MENU, &(menu){ 7 } });
    return LUM_OK;
}
LUM_MODULE(.name = "game", .declare = declare, .start = start);
END
    done
    cp v1.so game.so
    "$lumina_run" --headless --watch --validate game.so >stdout 2>log &
    game=$!
    logs 'v1 shows row 7'
    cp v2.so game.so
    logs 'v2 shows row 7'
    stop_game
}

test_rebuilt_module_takes_over_with_old_values_kept_and_a_new_field_at_its_default() {
    start_game --trace trace.json
    build_version 2 -DGROWN -o game.so
    logs 'hit points 1234, armor 2.5'
    runs 2
    stop_game
    require_contains log 'v2 is greeted by v2'
    sed '/reloaded game after tick/,$d' log | grep -c 'the coroutine of v1 is cancelled'
    sed '1,/reloaded game after tick/d' log >after
    require_lacks after v1
    require_equal "$(grep -c 'reloaded game' own.log)" 1

    # The old code's names and formats have outlasted it.
    require_contains log 'v1: note 1, tag v1, v1.c'
    require_contains trace.json '"zone of v1.c"'
    require_contains trace.json '"zone of v2.c"'
}

test_empty_half_written_or_missing_file_leaves_the_old_code_running_until_it_is_whole() {
    build_version 2
    start_game
    : >game.so
    logs 'cannot reload game: cannot load module "game.so": it is not a module, but an empty file; the old code runs on'
    head -c 9000 v2.so >game.so
    logs 'it is truncated; the old code runs on'
    rm game.so
    runs 1

    # As a linker does it: the full size first, with the headers in place, and the code later.
    exec 5<>game.so
    truncate -s "$(stat -c %s v2.so)" game.so
    head -c 4096 v2.so >&5
    for _ in 1 2 3 4 5 6; do runs 1; done
    tail -c +4097 v2.so >&5
    exec 5>&-
    logs 'reloaded game'
    runs 2
    stop_game
    require_equal "$(grep -c 'cannot reload' log)" 2
}

test_module_that_cannot_be_unloaded_is_replaced_all_the_same() {
    build_version 1 -Wl,-z,nodelete,-soname,game.so
    start_game
    build_version 2 -Wl,-z,nodelete,-soname,game.so -o game.so
    logs 'reloaded game'
    runs 2
    stop_game
}

test_build_that_fails_changes_nothing_and_the_next_good_one_loads() {
    build_version 2 -DGROWN -DFAILS
    build_version 3 -DSHRUNK
    build_version 4 -DGROWN
    start_game --record run.replay
    cp v2.so game.so
    logs 'cannot reload game: game: declare failed: a typo; the old code runs on'
    runs 1
    cp v3.so game.so
    logs 'a saved hero.health is 1234, which int8_t cannot hold; convert it in a migration function'
    runs 1
    cp run.replay so-far.replay
    cp v4.so game.so
    logs 'hit points 1234, armor 2.5'
    stop_game
    require_lacks log 'greeted by v2'
    require_lacks log 'greeted by v3'
    require_equal "$(grep -c 'reloaded game' own.log)" 1
    require_status 0 lumina --fast --replay so-far.replay v1.so
    require_contains stderr 'every hash is the same'
}

test_job_that_never_ends_has_the_reload_refused_by_name() {
    build_version 2
    start_game
    touch linger
    await test ! -e linger
    cp v2.so game.so
    logs 'cannot reload game: job "lingerer" has not ended after 3 s; the old code runs on'
    runs 1
    touch release game.so
    logs 'reloaded game'
    runs 2
    stop_game
}

test_gdb_and_a_report_name_the_new_code_and_its_crash_replays() {
    needs gdb
    build_version 2 -DGROWN -O0
    start_game
    cp v2.so game.so
    logs 'reloaded game'
    runs 2
    gdb -nx -batch -iex 'set debuginfod enabled off' -p "$game" -ex 'info line count_v2' >gdb.log 2>&1 || true
    grep -q 'Line [0-9]* of "v2.c"' gdb.log || grep -q 'ptrace: Operation not permitted' gdb.log || fail "$(<gdb.log)"
    touch crash
    wait "$game" || true
    grep -q 'count_v2.*v2.c:[0-9]' log
    require_contains log 'reporter of v2'
    require_lacks log 'reporter of v1'
    require_status 0 lumina --fast --replay state/lumina/reports/*.replay game.so
    require_contains stderr 'hit points 1234'
    require_lacks stderr 'another build'

    # The next reload removes the copy that the crash has left.
    rm log
    start_game
    cp v2.so game.so
    logs 'reloaded game'
    stop_game
}

test_200_reloads_in_a_row_keep_the_state_and_leave_nothing_behind() {
    build_version 1 -DGROWN
    build_version 2 -DGROWN
    start_game
    descriptors=$(find "/proc/$game/fd" -mindepth 1 | wc -l)
    mkfifo lines
    tail -n +1 -f log >lines &
    exec 5<lines
    for round in {1..200}; do
        cp "v$((round % 2 + 1)).so" next.so
        mv next.so game.so
        while read -r line <&5 && [[ $line != *'reloaded game'* ]]; do
            [[ $line != *error* ]] || fail "$line"
        done
    done
    runs 1
    (($(find "/proc/$game/fd" -mindepth 1 | wc -l) <= descriptors + 2))
    stop_game
}

test_code_follows_a_folder_that_is_made_again_or_swapped_and_leaves_no_copy_in_the_old_one() {
    build_version 1
    build_version 2
    build_version 3
    mkdir -p one/out two/out
    ln -s one current
    cp v1.so one/out/game.so
    echo text >a.note
    "$lumina_run" --headless --watch --tick-rate 500 --log-level engine=info current/out/game.so >stdout 2>log &
    game=$!
    logs 'v1: note 1'
    rm -r one
    mkdir -p one/out
    cp v2.so one/out/game.so
    logs 'v2: note 2'
    cp v3.so two/out/game.so
    ln -sfn two current
    logs 'v3: note 3'
    mv two three
    stop_game
}

# build_heavy NUMBER [FLAG...] makes vNUMBER.so, which fills 8 MiB of statics, and leaves behind what a flag says.
build_heavy() {
    build_module "v$1" -DVERSION="$1" -Wno-unused-function "${@:2}" <<'END'
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#ifndef NAME
#define NAME "heavy"
#endif
static char ballast[8 << 20];
static int version = VERSION;
static void say(const char *what) { LUM_LOG_INFO("game", "%s of v%d is sound", what, version * ballast[0]); }
static lum_status linger(void *what)
{
    while (access("release", F_OK) != 0)
        lum_sleep(LUM_MILLISECONDS(1));
    say(what);
    return LUM_OK;
}
static void *run_thread(void *unused) { return (void *)(intptr_t)linger("the thread"); }
static void on_signal(int number) { close(creat("signalled", 0600)); }
static void destroy(void *what) { say(what); }
static void report(void *unused, lum_report *section) { lum_report_line(section, "the reporter of v%d is sound", version); }
static lum_status decode(lum_asset_file *file, void **value) { *value = "the asset"; return LUM_OK; }
static lum_status add_reporter(void *unused) { lum_reporter_add(LUM_REPORTER(.name = "late", .write = report)); return LUM_OK; }
static lum_status ignore_cancellation(void *engine)
{
    while (access("release", F_OK) != 0)
        lum_yield();
    say("the coroutine");
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    memset(ballast, 1, sizeof ballast);
#if defined(THREAD)
    pthread_t thread;
    pthread_create(&thread, NULL, run_thread, NULL);
    pthread_detach(thread);
#elif defined(COROUTINE)
    lum_coroutine_start(engine, LUM_COROUTINE(.run = ignore_cancellation, .data = engine));
#elif defined(SIGNAL)
    signal(SIGUSR2, on_signal);
#elif defined(REPORTER)
    lum_coroutine_start(engine, LUM_COROUTINE(.run = add_reporter));
#elif defined(ASSET)
    lum_asset_type_add(engine, LUM_ASSET_TYPE(.name = "a note", .signature = "NOTE", .decode = decode, .destroy = destroy));
    lum_asset_create(engine, LUM_ASSET(.name = "made", .bytes = "NOTE", .byte_count = 4));
#elif defined(LOCAL)
    lum_fiber_local_set(&version, "the local", destroy);
#elif defined(FAILS)
    return lum_fail(LUM_ERROR_INVALID, "a typo");
#endif
    say("declare");
    return LUM_OK;
}
LUM_MODULE(.name = NAME, .declare = declare);
END
}

launcher=()

start_heavy() {
    build_heavy 1
    cp v1.so game.so
    "${launcher[@]}" "$lumina_run" --headless --watch --log-level engine=info game.so >stdout 2>log &
    game=$!
    reloads=0
    logs 'declare of v1'
}

has_reloaded() {
    kill -0 "$game" || fail "$(tail -n 30 log)"
    (($(grep -c 'reloaded heavy\|cannot reload' log) == reloads))
}

# reload_to NUMBER...
reload_to() {
    local number
    for number; do
        cp "v$number.so" next.so
        mv next.so game.so
        reloads=$((reloads + 1))
        await has_reloaded
    done
}

count_loaded() {
    awk '$2 ~ /x/ && /game\.so/' "/proc/$game/maps" | wc -l
}

test_builds_that_are_replaced_or_have_failed_are_unloaded() {
    start_heavy
    build_heavy 2 -DFAILS
    build_heavy 3 -DNAME='"another"'
    build_module v4 <<<'int no_module;'
    for number in 1 2 3 4; do
        reload_to "$number"{,,,,,,,}
        (($(count_loaded) <= 4)) || fail "$(grep game.so "/proc/$game/maps")"
    done
    reload_to 1 1
    require_equal "$(count_loaded)" 3
    kill "$game"
    wait "$game"
}

# outlives_reloads FLAG: leaves the game running, four builds after the one with that flag.
outlives_reloads() {
    start_heavy
    build_heavy 2 "$1"
    reload_to 2 1 1 1 1
    (($(count_loaded) >= 4))
}

is_unloaded_by_a_reload() {
    reload_to 1
    (($(count_loaded) == 3))
}

test_build_stays_loaded_until_its_thread_has_ended() {
    outlives_reloads -DTHREAD
    touch release
    logs 'the thread of v2 is sound'
    await is_unloaded_by_a_reload
}

test_build_stays_loaded_until_its_coroutine_has_ended() {
    outlives_reloads -DCOROUTINE
    touch release
    logs 'the coroutine of v2 is sound'
    await is_unloaded_by_a_reload
}

test_build_stays_loaded_while_it_handles_a_signal() {
    outlives_reloads -DSIGNAL
    kill -USR2 "$game"
    await test -e signalled
}

test_build_stays_loaded_for_a_reporter_that_it_has_added_outside_declare() {
    outlives_reloads -DREPORTER
    kill -ABRT "$game"
    wait "$game" || true
    require_contains log 'the reporter of v2 is sound'
}

test_build_stays_loaded_while_an_asset_of_its_type_is_left() {
    outlives_reloads -DASSET
    kill "$game"
    wait "$game"
    require_contains log 'the asset of v2 is sound'
}

test_build_stays_loaded_for_a_fiber_local_value_of_the_main_thread() {
    outlives_reloads -DLOCAL
}

test_module_reloads_from_a_folder_that_cannot_be_written() {
    unshare -rm true 2>/dev/null || skip 'user namespaces are denied'
    # shellcheck disable=SC2016
    launcher=(unshare -rm sh -c 'mount --bind . . && mount -o remount,bind,ro "$PWD" && cd "$PWD" && exec "$@"' sh)
    start_heavy
    build_heavy 2 -Wl,-z,nodelete
    build_heavy 3
    reload_to 2 2 2 3
    logs 'declare of v3'
    require_equal "$(grep -c 'declare of v2' log)" 3
    require_equal "$(find . -name '.lumina-copy*')" ''
}

run_tests
