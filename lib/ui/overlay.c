/* Draws the debug overlay.
 *
 * Times come from the trace, which is always running, so the overlay measures nothing itself. */
#include "ui/overlay.h"

#include "base/hash.h"
#include "base/memory.h"
#include "log/history.h"
#include "physics/physics.h"
#include "render/renderer.h"
#include "trace/ring_reader.h"
#include "ui/network_panel.h"

#include <lumina/draw.h>
#include <lumina/navigation.h>
#include <lumina/render.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

enum {
    FRAMES = 240,
    MAX_COSTS = 256,
    MAX_BARS = 4096,
    MAX_LANES = 64,
};

static const float time_between_charts = 0.25f, cost_smoothing = 0.05f;

typedef struct cost {
    char name[48];
    float recent, latest; /* milliseconds a frame */
} cost;

struct lum_overlay {
    float frame_times[FRAMES];
    size_t frame_count;
    lum_entity chosen;
    bool shows_colliders, shows_navigation;
    lum_timeline_panel timeline_panel;
    lum_network_panel network_panel;

    lum_trace_cursor cursor;
    lum_stamp_scale scale;
    lum_stamp from, to; /* of the frame that is being read */
    cost costs[MAX_COSTS];
    size_t cost_count;

    bool takes_chart;
    float chart_age, chart_length;
    lum_toolkit_bar bars[MAX_BARS];
    char lane_names[MAX_LANES][LUM_THREAD_NAME_SIZE];
    uint32_t lane_rings[MAX_LANES];
    size_t bar_count, lane_count;

    char log[LUM_HISTORY_SIZE];
};

lum_overlay *lum_overlay_create(void)
{
    lum_overlay *overlay = lum_allocate(1, sizeof *overlay, "the overlay");
    if (overlay) {
        lum_trace_cursor_start(&overlay->cursor);
        overlay->to = lum_stamp_now();
    }
    return overlay;
}

void lum_overlay_destroy(lum_overlay *overlay)
{
    if (overlay)
        lum_vector_free(&overlay->timeline_panel.history);
    free(overlay);
}

void lum_overlay_serve(lum_overlay *overlay, lum_engine *engine)
{
    lum_timeline_panel_serve(&overlay->timeline_panel, lum_timeline_of(engine));
}

static float milliseconds_of(const lum_overlay *overlay, lum_stamp from, lum_stamp to)
{
    return (float)((double)(to - from) * overlay->scale.nanoseconds_per_stamp / 1e6);
}

static void add_cost(lum_overlay *overlay, const lum_trace_event *event)
{
    cost fresh = { 0 }, *row = overlay->costs;
    memcpy(fresh.name, event->name, LUM_MIN(event->name_length, sizeof fresh.name - 1));
    while (row < overlay->costs + overlay->cost_count && strcmp(row->name, fresh.name) != 0)
        row++;
    if (row == overlay->costs + MAX_COSTS)
        return;
    if (row == overlay->costs + overlay->cost_count)
        overlay->costs[overlay->cost_count++] = fresh;
    row->latest += milliseconds_of(overlay, event->begin, event->end);
}

static void add_bar(lum_overlay *overlay, const lum_trace_event *event)
{
    static const uint32_t colors[] = { 0xffe8b17a, 0xff7ad1f0, 0xff8fd98f, 0xff9a9af0, 0xffe0a0d8, 0xffd8d890 };
    uint32_t lane = 0;
    while (lane < overlay->lane_count && overlay->lane_rings[lane] != event->ring_index)
        lane++;
    if (lane == MAX_LANES || overlay->bar_count == MAX_BARS)
        return;
    overlay->lane_count = LUM_MAX(overlay->lane_count, lane + 1);
    overlay->lane_rings[lane] = event->ring_index;
    snprintf(overlay->lane_names[lane], LUM_THREAD_NAME_SIZE, "%s", event->thread_name);

    const double length = (double)(overlay->to - overlay->from + 1);
    lum_toolkit_bar *bar = &overlay->bars[overlay->bar_count++];
    *bar = (lum_toolkit_bar){ (float)fmax((double)(int64_t)(event->begin - overlay->from) / length, 0),
                              (float)fmin((double)(int64_t)(event->end - overlay->from) / length, 1), lane,
                              .color = colors[lum_hash_bytes(event->name, event->name_length) % LUM_COUNT_OF(colors)] };
    snprintf(bar->label, sizeof bar->label, "%.*s %.2f ms", (int)LUM_MIN(event->name_length, 30), event->name,
             milliseconds_of(overlay, event->begin, event->end));
}

