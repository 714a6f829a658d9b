/* A server's world and its clients' in one process, with no engine, over a seeded link that counts in ticks. */
#pragma once

#include "replication/packer.h"
#include "replication/playback_clock.h"
#include "replication/presenter.h"
#include "replication/replicas.h"
#include "support/test.h"
#include "world/raw_access.h"

enum {
    TICK_RATE = 60
};

typedef struct health {
    int32_t points;
} health;

typedef struct target {
    lum_entity entity;
} target;

typedef struct score {
    uint64_t total;
    lum_entity leader;
    lum_buffer map;
} score;

typedef struct item {
    lum_entity maker;
    uint16_t weight;
} item;

typedef struct bag {
    lum_buffer items, notes;
} bag;

typedef struct dial {
    float angle;
    double level;
} dial;

/* The last is not replicated. */
extern lum_component HEALTH, TARGET, FROZEN, SCORE, ITEM, BAG, DIAL, MARK;

typedef struct side {
    lum_world *world;
    lum_schema schema;
    lum_archetypes archetypes;
    lum_delta_codec codec;
} side;

typedef struct client {
    side own;
    lum_replicas replicas;
    lum_tracks tracks;
    lum_presenter presenter;
    lum_playback_clock clock;
    lum_acknowledgements received;
    lum_client_view view;

    /* The link, each way. */
    uint64_t delay, jitter;
    float loss;
    bool is_cut;  /* nothing arrives, and the client has had no cause to expect that */
    bool is_mute; /* none of its answers arrives */
    lum_vector in_flight, stream;
    uint64_t stream_taken;
    uint64_t bytes;    /* that the server has sent */
    lum_hasher digest; /* of those */
} client;

extern side server;
extern lum_world *world; /* the server's */
extern uint64_t tick;

/* Zeroes for the defaults. The fields end at the first without a name. */
typedef struct rules {
    lum_replication_desc settings;
    struct {
        lum_component *type; /* NULL for LUM_TRANSFORM */
        lum_replicated_field_desc desc;
    } fields[3];
} rules;

void start_server(const rules *wanted);
client *add_client(uint32_t player);

/* Frees the server and every client. */
void stop_all(void);

/* Each is a tick of the server, a round if one is due, and a tick of every client. */
void run(size_t ticks);

/* Runs until the clients have had and shown all that there is. */
void settle(void);

lum_entity spawn(int32_t points);             /* with HEALTH and LUM_REPLICATED */
lum_entity spawn_at(int32_t points, float x); /* and LUM_TRANSFORM */
void move_to(lum_entity entity, float x);
void toggle(lum_entity entity, lum_component tag);

/* The zero handle, NULL or not a number if the client lacks it. */
lum_entity replica_of(client *own, lum_entity original);
const void *value_on(client *own, lum_entity original, lum_component component);
float x_on(client *own, lum_entity original);
