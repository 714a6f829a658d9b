#!/usr/bin/env bash
# A real window under Xvfb, driven by xdotool, with Vulkan's validation layer on.
# shellcheck source=tests/render/display.sh
. "$(dirname "$0")/display.sh"

# It prints the input that its ticks see, and keeps its statistics in "status". A square follows the pointer.
build_probe() {
    build_module probe <<'END'
static lum_control jump;

static lum_status react(lum_batch *batch)
{
    lum_engine *engine = batch->engine;
    const lum_pointer pointer = lum_pointer_get(engine);
    size_t count;
    const lum_control_event *events = lum_batch_events(batch, LUM_CONTROL_EVENT, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind == LUM_TEXT_TYPED)
            printf("typed %s\n", events[i].text);
        if (events[i].kind == LUM_WINDOW_RESIZED)
            printf("window %g %g\n", pointer.window.x, pointer.window.y);
    }
    if (lum_control_pressed(engine, jump))
        printf("jump\n");
    if (lum_control_pressed(engine, LUM_MOUSE_LEFT))
        printf("click %g %g\n", pointer.position.x, pointer.position.y);
    if (pointer.wheel.y != 0)
        printf("wheel %g\n", pointer.wheel.y);
    if (lum_control_down(engine, LUM_KEY_C) && pointer.motion.x != 0)
        printf("turned %g\n", pointer.motion.x);
    lum_window_set_captured(engine, lum_control_down(engine, LUM_KEY_C));
    if (lum_control_pressed(engine, LUM_KEY_F) || lum_control_pressed(engine, LUM_KEY_G))
        lum_window_set_fullscreen(engine, lum_control_pressed(engine, LUM_KEY_F));
    if (lum_control_pressed(engine, LUM_KEY_V))
        lum_window_set_vsync(engine, false);
    const float left = lum_control_value(engine, LUM_PAD_LEFT_TRIGGER);
    if (lum_control_pressed(engine, LUM_PAD_A))
        printf("triggers %g %d\n", left, lum_control_value(engine, LUM_PAD_RIGHT_TRIGGER) > 0.3f);
    if (access("quit", F_OK) == 0)
        lum_engine_quit(engine, 0);
    fflush(stdout);
    lum_draw_picture(engine, LUM_PICTURE(.sprite = { .tint = LUM_RGB(0x00ff00), .size = { 10, 10 } }, .anchor = { 1, 1 }));
    return lum_draw_picture(engine, LUM_PICTURE(.sprite = { .tint = LUM_RGB(0xff8000), .size = { 10, 10 } },
                                                .position = { pointer.position.x, pointer.position.y }));
}

static lum_status report(lum_batch *batch)
{
    lum_render_statistics drawn = { .size = sizeof drawn };
    lum_window_info window = { .size = sizeof window };
    lum_render_get_statistics(batch->engine, &drawn);
    lum_window_get_info(batch->engine, &window);
    FILE *file = fopen("status.new", "w");
    fprintf(file, "tick %d\ndrawn %d\ndropped %d\nvisible %d\n", (int)batch->tick, (int)drawn.frames, (int)drawn.dropped,
            window.is_visible);
    fclose(file);
    rename("status.new", "status");
    if (access("panel", F_OK) == 0 && lum_ui_begin(batch->engine, "Panel")) {
        if (lum_ui_button(batch->engine, "Press me"))
            printf("pressed\n");
        static bool ticked;
        static float level;
        if (lum_ui_checkbox(batch->engine, "Tick me", &ticked))
            printf("ticked %d\n", ticked);
        if (lum_ui_slider(batch->engine, "Level", &level, 10, 20))
            printf("slid to %g\n", level);
        lum_ui_end(batch->engine);
    }
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    jump = lum_action_add(engine, LUM_ACTION(.name = "jump", .controls = { LUM_KEY_SPACE }));
    lum_system_add(world, LUM_SYSTEM(.name = "report", .run = report, .stage = LUM_STAGE_RENDER,
                                     .flags = LUM_SYSTEM_MAIN_THREAD));
    return lum_system_add(world, LUM_SYSTEM(.name = "react", .run = react, .flags = LUM_SYSTEM_MAIN_THREAD,
                                            .reads = { LUM_CONTROL_EVENT }));
}

