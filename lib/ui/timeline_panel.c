/* Shows where the game is in its timeline, and turns clicks and drags into requests. */
#include "ui/timeline_panel.h"

#include "timeline/field_history.h"
#include "timeline/playback.h"
#include "world/raw_access.h"

#include <lumina/engine.h>

#include <inttypes.h>
#include <stdio.h>

enum {
    LEAST_LINES = 2000 /* of a long history that are shown, from its end */
};

static void note(lum_timeline_panel *panel, lum_timeline *timeline, lum_status status)
{
    lum_playback_engage(timeline);
    snprintf(panel->refusal, sizeof panel->refusal, "%s", status == LUM_OK ? "" : lum_error_message());
}

static void print(const lum_toolkit_driver *toolkit, const char *line)
{
    toolkit->text(line, strlen(line));
}

static bool next_button(const lum_toolkit_driver *toolkit, const char *label)
{
    toolkit->same_line();
    return toolkit->button(label);
}

static void show_transport(lum_timeline_panel *panel, const lum_toolkit_driver *toolkit, lum_timeline *timeline,
                           uint64_t position)
{
    lum_engine *engine = timeline->engine;
    const bool is_paused = lum_engine_paused(engine);
    if (toolkit->button(is_paused ? "play " : "pause"))
        lum_playback_set_paused(timeline, !is_paused);
    if (next_button(toolkit, "< tick"))
        note(panel, timeline, lum_playback_seek(timeline, position - !!position));
    if (next_button(toolkit, "tick >")) {
        atomic_store(&engine->paused, true);
        engine->steps++;
    }
    if (next_button(toolkit, "latest"))
        note(panel, timeline, lum_playback_seek(timeline, timeline->end));
}

static void show_loop(lum_timeline_panel *panel, const lum_toolkit_driver *toolkit, lum_timeline *timeline,
                      uint64_t position)
{
    if (timeline->loop.is_on) {
        if (next_button(toolkit, "end the loop")) {
            lum_timeline_end_loop(timeline);
            lum_playback_set_paused(timeline, true);
        }
    } else if (next_button(toolkit, panel->has_mark ? "loop to here" : "loop from here")) {
        if (panel->has_mark)
            note(panel, timeline,
                 lum_playback_loop(timeline, LUM_MIN(panel->mark, position), LUM_MAX(panel->mark, position)));
        panel->has_mark = !panel->has_mark;
        panel->mark = position;
    }
}

static void show_slider(lum_timeline_panel *panel, const lum_toolkit_driver *toolkit, lum_timeline *timeline,
                        const char *label, uint64_t position, const uint64_t range[2])
{
    char caption[64];
    snprintf(caption, sizeof caption, "%" PRIu64 " to %" PRIu64, lum_timeline_tick_at(timeline, range[0]),
             lum_timeline_tick_at(timeline, range[1]));
    uint64_t chosen = position;
    if (toolkit->scrubber(label, caption, &chosen, range[0], range[1]) &&
        (chosen != position || !lum_engine_paused(timeline->engine)))
        note(panel, timeline, lum_playback_seek(timeline, chosen));
}

/* A long timeline has too many ticks for a pixel, so a second slider has the half minute that the present is in. Those
 * are counted from the end, and so stay put during a drag. */
static void show_sliders(lum_timeline_panel *panel, const lum_toolkit_driver *toolkit, lum_timeline *timeline,
                         uint64_t position)
{
    const uint64_t first = lum_timeline_first(timeline), last = lum_timeline_last(timeline);
    const uint64_t span = lum_timeline_ticks_in(timeline, LUM_RECENT_SECONDS) + 1;
    const uint64_t end = last - (last - position) / span * span;
    show_slider(panel, toolkit, timeline, "near", position,
                (const uint64_t[]){ end - LUM_MIN(span - 1, end - LUM_MIN(first, end)), end });
    if (last - first >= span)
        show_slider(panel, toolkit, timeline, "whole", position, (const uint64_t[]){ first, last });
}

