/* Notes the times of ticks, and answers the commands status, health and metrics.
 *
 * One list of figures makes both the status and the metrics. The relaxed stores here guard no data. */
#include "service/metrics.h"

#include "base/memory.h"
#include "base/procfs.h"
#include "console/request.h"
#include "net/net.h"
#include "world/raw_access.h"

#include <lumina/engine.h>
#include <lumina/log.h>

#include <inttypes.h>
#include <stdlib.h>

#define NOTE(figure, value) atomic_store_explicit(&(figure), value, memory_order_relaxed)

static const lum_time patience = LUM_SECONDS(1);

typedef struct figure {
    const char *name;
    bool only_grows;
    const char *help;
    double value;
} figure;

static void note_world(lum_engine *engine)
{
    lum_metrics *metrics = lum_metrics_of(engine);
    NOTE(metrics->tick, lum_world_tick(engine->world));
    NOTE(metrics->entities, lum_world_entity_count(engine->world));
}

void lum_metrics_note_frame(lum_engine *engine, lum_time now)
{
    lum_metrics *metrics = lum_metrics_of(engine);
    note_world(engine);
    NOTE(metrics->period, LUM_SECONDS(1 / lum_world_tick_rate(engine->world)));
    NOTE(metrics->last_frame, now);
}

void lum_metrics_note_tick(lum_engine *engine, lum_time began)
{
    lum_metrics *metrics = lum_metrics_of(engine);
    const lum_time now = lum_clock_now();
    note_world(engine);
    NOTE(metrics->lengths[metrics->ticks_run % LUM_RECENT_TICKS], now - began);
    NOTE(metrics->time_in_ticks, metrics->time_in_ticks + now - began);
    NOTE(metrics->overruns, metrics->overruns + (now - began > metrics->period));
    NOTE(metrics->ticks_run, metrics->ticks_run + 1);
}

static const char *state_of(const lum_engine *engine)
{
    const lum_time last_frame = lum_metrics_of(engine)->last_frame;
    if (atomic_load(&engine->quitting))
        return "stopping";
    if (!last_frame)
        return "starting";
    return lum_clock_now() - last_frame > patience ? "stalled" : lum_engine_paused(engine) ? "paused" : "running";
}

static int by_length(const void *first, const void *second)
{
    const lum_time *a = first, *b = second;
    return (*a > *b) - (*a < *b);
}

static const struct {
    const char *name;
    size_t percent;
} ranks[] = { { "tick_p50_ms", 50 }, { "tick_p90_ms", 90 }, { "tick_p99_ms", 99 }, { "tick_max_ms", 100 } };

static void add_tick_times(lum_reply *reply, const lum_metrics *metrics, bool as_metrics)
{
    lum_time lengths[LUM_RECENT_TICKS] = { 0 };
    const uint64_t ticks = metrics->ticks_run;
    const size_t count = LUM_MAX(LUM_MIN(ticks, LUM_RECENT_TICKS), 1);
    for (size_t i = 0; i < count; i++)
        lengths[i] = metrics->lengths[i];
    qsort(lengths, count, sizeof *lengths, by_length);
    if (as_metrics)
        lum_reply_print(reply,
                        "# HELP lumina_tick_seconds How long a tick takes.\n# TYPE lumina_tick_seconds summary\n");
    for (size_t i = 0; i < LUM_COUNT_OF(ranks); i++) {
        const size_t place = (count * ranks[i].percent + 99) / 100 - 1;
        if (as_metrics)
            lum_reply_print(reply, "lumina_tick_seconds{quantile=\"%g\"} %.9f\n", (double)ranks[i].percent / 100,
                            (double)lengths[place] * 1e-9);
        else
            lum_reply_number(reply, ranks[i].name, "%.3f", (double)lengths[place] * 1e-6);
    }
    if (as_metrics)
        lum_reply_print(reply, "lumina_tick_seconds_sum %.9f\nlumina_tick_seconds_count %" PRIu64 "\n",
                        (double)metrics->time_in_ticks * 1e-9, ticks);
}

static double resident_bytes(void)
{
    char pages[128];
    const char *second = lum_kernel_text(pages, sizeof pages, "/proc/self/statm") ? strchr(pages, ' ') : NULL;
    return second ? (double)(strtoull(second, NULL, 10) * lum_page_size()) : 0;
}

static void add_figure(lum_reply *reply, const figure *added, int decimals, bool as_metric)
{
    const char *name = added->name, *suffix = added->only_grows ? "_total" : "";
    if (as_metric)
        lum_reply_print(reply, "# HELP lumina_%s%s %s.\n# TYPE lumina_%s%s %s\nlumina_%s%s %.*f\n", name, suffix,
                        added->help, name, suffix, added->only_grows ? "counter" : "gauge", name, suffix, decimals,
                        added->value);
    else
        lum_reply_number(reply, name, "%.*f", decimals, added->value);
}

/* A label's value has its backslashes, quotes and newlines escaped. */
static void add_labelled(lum_reply *reply, const lum_type_traffic *type)
{
    char label[2 * sizeof type->name], *at = label;
    for (const char *next = type->name; *next; next++) {
        if (strchr("\\\"\n", *next))
            *at++ = '\\';
        *at++ = *next == '\n' ? 'n' : *next;
    }
    lum_reply_print(reply, "lumina_replicated_bytes_total{component=\"%.*s\"} %" PRIu64 "\n", (int)(at - label), label,
                    type->bytes);
}

