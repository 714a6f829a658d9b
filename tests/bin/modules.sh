#!/usr/bin/env bash
# Finding and loading modules, and saying in one line why one cannot be.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

build_hello() {
    build_module "$1" <<'END'
static lum_status start(lum_engine *engine)
{
    return puts("hello") < 0 ? LUM_ERROR_SYSTEM : LUM_OK;
}
LUM_MODULE(.name = "hello", .start = start);
END
}

# require_refusal MODULE CAUSE
require_refusal() {
    require_status 1 lumina --ticks 0 "$1"
    require_contains stderr "cannot load module \"$1\": $2"
    require_equal "$(wc -l <stderr)" 1
}

test_module_is_found_by_any_path() {
    build_hello game
    mkdir 'my games'
    cp game.so 'my games/Géo 2.SO'
    cp game.so bare
    for path in game.so ./game.so "$PWD/game.so" 'my games/Géo 2.SO' bare; do
        require_equal "$(lumina --ticks 0 "$path")" hello
    done
}

# build_waiter NAME [FLAG...]: it prints its NAME, and again once there is a file "go". With "crash" it then aborts.
build_waiter() {
    build_module "$1" -DNAME="\"$1\"" -g "${@:2}" <<'END'
static const char *volatile name = "unset";
static volatile int zeroes[5000];
__attribute__((constructor)) static void construct(void) { name = NAME; zeroes[0] = 1; }
static lum_status start(lum_engine *engine)
{
    puts(name);
    fflush(stdout);
    while (access("go", F_OK) != 0)
        lum_sleep(LUM_MILLISECONDS(1));
    if (access("crash", F_OK) == 0)
        abort();
    return printf("%s %d\n", name, zeroes[0]) < 0 ? LUM_ERROR_SYSTEM : LUM_OK;
}
LUM_MODULE(.name = "waiter", .start = start);
END
}

test_overwriting_the_module_touches_no_instance_that_runs_it() {
    build_waiter old
    build_waiter new -O0
    mkdir games
    cp old.so games/game.so
    local instances=() instance
    for instance in 0 1 2; do
        lumina --ticks 1 --workers 0 games/game.so >"out$instance" &
        instances+=($!)
        await test -s "out$instance"
    done
    cp new.so games/game.so
    require_equal "$(ls -A games)" game.so
    touch go
    for instance in 0 1 2; do
        wait "${instances[instance]}"
        require_equal "$(<"out$instance")" $'old\nold 1'
    done
}

test_report_gives_the_line_of_a_module_whose_file_has_been_overwritten() {
    build_waiter game
    lumina --ticks 1 game.so >out 2>log &
    await test -s out
    : >game.so
    touch crash go
    wait $! && fail 'it did not crash'
    grep -q 'start.*game.c:11' log || fail "$(<log)"
    require_contains log " $(pwd -P)/game.so"
    require_lacks log memfd
}

test_breakpoint_that_is_set_before_the_module_loads_is_hit() {
    needs gdb
    build_waiter game -O0
    touch go
    gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'set breakpoint pending on' -ex 'break game.c:10' -ex run \
        -ex 'print name' --args "$lumina_run" --headless --ticks 0 game.so >session 2>&1 || true
    ! grep -q 'ptrace: Operation not permitted' session || skip 'ptrace is denied'
    grep -q 'Breakpoint 1, start .* at game.c:10' session || fail "$(<session)"
    require_contains session '"game"'
}

test_library_beside_the_module_is_found_through_origin() {
    mkdir games
    build_module libanswer <<<'int answer(void) { return 42; }'
    # shellcheck disable=SC2016
    build_module game -L. -lanswer '-Wl,-rpath,$ORIGIN' <<'END'
int answer(void);
static lum_status start(lum_engine *engine)
{
    lum_engine_quit(engine, answer());
    return LUM_OK;
}
LUM_MODULE(.name = "game", .start = start);
END
    mv libanswer.so game.so games
    require_status 42 lumina games/game.so
}

test_thread_of_a_constructor_loses_no_write() {
    build_module eager <<'END'
#include <pthread.h>
static _Atomic long count = 1, is_over;
static pthread_t thread;
static void *spin(void *unused)
{
    for (long expected = 1; !is_over; expected++)
        if (count++ != expected)
            abort();
    return NULL;
}
__attribute__((constructor)) static void construct(void) { pthread_create(&thread, NULL, spin, NULL); }
static lum_status start(lum_engine *engine)
{
    is_over = 1;
    return pthread_join(thread, NULL) ? LUM_ERROR_SYSTEM : LUM_OK;
}
LUM_MODULE(.name = "eager", .start = start);
END
    require_status 0 lumina --ticks 0 eager.so
    require_contains stderr 'module "eager.so" runs from its file: a constructor may have started a thread'
}

test_example_is_not_shadowed_by_a_folder_of_its_name() {
    mkdir life
    require_status 2 lumina life
    require_contains stderr 'usage: lumina-run [OPTION...] life PATTERN.rle'
}

