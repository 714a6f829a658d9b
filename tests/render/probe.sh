# shellcheck shell=bash
# A game in a window that tells what it sees. It brings display.sh with it.
# shellcheck source=tests/render/display.sh
. "$(dirname "${BASH_SOURCE[0]}")/display.sh"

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
    if (access("full-screen", F_OK) == 0)
        lum_window_set_fullscreen(engine, true);
    if (unlink("minimize") == 0)
        lum_window_set_minimized(engine, true);
    if (lum_control_pressed(engine, LUM_KEY_V))
        lum_window_set_vsync(engine, false);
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
    fprintf(file, "tick %d\ndrawn %d\ndropped %d\nvisible %d\nwidth %u\n", (int)batch->tick, (int)drawn.frames, (int)drawn.dropped,
            window.is_visible, window.width);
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
    const lum_asset shader = access("look.glsl", F_OK) == 0 ? lum_asset_load(engine, "look.glsl") : (lum_asset){ 0 };
    const lum_material look = lum_material_create(engine, LUM_MATERIAL(.name = "look", .shader = shader));
    LUM_SPAWN(lum_engine_world(engine), { LUM_TRANSFORM, NULL },
              { LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE, .material = look } },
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
    [[ -n ${DISPLAY-}${WAYLAND_DISPLAY-} ]] || start_display
    build_probe
    LD_PRELOAD=${preload-} "$lumina_run" --validate --log-level render=debug,engine=error --size 320x240 "$@" ./probe.so \
        >stdout 2>stderr &
    probe=$!
    await exceeds drawn 0
    [[ -n ${DISPLAY-} ]] || return 0
    window=$(xdotool search --name Prob)
    xdotool windowfocus "$window"
}

stop_probe() {
    touch quit
    wait "$probe" || fail "$(<stderr)"
    require_contains stderr 'with validation'
    require_equal "$(wc -l <stderr)" 1
}
