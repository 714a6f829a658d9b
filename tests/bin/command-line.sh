#!/usr/bin/env bash
# lumina-run's options, exit status and signals.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

acorn=$top_srcdir/contrib/examples/life/acorn.rle

# require_wrong_call MESSAGE WORD...
require_wrong_call() {
    require_status 2 lumina "${@:2}"
    require_contains stderr "lumina-run: $1"
    require_equal "$(<stdout)" ''
}

test_help_and_version_go_to_stdout() {
    require_status 0 lumina --help
    require_contains stdout 'Usage: lumina-run [OPTION...] MODULE [ARG...]'
    require_contains stdout '--tick-rate HZ'
    require_equal "$(lumina -h)" "$(<stdout)"
    require_status 0 lumina --version
    grep -Eqx 'lumina-run \(Lumina\) [0-9]+\.[0-9]+\.[0-9]+' stdout
}

test_wrong_call_exits_2_and_names_the_cause() {
    require_wrong_call 'no MODULE is given' --fast
    require_wrong_call 'unknown option "--tiks=3"; did you mean --ticks?' --tiks=3 life
    require_wrong_call 'unknown option "-fast"; did you mean --fast?' -fast life
    require_wrong_call 'unknown option "--head"' --head life
    require_wrong_call 'unknown option "---"' --- life
    require_wrong_call 'unknown option "--\x1b[2J\n"' $'--\e[2J\n' life
    require_wrong_call '--ticks needs a value' --ticks
    require_wrong_call '--save needs a value' --save --fast life
    require_wrong_call '--fast takes yes or no, not "ye"; did you mean yes?' --fast=ye life
    require_wrong_call '--on-hang takes report|abort, not "exit"' --on-hang exit life
    require_wrong_call '--log-level: ' --log-level loud life
}

test_number_out_of_range_or_misspelt_is_refused() {
    for ticks in -1 1.5 1e3 ' 1' 12x 0x 18446744073709551616; do
        require_wrong_call '--ticks takes a whole number from 0 to 18446744073709551615' --ticks "$ticks" life
    done
    require_wrong_call '--workers takes a whole number from 0 to 1024, not "1025"' --workers 1025 life
    for rate in 0 -60 nan inf 10001 60Hz .; do
        require_wrong_call '--tick-rate takes a number from 0.01 to 10000' --tick-rate "$rate" life
    done
    require_wrong_call '--tick-rate takes a number from 0.01 to 10000 with a point' --tick-rate 59,94 life
}

test_words_after_the_module_are_its_own() {
    build_module echo <<'END'
static lum_status start(lum_engine *engine)
{
    for (size_t i = 0; lum_engine_argument(engine, i); i++)
        printf("[%s]", lum_engine_argument(engine, i));
    LUM_LOG_INFO("echo", "said");
    return LUM_OK;
}
LUM_MODULE(.name = "echo", .start = start);
END
    cp echo.so ./--echo.so
    require_status 0 lumina --ticks=010 --fast --hash -- --echo.so --help '' 'a b' --
    [[ $(<stdout) == '[--help][][a b][--]tick 10 hash '* ]]
    require_contains stderr 'echo: said'
}

test_stdout_that_cannot_be_written_fails_the_run() {
    status=0
    lumina --fast --ticks 1 life "$acorn" >/dev/full 2>stderr || status=$?
    require_equal "$status" 1
    require_contains stderr 'cannot write to stdout: No space left'
}

build_talker() {
    build_module talker <<'END'
#include <pthread.h>
#include <sys/socket.h>
static void *talk(void *unused)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || close(ends[0]) != 0 || write(ends[1], "", 1) != -1)
        abort();
    puts("hello");
    fflush(stdout);
    return unused;
}
static lum_status start(lum_engine *engine)
{
    pthread_t thread;
    talk(NULL);
    pthread_create(&thread, NULL, talk, NULL);
    pthread_join(thread, NULL);
    LUM_LOG_INFO("talker", "said");
    return system("grep SigIgn /proc/self/status >child") == 0 ? LUM_OK : LUM_ERROR_FAILED;
}
LUM_MODULE(.name = "talker", .start = start);
END
}

