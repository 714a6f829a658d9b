#!/usr/bin/env bash
# Preferences as a player meets them: in a real window, across a reload, and in what is heard.
# shellcheck source=tests/render/display.sh
. "$(dirname "$0")/../render/display.sh"

file=$XDG_CONFIG_HOME/lumina/menu.ini

# build_menu [FLAG...]: a game that shows its preferences whenever they change. After F2, the next key becomes jump's.
build_menu() {
    build_module menu "$@" <<'END'
typedef struct {
#ifdef GROWN
    double added;
#endif
    int32_t level;
} options;
static lum_control jump;

static lum_status play(lum_batch *batch)
{
    if (lum_control_pressed(batch->engine, jump))
        puts("jump");
    return LUM_OK;
}

static void show(lum_engine *engine)
{
    static char shown[256];
    char line[256];
    lum_window_info window = { .size = sizeof window };
    lum_window_get_info(engine, &window);
    snprintf(line, sizeof line, "level %d of %zu bytes, key %s, music %g, full screen %d",
             ((options *)lum_preferences_game(engine))->level, sizeof(options),
             lum_control_name(engine, lum_action_get_bindings(engine, jump).controls[0]),
             *lum_preferences_volume(engine, LUM_BUS_MUSIC), window.is_fullscreen);
    if (strcmp(line, shown) != 0)
        puts(strcpy(shown, line));
    fflush(stdout);
}

static lum_status menu(lum_batch *batch)
{
    static bool is_asking;
    lum_engine *engine = batch->engine;
    const lum_control pressed = lum_control_first_pressed(engine);
    if (is_asking && pressed)
        lum_action_set_bindings(engine, jump, &(lum_bindings){ .controls = { pressed } });
    if (pressed && (is_asking = pressed == LUM_KEY_F2))
        puts("press a key");
    if (pressed == LUM_KEY_F11)
        lum_preferences_window(engine)->fullscreen ^= true;
    if (unlink("change") == 0) {
        ((options *)lum_preferences_game(engine))->level++;
        *lum_preferences_volume(engine, LUM_BUS_MUSIC) /= 2;
        lum_action_set_bindings(engine, jump, &(lum_bindings){ .controls = { LUM_KEY_K } });
    }
    if (getenv("COPY") && batch->tick == 1)
        lum_window_set_clipboard(engine, getenv("COPY"));
    if (getenv("PASTE") && batch->tick == 1)
        printf("pasted %s\n", lum_window_get_clipboard(engine));
    if (unlink("quit") == 0)
        lum_engine_quit(engine, 0);
    show(engine);
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
#ifdef GROWN
    LUM_PREFERENCES(engine, options, LUM_FIELD(options, added), LUM_FIELD(options, level));
#else
    LUM_PREFERENCES(engine, options, LUM_FIELD(options, level));
#endif
    jump = lum_action_add(engine, LUM_ACTION(.name = "jump", .controls = { LUM_KEY_SPACE }));
    lum_system_add(world, LUM_SYSTEM(.name = "play", .run = play));
    lum_system_add(world, LUM_SYSTEM(.name = "menu", .run = menu, .stage = LUM_STAGE_RENDER,
                                     .flags = LUM_SYSTEM_MAIN_THREAD));
#ifdef BROKEN
    return lum_fail(LUM_ERROR_FAILED, "a typo");
#endif
    return LUM_OK;
}

static lum_status start(lum_engine *engine)
{
    if (access("tone.wav", F_OK) == 0)
        lum_sound_play(engine, LUM_PLAY(.sound = lum_asset_load(engine, "tone.wav"), .bus = LUM_BUS_MUSIC));
    lum_bus_set_gain(engine, LUM_BUS_MUSIC, 0.5f);
    return lum_window_set_fullscreen(engine, false);
}

LUM_MODULE(.name = "menu", .declare = declare, .start = start);
END
}