static lum_status start(lum_engine *engine)
{
    LUM_SPAWN(lum_engine_world(engine), { LUM_TRANSFORM, NULL }, { LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE } },
              { LUM_COLLIDER, &(lum_collider){ lum_shape_sphere(0.7f), .flags = LUM_COLLIDER_TRIGGER } });
    return lum_window_set_title(engine, "Prob\xc3\xa9");
}

LUM_MODULE(.name = "probe", .declare = declare, .start = start);
END
}

# exceeds WHAT NUMBER
exceeds() {
    (($(count_of "$1") > $2))
}

count_of() {
    awk -v what="$1" '$1 == what { count = $2 } END { print count + 0 }' status 2>/dev/null || echo 0
}

# await_more WHAT NUMBER
await_more() {
    await exceeds "$1" $(($(count_of "$1") + $2))
}

# start_probe [OPTION...]
start_probe() {
    [[ -n ${DISPLAY-} ]] || start_display
    build_probe
    LD_PRELOAD=${preload-} "$lumina_run" --validate --log-level render=debug,engine=error --size 320x240 "$@" ./probe.so \
        >stdout 2>stderr &
    probe=$!
    await exceeds drawn 0
    window=$(xdotool search --name Prob)
    xdotool windowfocus "$window"
}

stop_probe() {
    touch quit
    wait "$probe" || fail "$(<stderr)"
    require_contains stderr 'with validation'
    require_equal "$(wc -l <stderr)" 1
}

test_keys_text_and_the_mouse_reach_the_ticks_and_the_picture_reaches_the_screen() {
    start_probe
    xdotool mousemove 50 40 click 1 key space click 4 type 'a@'
    await grep -q 'typed @' stdout
    require_equal "$(sort stdout | paste -sd ,)" 'click 50 40,jump,typed  ,typed @,typed a,wheel 1,window 320 240'
    await screen_has 55 45 FF8000

    xdotool keydown c
    await_more drawn 5
    for _ in 1 2 3 4; do
        xdotool mousemove_relative 100 0
        await_more drawn 3
    done
    xdotool keyup c
    (($(awk '$1 == "turned" { sum += $2 } END { print sum }' stdout) >= 300))
    stop_probe
}

# Two ticks a second leave many frames with none.
test_tap_in_a_frame_that_runs_no_tick_is_seen_once() {
    start_probe --tick-rate 2 --workers 0
    await_more tick 0
    xdotool key --delay 0 space
    await_more tick 1
    stop_probe
    require_equal "$(grep -c jump stdout)" 1
}

test_window_may_be_resized_again_and_again_and_take_the_whole_screen() {
    start_probe
    for step in {1..20}; do
        xdotool windowsize "$window" $((100 + step * 37 % 400)) $((50 + step * 53 % 300))
        ((step % 2)) || await_more drawn 0
    done
    xdotool key v windowsize "$window" 400 300
    await screen_has 395 295 00FF00
    await_more drawn 8
    xdotool key f
    await screen_has 795 595 00FF00
    require_contains stdout 'window 800 600'
    xdotool windowfocus "$window" key g
    await screen_has 795 595 000000
    stop_probe
}

test_dense_display_has_more_pixels_for_the_same_points() {
    start_display
    cc -x c - -o set-density -lX11 <<'END'
#include <X11/Xatom.h>
#include <X11/Xlib.h>

int main(void)
{
    Display *display = XOpenDisplay(NULL);
    XChangeProperty(display, DefaultRootWindow(display), XA_RESOURCE_MANAGER, XA_STRING, 8, PropModeReplace,
                    (const unsigned char *)"Xft.dpi: 192\n", 13);
    return XCloseDisplay(display);
}
END
    ./set-density
    start_probe --screenshot last.png
    xdotool mousemove 100 80 click 1
    await grep -q 'click 50 40' stdout
    stop_probe
    require_contains stdout 'window 320 240'
    require_equal "$(identify -format '%w %h' last.png)" '640 480'
    pixel_is last.png 119 99 FF8000
}

# The wire of the probe's trigger.
screen_shows_yellow() {
    import -window root -crop 300x300+250+100 -depth 8 txt:- | grep -c '#FFFF00'
}

