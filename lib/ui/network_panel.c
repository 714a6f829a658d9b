/* Takes rates from the network's totals, twice a second so that they can be read. */
#include "ui/network_panel.h"

#include <inttypes.h>
#include <stdlib.h>

static const float time_between_readings = 0.5f;

static int by_bytes(const void *first, const void *second)
{
    const lum_type_traffic *a = first, *b = second;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void write_totals(const lum_network_panel *panel, FILE *text, const lum_net_statistics *now, double per_kilobyte)
{
    fprintf(text, "%" PRIu64 " peers, round trip %.0f ms, loss %.1f %%\n", now->peers, (double)now->round_trip * 1e-6,
            100 * now->loss);
    if (now->interpolation_delay)
        fprintf(text, "interpolation delay %.0f ms, %" PRIu64 " corrections\n", (double)now->interpolation_delay * 1e-6,
                now->corrections);
    fprintf(text, "%8.1f KB/s  received\n%8.1f KB/s  sent\n",
            (double)(now->bytes_received - panel->last.bytes_received) * per_kilobyte,
            (double)(now->bytes_sent - panel->last.bytes_sent) * per_kilobyte);
}

static void write_types(lum_network_panel *panel, FILE *text, lum_net *net, double per_kilobyte)
{
    lum_type_traffic totals[LUM_CODE_COUNT], recent[LUM_CODE_COUNT];
    const size_t count = lum_net_read_traffic(net, totals);
    for (size_t i = 0; i < count; i++) {
        recent[i] = totals[i];
        for (const lum_type_traffic *last = panel->last_traffic; last < panel->last_traffic + panel->type_count; last++)
            recent[i].bytes -= strcmp(last->name, totals[i].name) == 0 ? LUM_MIN(last->bytes, recent[i].bytes) : 0;
    }
    memcpy(panel->last_traffic, totals, (panel->type_count = count) * sizeof *totals);
    qsort(recent, count, sizeof *recent, by_bytes);
    for (size_t i = 0; i < count; i++)
        fprintf(text, "%8.1f KB/s    %.40s\n", (double)recent[i].bytes * per_kilobyte, recent[i].name);
}

/* The first reading has no earlier one, and so gives rates of zero. */
static void take_reading(lum_network_panel *panel, lum_net *net)
{
    const lum_net_statistics now = lum_net_read_statistics(net);
    const double per_kilobyte = panel->last.size ? 1e-3 / panel->age : 0;
    FILE *text = fmemopen(panel->text, sizeof panel->text - 1, "w");
    if (!text)
        return;
    write_totals(panel, text, &now, per_kilobyte);
    write_types(panel, text, net, per_kilobyte);
    fclose(text);
    panel->last = now;
    panel->age = 0;
}

void lum_network_panel_show(lum_network_panel *panel, const lum_toolkit_driver *toolkit, lum_engine *engine, float dt)
{
    lum_net *net = lum_subsystem_state(engine, &lum_net_subsystem);
    if (!net->endpoint)
        return;
    if ((panel->age += dt) >= time_between_readings || !panel->last.size)
        take_reading(panel, net);
    if (toolkit->begin_panel("Network", &(lum_vec4){ 0.3f, 0.21f, 0.4f, 0.27f }))
        toolkit->text(panel->text, strlen(panel->text));
    toolkit->end_panel();
}
