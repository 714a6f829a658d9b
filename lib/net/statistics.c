/* The network's figures, which the main thread keeps and any thread reads. */
#include "base/sized_struct.h"
#include "net/connections.h"

static const double loss_gain = 1.0 / 128;

/* A moving average, over the updates of all the clients. */
void lum_net_count_updates(lum_net *net, lum_delivery_count updates)
{
    const double count = (double)(updates.delivered + updates.lost), loss = atomic_load(&net->loss);
    if (count > 0)
        atomic_store(&net->loss, loss + ((double)updates.lost / count - loss) * LUM_MIN(count * loss_gain, 1));
    if (updates.lost)
        atomic_fetch_add(&net->lost_updates, updates.lost);
}

void lum_net_publish_traffic(lum_net *net)
{
    for (size_t code = 0; code < LUM_CODE_COUNT; code++)
        atomic_store_explicit(&net->replicated_bytes[code], net->codec.bytes[code], memory_order_relaxed);
}

/* The lock is only ever held for a moment, but the control thread must answer even if its holder is stuck. */
size_t lum_net_read_traffic(lum_net *net, lum_type_traffic traffic[LUM_CODE_COUNT])
{
    struct timespec deadline;
    size_t count = 0;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    if (pthread_mutex_timedlock(&net->lock, &deadline) != 0)
        return 0;
    for (size_t code = 0; code < LUM_CODE_COUNT; code++) {
        traffic[count].bytes = atomic_load_explicit(&net->replicated_bytes[code], memory_order_relaxed);
        memcpy(traffic[count].name, net->replicated_names[code], sizeof traffic->name);
        count += traffic[count].bytes > 0;
    }
    pthread_mutex_unlock(&net->lock);
    return count;
}

void lum_net_name_traffic(lum_net *net)
{
    pthread_mutex_lock(&net->lock);
    for (size_t code = 0; code < LUM_CODE_COUNT; code++) {
        const lum_type *type = net->protocol->schema.types[code].type;
        snprintf(net->replicated_names[code], sizeof *net->replicated_names, "%s", type ? type->name : "");
    }
    pthread_mutex_unlock(&net->lock);
}

lum_net_statistics lum_net_read_statistics(const lum_net *net)
{
    return (lum_net_statistics){ .size = sizeof(lum_net_statistics),
                                 .port = net->port,
                                 .protocol = net->hash,
                                 .peers = net->peers,
                                 .dropped = net->dropped,
                                 .messages_received = net->messages_received,
                                 .messages_sent = net->messages_sent,
                                 .bytes_received = net->bytes_received,
                                 .bytes_sent = net->bytes_sent,
                                 .round_trip = net->round_trip,
                                 .loss = net->loss,
                                 .lost_updates = net->lost_updates,
                                 .interpolation_delay = net->interpolation_delay,
                                 .corrections = net->corrections };
}

lum_status lum_net_get_statistics(lum_engine *engine, lum_net_statistics *statistics)
{
    const lum_net *net = lum_engine_net(engine, __func__);
    if (!net || lum_assets_refuse_simulation(net->assets, __func__) != LUM_OK)
        return lum_error_status();
    const lum_net_statistics own = lum_net_read_statistics(net);
    return LUM_DESCRIPTOR_WRITE(statistics, &own);
}