test_panel_takes_its_clicks_from_the_game_and_f1_opens_the_overlay_with_its_colliders() {
    needs_drivers bullet
    touch panel
    start_probe
    for widget in '95:pressed' '118:ticked 1' '141:slid to 1[0-9]'; do
        xdotool mousemove 95 "${widget%:*}"
        await_more drawn 5
        xdotool click 1
        await grep -q "${widget#*:}" stdout
    done
    require_lacks stdout click

    rm panel
    xdotool windowsize "$window" 800 600 key F1
    await screen_has 400 588 1
    require_equal "$(screen_shows_yellow)" 0
    xdotool mousemove 25 42
    await_more drawn 5
    xdotool click 1
    await screen_shows_yellow
    xdotool key F1
    await screen_has 795 595 00FF00
    stop_probe
}

test_overlays_console_takes_the_keyboard_and_runs_commands() {
    start_probe
    xdotool windowsize "$window" 800 600 key F1
    await screen_has 400 588 1
    xdotool key grave type 'save typedx'
    xdotool key BackSpace Return
    await compgen -G 'data/lumina/saves/*/typed.sav'
    xdotool key Escape space
    await grep -q 'typed  ' stdout
    require_equal "$(grep -c -e jump -e typed stdout)" 2
    stop_probe
}

test_hidden_window_holds_up_neither_the_ticks_nor_the_exit() {
    needs_drivers vulkan
    build_faulty_vulkan
    preload=$PWD/faulty.so start_probe --watchdog 5 --screenshot last.png
    xdotool windowunmap "$window"
    await grep -q 'visible 0' status
    await_more tick 10
    xdotool windowmap "$window"
    await_more drawn 2

    touch hidden
    await test -e refused
    await_more dropped 2
    drawn=$(count_of drawn)
    await_more dropped 10
    await_more tick 30
    require_equal "$(count_of drawn)" "$drawn"
    stop_probe
    pixel_is last.png 315 235 00FF00
    [[ ! -d state ]]
}

test_lost_device_is_explained_and_the_world_is_still_saved() {
    needs_drivers vulkan
    build_faulty_vulkan
    preload=$PWD/faulty.so start_probe --save world.sav
    touch lost
    status=0
    wait "$probe" || status=$?
    require_equal "$status" 1
    require_contains stderr 'the Vulkan device is lost; the GPU may have been reset, so start again, or run with --headless'
    test -s world.sav
}

test_gpu_that_has_no_memory_or_takes_no_copies_is_explained() {
    start_display
    build_faulty_vulkan
    build_probe
    touch full
    LD_PRELOAD=$PWD/faulty.so require_status 1 "$lumina_run" --size 64x64 --ticks 60 ./probe.so
    require_contains stderr 'the GPU is out of memory'
    mv full draw-only
    LD_PRELOAD=$PWD/faulty.so require_status 1 "$lumina_run" --size 64x64 --ticks 60 ./probe.so
    require_contains stderr 'the display takes no copies'
}

# The validation layer sees the real display, and would object to a picture that claims to be turned.
test_display_on_its_side_is_left_to_turn_the_picture() {
    build_faulty_vulkan
    touch turned
    preload=$PWD/faulty.so start_probe
    stop_probe
}

# The pad has only a right trigger, which goes from its rest to exactly half way as A goes down.
test_trigger_that_a_gamepad_lacks_is_at_rest() {
    cc -shared -fPIC -x c - -o pad.so <<'END'
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <unistd.h>

int glfwJoystickIsGamepad(int joystick)
{
    return joystick == 3;
}

int glfwGetGamepadState(int joystick, GLFWgamepadstate *state)
{
    const int pressed = access("pressed", F_OK) == 0;
    *state = (GLFWgamepadstate){ .buttons[GLFW_GAMEPAD_BUTTON_A] = pressed,
                                 .axes[GLFW_GAMEPAD_AXIS_RIGHT_TRIGGER] = pressed - 1 };
    return joystick == 3;
}
END
    preload=$PWD/pad.so start_probe
    touch pressed
    await grep -q triggers stdout
    stop_probe
    require_contains stdout 'triggers 0 1'
}

run_tests