test_mistake_that_nobody_checks_is_logged_once() {
    build_module careless <<'END'
static lum_status careless(lum_batch *batch)
{
    lum_world_set_time_scale(batch->world, -1);
    return LUM_OK;
}
static lum_status careful(lum_batch *batch)
{
    if (lum_engine_save(batch->engine, "/") != LUM_OK)
        puts(lum_error_message());
    return LUM_OK;
}
static lum_status curious(lum_batch *batch)
{
    lum_entity_set(batch->world, lum_entity_find(batch->world, "nobody"), LUM_TRANSFORM, NULL);
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    lum_system_add(world, LUM_SYSTEM(.name = "careless", .run = careless));
    lum_system_add(world, LUM_SYSTEM(.name = "careful", .run = careful));
    return lum_system_add(world, LUM_SYSTEM(.name = "curious", .run = curious, .flags = LUM_SYSTEM_MAIN_THREAD));
}
static lum_status start(lum_engine *engine)
{
    LUM_SPAWN(lum_engine_world(engine), { (lum_component){ 0 }, NULL });
    return LUM_OK;
}
LUM_MODULE(.name = "sloppy", .declare = declare, .start = start);
END
    require_status 0 lumina --fast --ticks 5 careless.so
    require_contains stderr 'sloppy: start goes on after a call has failed: the main thread gives lum_entity_create_with'
    require_contains stderr 'tick 1: system "careless" goes on after a call has failed: '
    require_equal "$(wc -l <stderr)" 2
}

test_missing_file_is_named() {
    require_refusal absent.so 'No such file or directory'
    require_refusal libm.so.6 'No such file or directory'
    require_refusal absent 'no such file or example; the examples are'
    require_contains stderr life
}

test_file_that_is_no_module_is_named() {
    build_hello game
    : >empty.so
    mkdir folder.so
    mkfifo pipe.so
    read -ra compiler <<<"$CC"
    "${compiler[@]}" -c -I"$top_srcdir/lib/include" game.c -o object.so
    build_module library <<<'int answer = 42;'
    require_refusal game.c 'it is not a module, nor any shared library'
    require_refusal empty.so 'it is not a module, but an empty file'
    require_refusal folder.so 'it is not a module, but a folder'
    require_refusal pipe.so 'it is not a module'
    require_refusal object.so 'it is not a module, but an object file'
    require_refusal "$BASH" 'it is not a module'
    require_refusal library.so 'it is not a module, since it has no LUM_MODULE'
}

test_truncated_or_foreign_module_is_refused_without_a_crash() {
    build_hello game
    for length in 10 100 1000 5000; do
        head -c "$length" game.so >short.so
        require_refusal short.so 'it is truncated'
    done
    printf '\x02\x00' | dd of=game.so bs=1 seek=18 conv=notrunc status=none
    require_refusal game.so 'it was built for another kind of processor'
}

test_unresolved_symbol_is_named() {
    build_module needy <<'END'
lum_status never_written(lum_engine *engine);
static lum_status stop(lum_engine *engine)
{
    return never_written(engine);
}
LUM_MODULE(.name = "needy", .stop = stop);
END
    require_refusal needy.so 'unresolved symbol never_written'
}

test_wrong_abi_version_is_named() {
    build_module future <<'END'
#undef LUM_ABI_VERSION
#define LUM_ABI_VERSION 99
LUM_MODULE(.name = "future");
END
    require_refusal future.so 'it was built for ABI version 99, and this Lumina has 1'
}

test_module_may_be_written_in_cxx() {
    needs "${CXX%% *}"
    cat >game.cpp <<'END'
#include <lumina.h>
struct spin { lum_vec3 axis; float speed; };
static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_component SPIN = LUM_COMPONENT(world, spin, LUM_FIELD(spin, axis), LUM_FIELD(spin, speed));
    const spin fast = { { 0, 1, 0 }, 9 };
    const lum_entity top = LUM_SPAWN(world, { LUM_TRANSFORM, nullptr }, { SPIN, &fast });
    lum_engine_quit(engine, int(static_cast<const spin *>(lum_entity_read(world, top, SPIN))->speed));
    return LUM_OK;
}
LUM_MODULE(.name = "cxx", .start = start);
END
    read -ra compiler <<<"$CXX"
    "${compiler[@]}" -std=c++17 -Wall -Werror -shared -fPIC -fvisibility=hidden -I"$top_srcdir/lib/include" game.cpp -o game.so
    require_status 9 lumina game.so
}

# The constructor does what linking with -ffast-math does under the compilers that add one.
test_fast_math_module_gets_one_hash_with_any_number_of_workers() {
    build_module tiny -ffast-math <<'END'
#include <float.h>
#if defined(__x86_64__)
__attribute__((constructor)) static void flush_to_zero(void) { __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040); }
#endif
typedef struct { float value; } speck;
static lum_component SPECK;
static lum_status shrink(lum_batch *batch)
{
    speck *specks = lum_batch_write(batch, SPECK);
    for (size_t i = 0; i < batch->count; i++)
        specks[i].value *= 0.5f;
    return memcmp(&specks->value, &(float){ 0 }, sizeof(float)) ? LUM_OK : lum_fail(LUM_ERROR_FAILED, "flushed to zero");
}
static lum_status declare(lum_engine *engine)
{
    SPECK = LUM_COMPONENT(lum_engine_world(engine), speck, LUM_FIELD(speck, value));
    return lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "shrink", .run = shrink, .writes = { SPECK }, .batch_size = 16));
}
static lum_status start(lum_engine *engine)
{
    for (int i = 0; i < 4000; i++)
        LUM_SPAWN(lum_engine_world(engine), { SPECK, &(speck){ FLT_MIN } });
    return LUM_OK;
}
LUM_MODULE(.name = "tiny", .declare = declare, .start = start);
END
    lumina --workers 0 --fast --ticks 10 --hash tiny.so >expected
    for workers in 1 8; do
        lumina --workers "$workers" --chaos 3 --fast --ticks 10 --hash tiny.so | cmp - expected
    done
}

run_tests
