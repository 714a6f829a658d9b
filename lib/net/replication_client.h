/* A client's side of replication, outside the simulation: it decodes updates as they come, and gives each tick its
 * changes and its player. It begins with the server's welcome. For the main thread. */
#pragma once

#include "net/replication_server.h"

/* Each is for what the server has sent, and drops it if that is bad. */
void lum_replication_take_notice(lum_net *net, lum_connection *server, lum_slice notice);
void lum_replication_take_update(lum_net *net, lum_connection *server, const uint32_t *sequence, lum_slice update);

/* Where a reliable message is to wait: in the inbox, or behind a barrier. */
lum_vector *lum_replication_queue_for(lum_net *net, lum_connection *from);

/* Puts the next tick's changes in the inbox, with the messages that have become due, and posts its player. */
lum_status lum_replication_present(lum_net *net, lum_connection *server);

/* Sends the acknowledgements and the inputs, if there is news of either. */
void lum_replication_answer(lum_net *net, lum_connection *server);

/* For a connection that is ending. With `flushes`, all that has come is first put in the inbox. */
void lum_replication_leave(lum_net *net, lum_connection *server, bool flushes);
