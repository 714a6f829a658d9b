/* Writes each client's updates for a round. */
#pragma once

#include "replication/delta.h"
#include "replication/view.h"

/* The way to one client. Each function returns false after lum_fail. */
typedef struct lum_update_link {
    bool (*send_datagram)(void *data, uint32_t sequence, const char *bytes, size_t size);
    bool (*write_stream)(void *data, const char *bytes, size_t size);
    void *data;
    size_t room;     /* the bytes that it can take now without a queue */
    bool was_filled; /* set if more would have gone with more room */
} lum_update_link;

/* All but the first two starts as zeroes. It is kept between calls only for its memory. */
typedef struct lum_packer {
    const lum_shadows *shadows;
    lum_delta_codec *codec;
    lum_bitset chosen;
    lum_vector candidates, order, bodies;
} lum_packer;

/* After lum_client_view_follow. `applied_input` is the number of the client's last input that has been applied. Returns
 * false after lum_fail. */
bool lum_packer_send(lum_packer *packer, lum_client_view *view, lum_update_link *link, double tick_rate,
                     uint64_t applied_input);

/* An update with all of the singletons, for a client that is leaving. */
void lum_packer_put_singletons(lum_packer *packer, const lum_client_view *view, lum_writer *writer);

void lum_packer_free(lum_packer *packer);
