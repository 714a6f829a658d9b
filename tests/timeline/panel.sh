#!/usr/bin/env bash
# The overlay's timeline, in a real window under Xvfb, driven by xdotool.
# shellcheck source=tests/render/display.sh
. "$(dirname "$0")/../render/display.sh"

# The panel's widgets in a window of 800 by 600.
buttons_y=43 slider_y=66 slider_left=250 slider_right=550
pause_x=268 back_x=325 forth_x=382

ctl() {
    "$lumina_ctl" --socket control "$@"
}

figure() {
    ctl "$([[ $1 == frame ]] && echo frame || echo status)" 2>/dev/null | sed -n "s/^$1: //p"
}

figure_is() {
    [[ $(figure "$1") == "$2" ]]
}

has_passed() {
    (($(figure "$1") + 0 > $2))
}

await_frames() {
    await has_passed frame $(($(figure frame) + 3))
}

# point X Y, and button down|up: each waits until the toolkit has seen it.
point() {
    xdotool mousemove "$1" "$2"
    await_frames
}

button() {
    xdotool "mouse$1" 1
    await_frames
}

click() {
    point "$1" "$2"
    button down
    button up
}

# A green bar moves a pixel to the right with each tick.
start_game() {
    start_display
    build_module mover <<'EOF'
typedef struct { int x; } mover;
static lum_component MOVER;
static lum_status move(lum_batch *batch)
{
    const int x = ++((mover *)lum_batch_write(batch, MOVER))->x;
    return lum_draw_picture(batch->engine, LUM_PICTURE(.sprite = { .tint = LUM_RGB(0x00ff00), .size = { 1, 20 } },
                                                       .position = { 240 + x % 300, 200 }));
}
static lum_status tell_frame(lum_console_call *call)
{
    lum_console_print(call, "frame: %d", (int)lum_engine_frame(call->engine));
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "frame", .run = tell_frame, .flags = LUM_CONSOLE_READ_ONLY));
    lum_world *world = lum_engine_world(engine);
    MOVER = LUM_COMPONENT(world, mover, LUM_FIELD(mover, x));
    return lum_system_add(world, LUM_SYSTEM(.name = "move", .run = move, .writes = { MOVER }));
}
static lum_status start(lum_engine *engine)
{
    LUM_SPAWN(lum_engine_world(engine), { MOVER, NULL });
    return lum_ui_set_overlay(engine, true);
}
LUM_MODULE(.name = "mover", .declare = declare, .start = start);
EOF
    "$lumina_run" --size 800x600 --control control ./mover.so 2>game.err &
    game=$!
    await has_passed frame 3
}

# The picture is that of the tick.
shows_tick() {
    figure_is tick "$1" && screen_has $((240 + $1 % 300)) 210 00FF00
}

test_timeline_is_dragged_stepped_and_played_on_from() {
    start_game
    await has_passed tick 60
    click "$pause_x" "$buttons_y"
    figure_is state paused
    local end middle
    end=$(figure tick)
    click "$back_x" "$buttons_y"
    await shows_tick $((end - 1))

    point $(((slider_left + slider_right) / 2)) "$slider_y"
    button down
    middle=$(figure tick)
    ((middle > end * 4 / 10 && middle < end * 6 / 10))
    await shows_tick "$middle"
    point $((slider_left - 20)) "$slider_y"
    await figure_is tick 0
    point $((slider_right + 20)) "$slider_y"
    await shows_tick "$end"
    point $(((slider_left + slider_right) / 2)) "$slider_y"
    button up
    await shows_tick "$middle"

    click "$forth_x" "$buttons_y"
    await shows_tick $((middle + 1))
    click "$pause_x" "$buttons_y"
    await has_passed tick "$end"
    ctl stop
    wait "$game"
}

# Where the panel of a history appears.
count_colors() {
    import -window root -crop 300x100+250+330 +repage part.png
    convert part.png -format %k info:
}

has_panel() {
    (($(count_colors) > 1))
}

test_click_on_a_field_shows_its_history() {
    start_game
    await has_passed tick 30
    ctl pause
    await_frames
    require_equal "$(count_colors)" 1
    click 620 220
    await has_panel
    ctl stop
    wait "$game"
}

run_tests
