#!/usr/bin/env bash
# What a crash loop leaves in the directory of reports, and on stderr.
# shellcheck source=tests/watchdog/patient.sh
. "$(dirname "$0")/patient.sh"

# Its world takes 1 MiB, and so do a save and a replay.
build_crasher() {
    build_module crasher <<'END'
typedef struct { uint8_t bytes[1024]; } load;
static lum_component LOAD;
static lum_status crash(lum_batch *batch)
{
    const char *lines = lum_engine_argument(batch->engine, 0);
    for (int i = 0; lines && i < atoi(lines); i++)
        LUM_LOG_INFO("game", "%0200d", i);
    LUM_LOG_ERROR("game", "last words");
    abort();
}
static lum_status declare(lum_engine *engine)
{
    LOAD = LUM_COMPONENT(lum_engine_world(engine), load, LUM_FIELD(load, bytes));
    return lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "crash", .run = crash));
}
static lum_status start(lum_engine *engine)
{
    for (int i = 0; i < 1024; i++)
        LUM_SPAWN(lum_engine_world(engine), { LOAD });
    return LUM_OK;
}
LUM_MODULE(.name = "crasher", .declare = declare, .start = start);
END
}

crash() {
    require_status "$(died_by ABRT)" lumina --workers 0 --report-dir reports crasher.so
}

# add_later_reports COUNT REPLAY_SIZE: as if the loop had gone on.
add_later_reports() {
    for number in $(seq -w "$1"); do
        echo text >"reports/lumina-29990101-000000.0$number-7-crash.txt"
        truncate -s "$2" "reports/lumina-29990101-000000.0$number-7-crash.replay"
    done
}

count() {
    find "$1" -name "$2" | wc -l
}

test_first_report_of_a_loop_stays_until_the_loop_is_over() {
    build_crasher
    crash
    first=(reports/*)
    add_later_reports 30 1K
    crash
    ls "${first[@]}"
    require_equal "${#first[@]} $(count reports '*.txt')" '3 20'
    touch -d '2 hours ago' reports/*
    crash
    test ! -e "${first[0]}"
    require_contains stderr "/$(readlink reports/.first)"
}

test_reports_take_at_most_three_gibibytes_and_replays_go_before_texts() {
    build_crasher
    crash
    first=(reports/*)
    add_later_reports 10 1G
    crash
    ls "${first[@]}"
    (($(du -sb reports | cut -f 1) <= 3 << 30))
    require_contains stderr 'replay with: '
    (($(df --output=avail . | tail -n 1) < 1 << 20)) || require_equal "$(count reports '*.txt')" 12
}

test_replay_that_a_kill_left_half_written_is_removed() {
    build_crasher
    mkdir reports
    echo half >reports/.lumina-0123456789abcdef
    crash
    require_equal "$(count reports '.lumina-*')" 0
}

# on_small_disk SIZE COUNT: crashes so often with a file system of that size, and leaves its use, in KiB, in `used`.
on_small_disk() {
    mkdir -p disk
    unshare -rm mount -t tmpfs none disk || skip 'cannot mount a file system'
    cat >loop <<END
mount -t tmpfs -o size=$1 none disk
for _ in $(seq -s ' ' "$2"); do "$lumina_run" --headless --workers 0 --state-dir disk crasher.so 2>stderr; done
du -sk disk | cut -f 1 >used
ls disk/reports >kept
END
    unshare -rm bash loop
}

test_loop_leaves_most_of_a_small_disk_to_saves() {
    build_crasher
    on_small_disk 14m 5
    (($(<used) <= 14 * 1024 / 4))
    require_count kept '\.txt$' 5
    require_count kept '\.replay$' 2
    require_contains stderr 'replay with: '
}

test_replay_is_left_out_where_saves_need_the_room() {
    build_crasher
    on_small_disk 3m 1
    require_count kept '\.txt$' 1
    require_count kept '\.replay$' 0
    require_contains stderr 'no replay is saved, to leave room on the disk for saves'
}

test_last_lines_of_the_log_come_through_a_pipe_before_the_report() {
    build_crasher
    { lumina --report-dir reports crasher.so 1000 2>&1 || true; } | cat >stderr
    sed '/^==== crash report/q' stderr >before
    require_contains before 'game: last words'
}

run_tests
