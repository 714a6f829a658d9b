#!/usr/bin/env bash
# A real window under Xvfb, driven by xdotool, with Vulkan's validation layer on.
# shellcheck source=tests/render/probe.sh
. "$(dirname "$0")/probe.sh"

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
    expect_abandoned_device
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

test_present_that_blocks_holds_up_neither_the_ticks_nor_the_exit() {
    expect_abandoned_device
    needs_drivers vulkan
    build_faulty_vulkan
    preload=$PWD/faulty.so start_probe --workers 1
    touch stuck
    await test -e refused
    await_more tick 30
    rm stuck refused
    await_more drawn 2

    touch stuck
    await test -e refused
    stop_probe
}

# Hardware gets general pipelines, which are made ahead of their use, and lavapipe specialized ones.
test_frames_go_on_with_the_old_shader_while_hardware_makes_the_new_pipeline() {
    needs_drivers vulkan glslang
    build_faulty_vulkan
    touch discrete
    paint() {
        echo "void surface(inout lum_surface s) { s.color = vec3(0); s.metallic = 1; s.emissive = vec3($1) * 0.2159; }" >look.glsl
    }
    paint '1, 0, 0'
    preload=$PWD/faulty.so start_probe --watch --workers 2 --log-level asset=warning,render=info
    await screen_has 160 120 80
    touch slow
    paint '0, 0, 1'
    await test -e refused
    await_more drawn 10
    screen_has 160 120 80
    rm slow
    await screen_has 160 120 0
    touch quit
    wait "$probe" || fail "$(<stderr)"
}

test_device_with_only_the_second_choice_of_formats_draws_the_same_picture() {
    needs_drivers vulkan png pango model
    needs compare
    build_faulty_vulkan
    local options=(--fast --validate --size 160x120 --ticks 1)
    lumina "${options[@]}" --screenshot best.png cube
    touch meagre
    LD_PRELOAD=$PWD/faulty.so lumina "${options[@]}" --screenshot second.png cube
    test -e refused
    (($(compare -metric AE -fuzz 2% best.png second.png null: 2>&1 || true) < 100))
}

# Xvfb has one monitor, so GLFW is told that it is two, side by side.
test_full_screen_takes_the_monitor_that_has_the_window() {
    cc -shared -fPIC -x c - -o monitors.so <<'END'
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <stdio.h>

static char names[] = "LR";
static GLFWmonitor *monitors[] = { (GLFWmonitor *)&names[0], (GLFWmonitor *)&names[1] };
static const GLFWvidmode mode = { 400, 600, .refreshRate = 60 };

GLFWmonitor **glfwGetMonitors(int *count) { return *count = 2, monitors; }
GLFWmonitor *glfwGetPrimaryMonitor(void) { return monitors[0]; }
const GLFWvidmode *glfwGetVideoMode(GLFWmonitor *monitor) { return &mode; }
void glfwGetMonitorPos(GLFWmonitor *monitor, int *x, int *y) { *x = monitor == monitors[1] ? 400 : 0, *y = 0; }

void glfwSetWindowMonitor(GLFWwindow *window, GLFWmonitor *monitor, int x, int y, int width, int height, int rate)
{
    printf("takes %c %dx%d\n", *(char *)monitor, width, height);
}
END
    preload=$PWD/monitors.so start_probe
    xdotool windowmove --sync "$window" 300 100 windowfocus "$window" key f
    await grep -q takes stdout
    stop_probe
    require_contains stdout 'takes R 400x600'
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

run_tests
