#!/usr/bin/env bash
# Signals, the service manager, the state folder, and a container.
# shellcheck source=tests/service/server.sh
. "$(dirname "$0")/server.sh"

# manage NAME
manage() {
    "$stand_in" manager "$1" >told &
    await grep -q listening told
    export NOTIFY_SOCKET=$1
}

test_manager_hears_of_ready_reloading_and_stopping() {
    for name in "$PWD/notify" "@lumina-test-$$"; do
        manage "$name"
        serve
        kill -HUP "$server"
        await has_lines 2 told READY
        kill -TERM "$server"
        require_exit 0
        await grep -q STOPPING told
        require_equal "$(sed 's/USEC=[0-9][0-9]*$/USEC/' told | xargs)" 'listening READY=1 RELOADING=1 MONOTONIC_USEC READY=1 STOPPING=1'
        rm told
    done
}

test_start_that_fails_is_never_ready() {
    manage "$PWD/notify"
    require_status 2 lumina --set nothing=1 "$town"
    await grep -q STOPPING told
    require_lacks told READY
}

# A datagram from another process marks the moment.
test_managers_watchdog_is_fed_during_a_pause_but_not_a_hang() {
    manage "$PWD/notify"
    WATCHDOG_USEC=4000 serve --watchdog 0
    ctl pause
    await has_lines $(($(grep -c WATCHDOG told) + 3)) told WATCHDOG=1
    ctl resume
    ctl hang &
    await grep -q stuck server.out
    lumina --ticks 0 "$town"
    await grep -q STOPPING told
    require_status 1 ctl health
    require_equal "$(tail -n 1 told)" STOPPING=1
}

test_sigterm_saves_and_the_next_instance_resumes() {
    serve --state-dir 'my state' --hash
    ctl spawn Ann
    require_status 1 lumina --state-dir 'my state' "$town"
    require_contains stderr "\"my state\" is in use by another instance, process $server"
    ctl save
    kill -TERM "$server"
    require_exit 0
    require_equal "$(lumina --state-dir 'my state' --ticks 0 --hash "$town")" "$(<server.out)"

    truncate -s -1 'my state'/autosave-[23].sav
    serve --state-dir 'my state'
    require_contains server.err 'autosave-1.sav'
    ctl entity Ann
    ctl dump | grep '^file: .*/my state/reports/'
    stop
    [[ ! -e data && ! -e state ]]
}

test_deadline_ends_a_stuck_stop_with_a_report() {
    serve --set stuck=yes --stop-timeout 0.2 --watchdog 0 --report-dir reports
    kill -TERM "$server"
    require_exit 143
    grep -q 'stopping has taken longer than --stop-timeout' reports/*.txt
}

test_second_signal_ends_a_stuck_stop_with_a_report() {
    serve --set stuck=yes --stop-timeout 1000 --watchdog 0 --report-dir reports
    kill -TERM "$server"
    await grep -q stuck server.out
    require_equal "$(figure state)" stopping
    kill -INT "$server"
    require_exit 130
    grep -q 'a second signal to stop, in .*stop' reports/*.txt
    grep -q sleep_for_ever reports/*.txt
}

test_sighup_reopens_the_log() {
    serve --log-file game.log --log-json game.json
    mv game.log old.log
    mv game.json old.json
    kill -HUP "$server"
    await test -e game.json
    ctl set floor 2
    stop
    require_contains old.log listening
    require_lacks old.log 'set floor'
    require_contains game.log 'set floor 2'
    require_contains game.json 'set floor 2'
}

test_sighup_stops_a_game_that_is_no_server() {
    needs_drivers vulkan
    launch env --default-signal=HUP "$lumina_run" --offscreen --size 8x8 --control control --save world.sav "$town"
    kill -HUP "$server"
    require_exit 0
    test -s world.sav
}

test_server_loads_no_library_of_graphics_or_sound() {
    serve
    ! grep -E 'lib(vulkan|glfw|X11|wayland|pipewire|Bullet|pango|freetype|png|sndfile)' "/proc/$server/maps" || fail 'it has'
    require_equal "$(grep -o '/drivers/.*' "/proc/$server/maps" | sed 's|.*/||' | sort -u)" quic.so
    stop
}

# The second namespace takes away the privileges that the first has lent for the mounts.
contain() {
    # shellcheck disable=SC2016
    exec unshare --user --map-root-user --pid --fork --kill-child --mount --mount-proc --net --ipc --uts bash -ec '
        mount --bind volume volume
        for folder in / "$PWD"; do mount -o remount,bind,ro "$(findmnt -no TARGET -T "$folder")"; done
        ! touch outside 2>/dev/null || exit 99
        exec unshare --user --map-user=1000 --map-group=1000 "$@"' - env -u HOME -u XDG_STATE_HOME -u XDG_DATA_HOME \
        "$top_builddir/tests/no-io-uring" "$lumina_run" --headless --listen 0.0.0.0:0 --state-dir volume \
        --control volume/control --hash "$@" "$town"
}

first_process() {
    grep -lsx "PPid:.$server" /proc/[0-9]*/status | cut -d/ -f3 || true
}

test_it_runs_as_a_container_would() {
    needs unshare findmnt
    mkdir volume
    unshare --user --map-root-user --pid --fork --mount-proc --net true || skip 'this user cannot make namespaces'
    export LUMINA_SOCKET=volume/control
    launch contain
    first=$(first_process)
    require_equal "$(<volume/lock) $(awk '/^CapEff/ { print $2 + 0 }' "/proc/$first/status")" '1 0'
    ctl spawn Ann
    kill -TERM "$first"
    require_exit 0
    require_equal "$(lumina --state-dir volume --ticks 0 --hash "$town")" "$(<server.out)"

    launch contain --set stuck=yes --stop-timeout 0.2
    ctl entity Ann
    kill -TERM "$(first_process)"
    require_exit 143
    grep -q 'longer than --stop-timeout' volume/reports/*.txt
}

test_unit_passes_systemd_analyze() {
    needs systemd-analyze
    sed -E "s|=(lumina-[a-z]+) |=$top_builddir/bin/\1 |" "$top_srcdir/contrib/systemd/lumina@.service" >lumina@.service
    require_status 0 systemd-analyze verify --man=no ./lumina@test.service
    require_lacks stderr lumina
    systemd-analyze security --offline=yes --threshold=15 ./lumina@.service >/dev/null
}

test_server_ticks_on_and_counts_the_lines_that_a_stalled_reader_misses() {
    build_module chatter <<'END'
static lum_status chatter(lum_batch *batch)
{
    for (int i = 0; i < 100; i++)
        LUM_LOG_INFO("game", "%0500d", i);
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    return lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "chatter", .run = chatter));
}
LUM_MODULE(.name = "chatter", .declare = declare);
END
    mkfifo pipe
    "$lumina_run" --headless --control control --log-file log chatter.so >server.err 2>pipe &
    server=$!
    exec 3<pipe
    await has_lines 1 log 'the reader of descriptor 2 is too slow'
    await is_up
    ctl metrics | grep '^lumina_dropped_log_lines_total [1-9]'
    ctl stop
    cat <&3 >taken
    require_exit 0
    require_contains taken 'lines here, because this output is read too slowly'
}

run_tests