static void take_event(const lum_trace_event *event, void *data)
{
    lum_overlay *overlay = data;
    if (event->kind == LUM_EVENT_ZONE || event->kind == LUM_EVENT_FIBER_ZONE)
        if (event->category == LUM_CATEGORY_SYSTEM)
            add_cost(overlay, event);
    if (overlay->takes_chart && event->category != LUM_CATEGORY_FRAME &&
        (event->kind == LUM_EVENT_ZONE || event->kind == LUM_EVENT_PIECE))
        add_bar(overlay, event);
}

/* A thread's zones come in the order of their ends, so going backward meets each before those inside it. */
static void nest_bars(lum_overlay *overlay)
{
    const lum_toolkit_bar *around[8];
    uint32_t depth = 0;
    for (lum_toolkit_bar *bar = overlay->bars + overlay->bar_count; bar-- > overlay->bars;) {
        while (depth && (around[depth - 1]->lane != bar->lane || around[depth - 1]->begin >= bar->end))
            depth--;
        bar->depth = depth;
        if (depth < LUM_COUNT_OF(around))
            around[depth++] = bar;
    }
}

static int by_cost(const void *first, const void *second)
{
    const cost *a = first, *b = second;
    return (a->recent < b->recent) - (a->recent > b->recent);
}

/* The chart of the threads is renewed only a few times a second, so that it can be read. */
static void read_trace(lum_overlay *overlay, float dt)
{
    overlay->scale = lum_stamp_measure();
    overlay->from = overlay->to;
    overlay->to = lum_stamp_now();
    overlay->takes_chart = (overlay->chart_age += dt) >= time_between_charts || !overlay->bar_count;
    if (overlay->takes_chart) {
        overlay->bar_count = 0;
        overlay->chart_age = 0;
        overlay->chart_length = milliseconds_of(overlay, overlay->from, overlay->to);
    }
    lum_trace_read_new(&overlay->cursor, take_event, overlay);
    nest_bars(overlay);
    const float share = fmaxf(cost_smoothing, 1 / (float)LUM_MAX(overlay->frame_count, 1));
    for (cost *row = overlay->costs; row < overlay->costs + overlay->cost_count; row++) {
        row->recent += (row->latest - row->recent) * share;
        row->latest = 0;
    }
    qsort(overlay->costs, overlay->cost_count, sizeof(cost), by_cost);
}

static LUM_PRINTF(2, 3) void print(const lum_toolkit_driver *toolkit, const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    toolkit->text(line, strlen(line));
}

