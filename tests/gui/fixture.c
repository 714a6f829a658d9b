#include "gui/fixture.h"

#include "controls/controls.h"

#include <stdlib.h>

static void (*the_menu)(void);

static lum_status run_menu(lum_batch *batch)
{
    (void)batch;
    the_menu();
    return LUM_OK;
}

static lum_status hear(lum_batch *batch)
{
    size_t count;
    const lum_control_event *events = lum_batch_events(batch, LUM_CONTROL_EVENT, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind == LUM_CONTROL_CHANGED && events[i].value > 0)
            tell("game %d; ", events[i].control);
        if (events[i].kind == LUM_TEXT_TYPED)
            tell("game \"%s\"; ", events[i].text);
    }
    return LUM_OK;
}

static lum_status declare(lum_engine *own)
{
    lum_world *world = lum_engine_world(own);
    REQUIRE_OK(lum_system_add(world, LUM_SYSTEM(.name = "hear", .run = hear, .flags = LUM_SYSTEM_MAIN_THREAD,
                                                .reads = { LUM_CONTROL_EVENT })));
    return lum_system_add(lum_world_local(world),
                          LUM_SYSTEM(.name = "menu", .run = run_menu, .stage = LUM_STAGE_RENDER));
}

static void stop(void)
{
    lum_engine_destroy(engine);
}

void show(void (*menu)(void), const char *options)
{
    static const lum_module module = { sizeof module, LUM_ABI_VERSION, "test", .declare = declare };
    needs_drivers("pango");
    the_menu = menu;
    capture_start();
    start_module(&module, "--workers 0 %s", options);
    atexit(stop);
    frame();
}

void frame(void)
{
    REQUIRE_OK(lum_engine_step(engine, 1));
}

const char *heard(void)
{
    static char told[sizeof story];
    frame();
    memcpy(told, story, sizeof told);
    story[0] = '\0';
    return told;
}

void button(const char *label)
{
    if (lum_gui_button(engine, LUM_WIDGET(.label = label)))
        tell("%s; ", label);
}

lum_box box_of(const char *label)
{
    lum_box box;
    REQUIRE_OK(lum_gui_find(engine, label, &box));
    return box;
}

float width_of(const char *label)
{
    return box_of(label).max.x - box_of(label).min.x;
}

void report(lum_control_event event)
{
    REQUIRE_OK(lum_controls_report(lum_engine_controls(engine, __func__), &event));
}

void point_at(float x, float y)
{
    REQUIRE_OK(lum_pointer_set(engine, (lum_vec2){ x, y }));
}

void point_into(const char *label)
{
    const lum_box box = box_of(label);
    point_at((box.min.x + box.max.x) / 2, (box.min.y + box.max.y) / 2);
}

void tap(lum_control control)
{
    REQUIRE_OK(lum_control_set(engine, control, 1));
    REQUIRE_OK(lum_control_set(engine, control, 0));
}

void tap_with(lum_control modifier, lum_control control)
{
    REQUIRE_OK(lum_control_set(engine, modifier, 1));
    tap(control);
    REQUIRE_OK(lum_control_set(engine, modifier, 0));
}

void click(const char *label)
{
    point_into(label);
    tap(LUM_MOUSE_LEFT);
}
