#!/usr/bin/env bash
# The output to a real PipeWire daemon.
# shellcheck source=tests/audio/server.sh
. "$(dirname "$0")/server.sh"
# shellcheck source=tests/render/display.sh
. "$(dirname "$0")/../render/display.sh"

# Loops a file until the file "quit" appears, and keeps its statistics in "status". Once it has been heard for a while, the
# file "stall" makes the main thread stand still for two seconds.
build_player() {
    build_module player <<'END'
static lum_status watch(lum_batch *batch)
{
    lum_audio_statistics now = { .size = sizeof now };
    lum_bus_meter meter = { .size = sizeof meter };
    lum_audio_get_statistics(batch->engine, &now);
    lum_bus_get_meter(batch->engine, LUM_BUS_MASTER, &meter);
    FILE *file = fopen("status.new", "w");
    fprintf(file, "%s rate=%u block=%u underruns=%d starved=%d\n", now.is_playing && meter.rms > 0.34f ? "loud" : "silent",
            now.rate, now.block_size, (int)now.underruns, (int)now.stream_underruns);
    fclose(file);
    rename("status.new", "status");

    if (meter.rms > 0.34f && access("stall", F_OK) == 0) {
        const uint64_t before = now.frames;
        do
            usleep(10000);
        while (lum_audio_get_statistics(batch->engine, &now) == LUM_OK && now.frames < before + 2 * now.rate);
        unlink("stall");
    }
    if (access("quit", F_OK) == 0)
        lum_engine_quit(batch->engine, 0);
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    return lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "watch", .run = watch, .stage = LUM_STAGE_RENDER,
                                                               .flags = LUM_SYSTEM_MAIN_THREAD));
}

static lum_status start(lum_engine *engine)
{
    const lum_asset sound = lum_asset_load(engine, lum_engine_argument(engine, 0));
    lum_sound_play(engine, LUM_PLAY(.sound = sound, .bus = LUM_BUS_MUSIC, .flags = LUM_VOICE_LOOPING));
    return LUM_OK;
}

LUM_MODULE(.name = "Test Player", .declare = declare, .start = start);
END
}

# start_player [OPTION...]
start_player() {
    [[ -f tone.wav ]] || make_tone tone.wav 1 -r 44100 -b 16
    build_player
    "$lumina_run" --headless --audio --watchdog 60 "$@" ./player.so tone.wav 2>stderr &
    player=$!
}

stop_player() {
    touch quit
    wait "$player"
}

# record_until_long FILE SECONDS
record_until_long() {
    await test -s "$1"
    while (($(stat -c %s "$1") < $2 * server_rate * 8)); do
        sleep 0.01
    done
    stop_recording
}

test_tone_arrives_with_its_pitch_and_level_in_a_stream_named_for_the_game() {
    start_server
    start_player
    await grep -qs '^loud rate=48000 block=4096' status
    pw-cli ls Node >node
    require_contains node 'media.role = "Game"'
    require_contains node 'application.name = "Test Player"'
    start_recording heard.wav
    record_until_long heard.wav 1
    require_near "$(measure 'Rough frequency' heard.wav trim 0.3 0.5)" 440 2
    require_near "$(measure 'RMS amplitude' heard.wav trim 0.3 0.5)" 0.35355 0.002

    pw-metadata -n settings 0 clock.force-quantum 2048 >/dev/null
    await grep -q '^loud rate=48000 block=2048' status
    stop_player
    require_equal "$(<stderr)" ''
}

test_callback_has_real_time_priority_where_that_is_allowed() {
    needs chrt ps
    chrt --fifo 88 true || skip 'real-time priority is denied'
    start_server
    start_player
    await grep -qs '^loud' status
    require_equal "$(ps -L -o cls= -p "$player" | grep -c -e FF -e RR)" 1
    stop_player
}

test_sound_at_the_rate_of_the_device_is_not_resampled() {
    start_server 44100
    start_player
    await grep -qs '^loud rate=44100 block=4096' status
    stop_player
}