static void show_frame(const lum_overlay *overlay, const lum_toolkit_driver *toolkit, const lum_world *world)
{
    const size_t count = LUM_MIN(overlay->frame_count, FRAMES);
    float sum = 0, worst = 0;
    for (size_t i = 0; i < count; i++) {
        sum += overlay->frame_times[i];
        worst = fmaxf(worst, overlay->frame_times[i]);
    }
    lum_render_statistics drawn = { .size = sizeof drawn };
    lum_render_get_statistics(world->engine, &drawn);
    print(toolkit, "tick %" PRIu64 ", %.2f ms a frame, %.2f at worst", lum_world_tick(world), sum / (float)count,
          worst);
    toolkit->plot("ms", overlay->frame_times, (int)count, count < FRAMES ? 0 : (int)(overlay->frame_count % FRAMES));
    print(toolkit, "%" PRIu64 " draws, %" PRIu64 " triangles, %" PRIu64 " sprites", drawn.draw_calls, drawn.triangles,
          drawn.sprites);
    print(toolkit, "%" PRIu64 " of %" PRIu64 " models in sight", drawn.visible_models, drawn.models);
    print(toolkit, "%" PRIu64 " lights, %" PRIu64 " particles", drawn.lights, drawn.particles);
    for (int pass = 0; pass < LUM_RENDER_PASSES; pass++)
        if (drawn.pass_times[pass] >= LUM_MICROSECONDS(5))
            print(toolkit, "%6.2f ms on the GPU: %s", (double)drawn.pass_times[pass] * 1e-6,
                  lum_render_pass_name((lum_render_pass)pass));
}

static void draw_edge(void *engine, lum_vec3 from, lum_vec3 to, lum_color color)
{
    lum_draw_line(engine, from, to, color);
}

static void show_threads(const lum_overlay *overlay, const lum_toolkit_driver *toolkit)
{
    const char *lanes[MAX_LANES];
    for (size_t i = 0; i < overlay->lane_count; i++)
        lanes[i] = overlay->lane_names[i];
    print(toolkit, "one frame, of %.2f ms", overlay->chart_length);
    toolkit->flame_chart(lanes, overlay->lane_count, overlay->bars, overlay->bar_count);
}

void lum_overlay_build(lum_overlay *overlay, const lum_toolkit_driver *toolkit, lum_world *world, float dt,
                       bool *shows_console)
{
    read_trace(overlay, dt);
    overlay->frame_times[overlay->frame_count++ % FRAMES] = dt * 1000;
    if (toolkit->begin_panel("Frame", &(lum_vec4){ 0.01f, 0.01f, 0.28f, 0.43f })) {
        toolkit->checkbox("colliders", &overlay->shows_colliders);
        toolkit->checkbox("navigation", &overlay->shows_navigation);
        toolkit->checkbox("console (`)", shows_console);
        show_frame(overlay, toolkit, world);
    }
    toolkit->end_panel();
    if (overlay->shows_colliders)
        lum_physics_outline(lum_engine_physics(world->engine, __func__), draw_edge, world->engine);
    if (overlay->shows_navigation)
        lum_nav_draw(world->engine);

    lum_network_panel_show(&overlay->network_panel, toolkit, world->engine, dt);

    const bool shows_costs = toolkit->begin_panel("Systems", &(lum_vec4){ 0.01f, 0.45f, 0.28f, 0.29f });
    for (size_t i = 0; shows_costs && i < overlay->cost_count; i++)
        print(toolkit, "%8.3f ms  %s", overlay->costs[i].recent, overlay->costs[i].name);
    toolkit->end_panel();

    if (toolkit->begin_panel("Threads", &(lum_vec4){ 0.01f, 0.75f, 0.58f, 0.24f }))
        show_threads(overlay, toolkit);
    toolkit->end_panel();

    lum_timeline_panel *panel = &overlay->timeline_panel;
    if (toolkit->begin_panel("Entities", &(lum_vec4){ 0.71f, 0.01f, 0.28f, 0.73f }))
        panel->is_field_new |= lum_inspect(toolkit, world, &overlay->chosen, panel->field);
    toolkit->end_panel();
    lum_timeline_panel_show(panel, toolkit, lum_timeline_of(world->engine));

    if (toolkit->begin_panel("Log", &(lum_vec4){ 0.6f, 0.75f, 0.39f, 0.24f })) {
        toolkit->text(overlay->log, lum_log_history_read(overlay->log, sizeof overlay->log));
        toolkit->follow_end();
    }
    toolkit->end_panel();
}