static void show_status(const lum_timeline_panel *panel, const lum_toolkit_driver *toolkit, lum_timeline *timeline)
{
    const lum_world *world = timeline->engine->world;
    const uint64_t behind = lum_timeline_last(timeline) - lum_timeline_position(timeline);
    char line[256];
    int length = snprintf(line, sizeof line, "tick %" PRIu64 ", %.2f s from the end; %zu of %zu MiB",
                          lum_world_tick(world), (double)behind / lum_world_tick_rate(world),
                          lum_timeline_size(timeline) >> 20, timeline->budget >> 20);
    if (timeline->loop.is_on)
        snprintf(line + length, sizeof line - (size_t)length, "; loop %" PRIu64 " to %" PRIu64,
                 lum_timeline_tick_at(timeline, timeline->loop.from),
                 lum_timeline_tick_at(timeline, timeline->loop.to));
    else if (panel->has_mark)
        snprintf(line + length, sizeof line - (size_t)length, "; mark at %" PRIu64,
                 lum_timeline_tick_at(timeline, panel->mark));
    print(toolkit, line);
    if (*panel->refusal)
        print(toolkit, panel->refusal);
}

static void show_history(lum_timeline_panel *panel, const lum_toolkit_driver *toolkit)
{
    if (toolkit->begin_panel("History", &(lum_vec4){ 0.3f, 0.5f, 0.4f, 0.24f })) {
        toolkit->text(panel->history.length ? panel->history.bytes : "", panel->history.length);
        if (toolkit->button("close"))
            *panel->field = '\0';
        panel->is_field_new |= next_button(toolkit, "again");
        toolkit->follow_end();
    }
    toolkit->end_panel();
}

static void show_controls(lum_timeline_panel *panel, const lum_toolkit_driver *toolkit, lum_timeline *timeline)
{
    if (timeline->engine->shares_world) {
        print(toolkit, timeline->loss.message);
        return;
    }
    const uint64_t position =
        timeline->is_seeking ? LUM_MIN(timeline->target, lum_timeline_last(timeline)) : lum_timeline_position(timeline);
    show_transport(panel, toolkit, timeline, position);
    show_loop(panel, toolkit, timeline, position);
    show_sliders(panel, toolkit, timeline, position);
    show_status(panel, toolkit, timeline);
}

void lum_timeline_panel_show(lum_timeline_panel *panel, const lum_toolkit_driver *toolkit, lum_timeline *timeline)
{
    if (toolkit->begin_panel("Timeline", &(lum_vec4){ 0.3f, 0.01f, 0.4f, 0.18f })) {
        show_controls(panel, toolkit, timeline);
    }
    toolkit->end_panel();
    if (*panel->field)
        show_history(panel, toolkit);
}

/* When it has twice the lines that are to be shown, the older half goes. */
static void add_line(lum_timeline_panel *panel, const char *line)
{
    lum_vector *history = &panel->history;
    if (panel->line_count == 2 * (size_t)LEAST_LINES) {
        const char *kept = history->bytes;
        for (; panel->line_count > LEAST_LINES; panel->line_count--)
            kept = (const char *)rawmemchr(kept, '\n') + 1;
        history->length -= (size_t)(kept - history->bytes);
        memmove(history->bytes, kept, history->length);
    }
    char *room = lum_vector_push(history, strlen(line) + 1, "the overlay");
    if (room)
        *(char *)mempcpy(room, line, strlen(line)) = '\n';
    panel->line_count += room != NULL;
}

static void add_change(void *panel, const lum_change *change)
{
    char buffer[sizeof *change + 32];
    lum_text line = LUM_TEXT_IN(buffer);
    lum_change_describe(change, &line);
    add_line(panel, lum_text_string(&line));
}

void lum_timeline_panel_serve(lum_timeline_panel *panel, lum_timeline *timeline)
{
    if (!panel->is_field_new)
        return;
    char line[LUM_MAX_FIELD_PATH + LUM_MESSAGE_SIZE];
    uint64_t since;
    panel->is_field_new = false;
    panel->history.length = panel->line_count = 0;
    if (lum_field_history(timeline, panel->field, lum_timeline_ticks_in(timeline, LUM_RECENT_SECONDS), add_change,
                          panel, &since) == LUM_OK)
        snprintf(line, sizeof line, "%s %s ticks %" PRIu64 " to %" PRIu64, panel->field,
                 panel->line_count ? "in" : "has not changed in", since, lum_world_tick(timeline->engine->world));
    else
        snprintf(line, sizeof line, "%s: %s", panel->field, lum_error_message());
    add_line(panel, line);
}
