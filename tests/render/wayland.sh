#!/usr/bin/env bash
# A real window under a headless Weston, with Vulkan's validation layer on.
# shellcheck source=tests/render/probe.sh
. "$(dirname "$0")/probe.sh"

# start_weston OPTION...: before version 3.4, GLFW has a separate build for Wayland.
start_weston() {
    needs_drivers glfw vulkan png pango imgui
    needs weston convert
    [[ -d ${LUMINA_WAYLAND_GLFW-} ]] || pkg-config --atleast-version=3.4 glfw3 ||
        skip 'GLFW is older than 3.4, and LUMINA_WAYLAND_GLFW names no folder with its build for Wayland'
    export LD_LIBRARY_PATH=${LUMINA_WAYLAND_GLFW-/nowhere}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} XDG_RUNTIME_DIR=$PWD
    weston --backend=headless-backend.so --use-pixman --no-config --idle-time=0 --width=400 --height=300 --socket=wayland \
        "$@" 2>weston.log &
    await test -S wayland
    export WAYLAND_DISPLAY=wayland
}

test_dense_output_has_more_pixels_for_the_same_points_in_a_window_and_on_the_whole_screen() {
    start_weston --scale=2
    start_probe --screenshot window.png
    await_more drawn 10
    stop_probe
    require_equal "$(identify -format '%w %h' window.png)" '640 480'
    pixel_is window.png 621 461 00FF00

    rm quit status
    start_probe --screenshot screen.png
    touch full-screen
    await grep -qx 'width 800' status
    await_more drawn 10
    stop_probe
    require_equal "$(identify -format '%w %h' screen.png)" '800 600'
}

is_left_undrawn() {
    local drawn
    drawn=$(count_of drawn)
    await_more tick 30
    (($(count_of drawn) == drawn))
}

test_minimized_window_is_not_drawn_and_holds_up_neither_the_ticks_nor_the_exit() {
    expect_abandoned_device
    start_weston
    start_probe
    await_more drawn 10
    touch minimize
    await is_left_undrawn
    stop_probe
}

run_tests