test_closed_pipe_or_socket_costs_neither_the_save_nor_the_exit_status() {
    build_talker
    mkfifo pipe
    exec 3<>pipe
    exec 4>pipe 3<&-
    env --default-signal=PIPE "$lumina_run" --headless --fast --ticks 3 --hash --profile --save world.sav talker.so >&4 2>&4
    test -s world.sav
}

test_child_of_a_module_does_not_ignore_sigpipe() {
    build_talker
    for handling in default ignore; do
        env --"$handling"-signal=PIPE,XFSZ "$lumina_run" --headless --ticks 0 talker.so
        require_equal "$((0x$(cut -f 2 child) & (1 << $(kill -l PIPE) - 1 | 1 << $(kill -l XFSZ) - 1)))" 0
    done
}

test_stdout_past_the_file_size_limit_fails_the_run_but_saves() {
    build_talker
    truncate -s 4M full
    status=0
    (ulimit -f 4096 && lumina --ticks 0 --save world.sav talker.so >>full 2>stderr) || status=$?
    require_equal "$status" 1
    require_contains stderr 'cannot write to stdout'
    test -s world.sav
}

test_no_file_takes_the_place_of_a_closed_standard_descriptor() {
    build_module opener <<'END'
static lum_status start(lum_engine *engine)
{
    char command[100];
    snprintf(command, sizeof command, "readlink /proc/%d/fd/[012] >standard", getpid());
    return system(command) == 0 ? LUM_OK : LUM_ERROR_FAILED;
}
LUM_MODULE(.name = "opener", .start = start);
END
    lumina --ticks 0 --state-dir state --record run.replay opener.so <&- >&- 2>&-
    require_equal "$(xargs <standard)" '/dev/null /dev/null /dev/null'
}

test_workers_are_as_many_as_asked_named_and_pinned() {
    build_module threads <<'END'
static lum_status start(lum_engine *engine)
{
    char command[200];
    snprintf(command, sizeof command, "cat /proc/%d/task/*/comm | grep -c '^lum-worker'", getpid());
    return system(command) == -1 ? LUM_ERROR_SYSTEM : LUM_OK;
}
LUM_MODULE(.name = "threads", .start = start);
END
    for count in 0 1 5; do
        require_equal "$(lumina --workers "$count" --ticks 0 threads.so)" "$count"
    done
    require_status 0 lumina --log-level job=debug --no-pin --workers 1 --ticks 0 threads.so
    require_contains stderr '1 workers, not pinned'
}

build_sleeper() {
    build_module sleeper <<'END'
static lum_status tick(lum_batch *batch)
{
    if (batch->tick == 2)
        fclose(fopen("ready", "w"));
    while (batch->tick == 2 && lum_engine_argument(batch->engine, 0))
        pause();
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    return lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "tick", .run = tick));
}
static lum_status stop(lum_engine *engine)
{
    return puts("stopped") < 0 ? LUM_ERROR_SYSTEM : LUM_OK;
}
LUM_MODULE(.name = "sleeper", .declare = declare, .stop = stop);
END
}

test_signal_stops_it_cleanly() {
    build_sleeper
    for signal in INT TERM; do
        rm -f ready world.sav
        "$lumina_run" --headless --save world.sav sleeper.so >stdout &
        await test -e ready
        kill -s "$signal" $!
        wait $!
        require_equal "$(<stdout)" stopped
        test -s world.sav
    done
}

# is_pending PID: whether a signal has been sent to it, and not yet handled.
is_pending() {
    ! grep -Eq '^ShdPnd:\s*0+$' "/proc/$1/status"
}

test_second_signal_ends_a_run_that_hangs() {
    build_sleeper
    "$lumina_run" --headless --watchdog 0 sleeper.so hang >stdout &
    await test -e ready
    kill -INT $!
    while is_pending $!; do :; done
    kill -TERM $!
    status=0
    wait $! || status=$?
    require_equal "$status" 143
    require_equal "$(<stdout)" ''
}

run_tests