static void add_replicated_bytes(lum_reply *reply, const lum_engine *engine)
{
    lum_type_traffic traffic[LUM_CODE_COUNT];
    const size_t count = lum_net_read_traffic(lum_subsystem_state(engine, &lum_net_subsystem), traffic);
    if (count)
        lum_reply_print(reply, "# HELP lumina_replicated_bytes_total Bytes of each replicated type's values.\n"
                               "# TYPE lumina_replicated_bytes_total counter\n");
    for (size_t i = 0; i < count; i++)
        add_labelled(reply, &traffic[i]);
}

static void add_figures(lum_reply *reply, const lum_engine *engine, bool as_metrics)
{
    const lum_metrics *metrics = lum_metrics_of(engine);
    const lum_net_statistics traffic = lum_net_read_statistics(lum_subsystem_state(engine, &lum_net_subsystem));
    lum_scheduler_statistics jobs = { .size = sizeof jobs };
    lum_scheduler_get_statistics(engine->scheduler, &jobs);
    const figure figures[] = {
        { "overruns", true, "Ticks that took longer than their period", (double)metrics->overruns },
        { "uptime_seconds", false, "Time since the start", (double)(lum_clock_now() - metrics->started_at) * 1e-9 },
        { "entities", false, "Entities in the world", (double)metrics->entities },
        { "workers", false, "Worker threads", (double)jobs.workers },
        { "fibers", false, "Fibers, in use or pooled", (double)jobs.fibers },
        { "parked_fibers", false, "Fibers that wait", (double)jobs.parked },
        { "pending_jobs", false, "Jobs that are queued, running or parked", (double)jobs.pending },
        { "finished_jobs", true, "Jobs that have ended", (double)jobs.finished },
        { "memory_bytes", false, "Resident memory", resident_bytes() },
        { "dropped_log_lines", true, "Lines that the log has lost", (double)lum_log_dropped() },
        { "port", false, "The UDP port that it listens on, or 0", traffic.port },
        { "clients", false, "Peers that are connected", (double)traffic.peers },
        { "dropped_clients", true, "Peers dropped for a timeout or a limit", (double)traffic.dropped },
        { "received_messages", true, "Messages from peers", (double)traffic.messages_received },
        { "sent_messages", true, "Messages and updates to peers", (double)traffic.messages_sent },
        { "received_bytes", true, "Bytes from the network", (double)traffic.bytes_received },
        { "sent_bytes", true, "Bytes to the network", (double)traffic.bytes_sent },
        { "lost_updates", true, "Updates of replication that were lost", (double)traffic.lost_updates },
        { "corrections", true, "Ticks in which the server has corrected a prediction", (double)traffic.corrections },
    };
    const figure fractions[] = {
        { "round_trip_seconds", false, "The round trip to the server, or the mean of the clients'",
          (double)traffic.round_trip * 1e-9 },
        { "loss_ratio", false, "The share of the latest updates that were lost", traffic.loss },
        { "interpolation_delay_seconds", false, "How late a client shows its replicas",
          (double)traffic.interpolation_delay * 1e-9 },
    };
    add_figure(reply, &(figure){ "tick", false, "The number of the last tick", (double)metrics->tick }, 0, as_metrics);
    add_tick_times(reply, metrics, as_metrics);
    for (size_t i = 0; i < LUM_COUNT_OF(figures); i++)
        add_figure(reply, &figures[i], 0, as_metrics);
    for (size_t i = 0; i < LUM_COUNT_OF(fractions); i++)
        add_figure(reply, &fractions[i], 6, as_metrics);
}

lum_status lum_command_status(lum_console_call *call)
{
    lum_reply *reply = &lum_request_of(call)->reply;
    lum_reply_text(reply, "state", state_of(call->engine));
    add_figures(reply, call->engine, false);
    return LUM_OK;
}

lum_status lum_command_metrics(lum_console_call *call)
{
    lum_reply *reply = &lum_request_of(call)->reply;
    if (reply->is_json)
        return lum_command_status(call);
    add_figure(reply,
               &(figure){ "running", false, "Whether it is neither starting, paused, stalled nor stopping",
                          strcmp(state_of(call->engine), "running") == 0 },
               0, true);
    add_figures(reply, call->engine, true);
    add_replicated_bytes(reply, call->engine);
    return LUM_OK;
}

/* It waits to see a tick end. At a rate so low that none is due, frames have to do. */
lum_status lum_command_health(lum_console_call *call)
{
    lum_request *request = lum_request_of(call);
    const lum_metrics *metrics = lum_metrics_of(call->engine);
    const char *state = state_of(call->engine);
    const lum_time now = lum_clock_now();
    if (!request->has_begun)
        request->mark = metrics->ticks_run;
    const bool is_running = strcmp(state, "running") == 0;
    const bool is_late = now - request->given_at > patience;
    if (is_running && (metrics->ticks_run != request->mark || (is_late && metrics->period > patience / 2))) {
        lum_reply_number(&request->reply, "tick", "%" PRIu64, atomic_load(&metrics->tick));
        return LUM_OK;
    }
    if ((request->goes_on = is_running && !is_late))
        return LUM_OK;
    return lum_fail(LUM_ERROR_FAILED, "ticks do not advance: the game is %s after tick %" PRIu64,
                    is_running ? "stalled" : state, atomic_load(&metrics->tick));
}

const lum_subsystem lum_metrics_subsystem = { .name = "the metrics", .size = sizeof(lum_metrics) };