# shows TEXT [FILE]
shows() {
    until grep -qF -- "$1" "${2-stdout}"; do
        kill -0 "$game" || fail "\"$1\" is not shown:" "$(cat stdout stderr)"
        sleep 0.01
    done
}

# start_menu [OPTION...]
start_menu() {
    : >stdout
    "$lumina_run" --size 64x64 --log-level engine=error "$@" ./menu.so >stdout 2>stderr &
    game=$!
    shows level
}

focus() {
    xdotool search --name menu windowfocus --sync
}

stop_menu() {
    touch quit
    wait "$game" || fail "$(<stderr)"
}

test_player_rebinds_a_key_of_a_french_keyboard_and_the_next_run_has_that_and_the_full_screen() {
    needs setxkbmap
    start_display
    build_menu
    setxkbmap fr
    start_menu
    focus
    xdotool key F2
    shows 'press a key'
    xdotool key 48 # where a US keyboard has its apostrophe
    shows 'key Ù'
    xdotool key F11
    shows 'full screen 1'
    await grep -qs fullscreen "$file"
    stop_menu
    require_lacks stdout jump
    require_equal "$(<"$file")" $'[bindings]\njump = Apostrophe\n\n[window]\nfullscreen = true'

    start_menu
    require_equal "$(<stdout)" 'level 0 of 4 bytes, key Ù, music 1, full screen 1'
    focus
    xdotool key space 48
    shows jump
    stop_menu
    require_equal "$(grep -c jump stdout)" 1
    require_equal "$(<stderr)" ''
}

test_only_a_game_that_is_played_in_a_window_touches_the_users_file() {
    start_display
    build_menu
    mkdir -p "${file%/*}"
    printf '[game]\nlevel = 7\n' | tee "$file" >before
    lumina --fast --ticks 600 --record run.replay ./menu.so >stdout
    for options in --headless --offscreen --fast '--ticks 600' '--replay run.replay' --check-rollback \
        '--preferences /dev/null'; do
        touch change quit
        # shellcheck disable=SC2086
        require_status 0 "$lumina_run" --size 64x64 $options ./menu.so
        require_contains stdout 'level 1 '
        cmp before "$file"
    done
    touch change quit
    require_status 0 "$lumina_run" --size 64x64 ./menu.so
    require_contains "$file" 'level = 8'
}

test_preferences_outlast_a_reload_that_fails_and_one_that_changes_their_struct() {
    build_menu
    start_menu --headless --watch
    touch change
    shows 'level 1 of 4 bytes, key K, music 0.5'
    build_menu -DGROWN -DBROKEN
    shows 'a typo' stderr
    touch change
    shows 'level 2 of 4 bytes, key K, music 0.25'
    build_menu -DGROWN
    shows '16 bytes'
    stop_menu
    require_contains stdout 'level 2 of 16 bytes, key K, music 0.25'
}

peak_of() {
    sox "$1" -n stat 2>&1 | awk '/^Maximum amplitude/ { printf "%.2f", $3 }'
}

test_volume_multiplies_the_games_gain_and_changes_no_hash() {
    needs sox
    needs_drivers sndfile
    build_menu
    sox -n -r 48000 -c 2 tone.wav synth 1 sine 440 vol 0.8
    printf '[volume]\nmusic = 0.25\n' >quiet.ini
    lumina --fast --ticks 20 --hash --audio-out loud.wav ./menu.so | grep hash >loud
    lumina --fast --ticks 20 --hash --audio-out quiet.wav --preferences quiet.ini ./menu.so | grep hash >quiet
    cmp loud quiet
    require_equal "$(peak_of loud.wav) $(peak_of quiet.wav)" '0.40 0.10'
}

test_text_that_one_game_copies_is_pasted_in_another() {
    start_display
    build_menu
    COPY=$'два\nwords' start_menu --fast
    PASTE=1 "$lumina_run" --size 64x64 --fast --ticks 2 ./menu.so >pasted
    stop_menu
    require_equal "$(head -n 2 pasted)" $'pasted два\nwords'
}

run_tests