# With no workers, the thread that stalls is the only one that could decode.
test_streamed_sound_is_unbroken_while_the_main_thread_stalls_for_two_seconds() {
    make_tone tone.wav 30 -r 48000 -c 2 -b 16
    start_server
    start_player --workers 0
    await grep -qs '^loud' status
    start_recording heard.wav
    touch stall
    await test ! -e stall
    record_until_long heard.wav 3
    stop_player
    require_contains status 'starved=0'
    require_near "$(measure 'RMS amplitude' heard.wav trim 0.3 2.5)" 0.35355 0.001
    require_near "$(measure 'Maximum delta' heard.wav trim 0.3 2.5)" 0.0288 0.0005
}

test_missed_blocks_are_counted_and_traced() {
    needs jq
    start_server
    start_player --trace trace.json
    await grep -qs '^loud' status
    kill -STOP "$player"
    start_recording heard.wav
    sleep 0.5 # several blocks
    kill -CONT "$player"
    await grep -q 'underruns=[1-9]' status
    stop_player
    for name in load voices underruns peak; do
        jq -e --arg name "audio $name" '[.traceEvents[] | select(.name == $name) | .args[]] | max > 0' trace.json
    done
}

test_callback_neither_allocates_nor_locks_whatever_the_game_does() {
    make_tone long.flac 30 -r 44100 -c 2 -b 16
    make_tone short.wav 0.2 -r 22050
    start_server
    require_equal "$("$top_builddir/tests/test-callback" --headless --audio long.flac short.wav)" \
        'the callback has called nothing'
    require_equal "$("$top_builddir/tests/test-callback" --headless --audio long.flac short.wav misbehave)" \
        'the callback has called free'
}

test_game_runs_silent_after_one_warning_and_follows_a_server_that_comes_goes_and_returns() {
    needs_drivers pipewire
    needs pipewire
    start_player
    await grep -q 'no PipeWire server is running' stderr
    await grep -qs '^silent' status
    start_server
    await grep -q '^loud' status
    require_equal "$(grep -ci warn stderr)" 1

    kill_server
    await grep -q '^silent' status
    start_server
    await grep -q '^loud' status
    start_recording heard.wav
    record_until_long heard.wav 1
    stop_player
    require_near "$(measure 'RMS amplitude' heard.wav trim 0.3 0.5)" 0.35355 0.002
    require_equal "$(grep -ci warn stderr)" 2
}

test_server_that_accepts_and_never_answers_earns_one_warning() {
    start_server
    kill -STOP "$server"
    start_player
    await grep -q 'PipeWire does not answer' stderr
    await grep -qs '^silent' status
    stop_player
    require_equal "$(wc -l <stderr)" 1
}

test_server_that_hangs_in_mid_play_earns_one_too_and_is_followed_when_it_wakes() {
    start_server
    start_player
    await grep -qs '^loud' status
    kill -STOP "$server"
    await grep -q 'PipeWire has stopped asking for sound' stderr
    kill -CONT "$server"
    await grep -q '^loud' status
    stop_player
    require_equal "$(grep -ci warn stderr)" 1
}

test_device_is_opened_only_where_there_may_be_sound() {
    needs_drivers pipewire
    make_tone tone.wav 1 -r 8000
    LD_DEBUG=files require_status 0 lumina --ticks 10 view tone.wav
    require_lacks stderr pipewire
    start_display
    LD_DEBUG=files require_status 0 "$lumina_run" --size 64x64 --ticks 10 sprites 1
    require_lacks stderr pipewire
    require_status 0 "$lumina_run" --size 64x64 --ticks 10 view tone.wav
    require_contains stderr 'no PipeWire server is running'
}

test_simulation_is_the_same_on_a_device_in_a_file_and_with_no_output() {
    make_tone tone.wav 0.4 -r 8000
    start_server
    for ticks in 20 30; do
        expected=$(lumina --fast --hash --ticks $ticks view tone.wav)
        require_equal "$(lumina --audio --hash --ticks $ticks view tone.wav)" "$expected"
        require_equal "$(lumina --audio-out out.wav --fast --hash --ticks $ticks view tone.wav)" "$expected"
    done
}

# build_bowling [FLAG...]: the space bar throws a ball from the pointer, which sounds the tone as it lands.
build_bowling() {
    [[ -f tone.wav ]] || make_tone tone.wav 0.3 -r 48000 -b 16
    build_module bowling "$@" <<'END'
#ifndef GAIN
#define GAIN 1
#endif
static lum_status play(lum_batch *batch)
{
    size_t count;
    lum_batch_events(batch, LUM_CONTACT_BEGUN, &count);
    const lum_asset tone = lum_asset_load(batch->engine, "tone.wav");
    const float x = lum_pointer_get(batch->engine).position.x / 100;
    if (lum_control_pressed(batch->engine, LUM_KEY_SPACE))
        LUM_SPAWN(batch->world, { LUM_TRANSFORM, &(lum_transform){ { x, 2 }, .scale = { 1, 1, 1 } } }, { LUM_BODY, NULL },
                  { LUM_COLLIDER, &(lum_collider){ lum_shape_sphere(0.5f), .restitution = 0.5f } },
                  { LUM_MODEL, &(lum_model){ .mesh = LUM_SPHERE } });
    if (lum_control_pressed(batch->engine, LUM_KEY_SPACE))
        LUM_LOG_INFO("bowling", "throw");
    if (count || (batch->tick == 1 && getenv("DRONE")))
        lum_sound_play(batch->engine, LUM_PLAY(.sound = tone, .flags = getenv("DRONE") ? LUM_VOICE_LOOPING : 0));
    if (count)
        LUM_LOG_INFO("bowling", "knock in tick %d", (int)batch->tick);
    return LUM_OK;
}
static void amplify(const lum_audio_block *block)
{
    for (size_t i = 0; i < block->frame_count; i++)
        block->left[i] *= GAIN;
}
static lum_status declare(lum_engine *engine)
{
    if (GAIN != 1)
        lum_bus_add(engine, LUM_BUS(.name = "master", .process = amplify));
    lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "play", .run = play, .reads = { LUM_CONTACT_BEGUN }));
    return GAIN == 0 ? lum_fail(LUM_ERROR_INVALID, "too quiet") : LUM_OK;
}
static lum_status start(lum_engine *engine)
{
    LUM_SPAWN(lum_engine_world(engine), { LUM_TRANSFORM, NULL }, { LUM_COLLIDER, &(lum_collider){ lum_shape_box(99, 1, 99) } });
    return LUM_OK;
}
LUM_MODULE(.name = "Bowling", .declare = declare, .start = start);
END
}

# has_logged COUNT WORD
has_logged() {
    (($(grep -c "$2" played || true) >= $1))
}

test_game_played_in_a_window_with_physics_and_sound_replays_headless_to_the_same_hash() {
    needs_drivers bullet
    start_server
    start_display
    build_bowling
    start_recording heard.wav
    "$lumina_run" --size 160x120 --audio --watchdog 60 --hash --record game.replay bowling.so >expected 2>played &
    game=$!
    xdotool windowfocus "$(xdotool search --sync --onlyvisible --name Bowling)"
    await prints Bowling pw-link --links
    # One at a time, since the taps that one tick gets are a single press.
    for throw in 1 2 3; do
        xdotool mousemove $((25 + 15 * throw)) 40 key space
        await has_logged "$throw" throw
    done
    await has_logged 5 knock
    record_until_long heard.wav $(($(stat -c %s heard.wav) / (server_rate * 8) + 2))
    kill "$game"
    wait "$game"
    require_near "$(measure 'Maximum amplitude' heard.wav)" 0.65 0.36
    require_status 0 lumina --fast --workers 0 --hash --replay game.replay bowling.so
    cmp stdout expected
    require_contains stderr 'every hash is the same'
    diff <(grep -o 'knock.*' played) <(grep -o 'knock.*' stderr)
}

# The tone's level is 0.35.
test_sound_carries_on_through_a_reload_with_the_hook_of_the_code_that_runs() {
    needs_drivers bullet
    start_server
    build_bowling -DGAIN=0.5f
    DRONE=1 "$lumina_run" --headless --audio --watch --watchdog 60 bowling.so 2>log &
    game=$!
    has_level() {
        rm -f heard.wav
        start_recording heard.wav
        record_until_long heard.wav 1
        require_near "$(measure 'RMS amplitude' heard.wav trim -0.3)" "$1" 0.04
    }
    await prints Bowling pw-link --links
    has_level 0.18
    build_bowling -DGAIN=0
    await grep -q 'too quiet' log
    has_level 0.18
    build_bowling
    await grep -q 'reloaded Bowling' log
    has_level 0.35
    kill "$game"
    wait "$game"
}

run_tests
