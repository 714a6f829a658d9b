/* A libFuzzer target for the readers of saves and input records. An input is a save without its header, which is made
 * here so that the checksum does not stand in the way. Whatever is restored must survive a tick and a second trip. */
#include "world/snapshot.h"

#include <lumina.h>

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct ship {
    bool afloat;
    int16_t crew[2];
    double speed;
    char name[4];
    lum_entity port;
} ship;

typedef ship flagship, sighting, fleet;

#define FIELDS(type) \
    LUM_FIELD(type, afloat), LUM_FIELD(type, crew), LUM_FIELD(type, speed), LUM_FIELD(type, name), LUM_FIELD(type, port)

static lum_world *world;
static lum_input *input;
static lum_component SHIP, SIGHTING;
static lum_save_header model_header;

static lum_status sail(lum_batch *batch)
{
    const ship *ships = lum_batch_read(batch, SHIP);
    lum_entity_destroy(world, ships->port);
    LUM_SPAWN(world, { SHIP, &(ship){ .port = batch->entities[0] } });
    return lum_world_emit(world, SIGHTING, ships);
}

static void write_seed(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "w");
    LUM_ASSERT(file && fwrite(bytes, size, 1, file) == 1 && fclose(file) == 0);
}

/* It leaves its seeds in the folder "corpus". */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    lum_log_sink_remove(lum_log_default_sink());
    world = lum_world_create(NULL);
    input = lum_input_create(world);
    lum_world_add_space(world);
    SHIP = LUM_COMPONENT(world, ship, FIELDS(ship));
    SIGHTING = LUM_EVENT_TYPE(world, sighting, FIELDS(sighting));
    LUM_SINGLETON(world, flagship, FIELDS(flagship));
    lum_system_add(world, LUM_SYSTEM(.name = "sail", .run = sail, .reads = { SHIP, SIGHTING }, .writes = { SIGHTING }));

    const lum_entity port = LUM_SPAWN(world, { LUM_TRANSFORM, NULL }, { LUM_PRESENCE, NULL }, { LUM_SENSES, NULL });
    lum_entity_set_name(world, port, "port");
    lum_entity_set_parent(world, LUM_SPAWN(world, { SHIP, NULL }), port);
    lum_entity_set_parent(world, LUM_SPAWN(world, { LUM_LIFETIME, &(lum_lifetime){ .seconds = 0.04 } }), port);
    lum_buffer_create(world, LUM_BUFFER_TYPE(world, fleet, FIELDS(fleet)), 2, port);
    lum_entity_destroy(world, lum_entity_create(world));
    LUM_ASSERT(lum_world_step(world) == LUM_OK);

    lum_snapshot *seed = lum_snapshot_create(world);
    model_header = lum_snapshot_header(seed);
    write_seed("corpus/save", seed->bytes.bytes + sizeof model_header, model_header.length);
    lum_snapshot_destroy(seed);

    const void *record;
    size_t size;
    lum_input_post(input, SIGHTING, &(sighting){ .afloat = true });
    lum_input_take(input, &record, &size);
    write_seed("corpus/record", record, size);
    return 0;
}

static void require_second_trip(void)
{
    uint64_t before, after;
    lum_snapshot *snapshot = lum_snapshot_create(world);
    LUM_ASSERT(snapshot && lum_world_hash(world, &before) == LUM_OK);
    LUM_ASSERT(lum_snapshot_restore(snapshot, world) == LUM_OK);
    LUM_ASSERT(lum_world_hash(world, &after) == LUM_OK && after == before);
    lum_snapshot_destroy(snapshot);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lum_save_header header = model_header;
    header.length = size;
    header.checksum = lum_hash_bytes(data, size);
    char *bytes = malloc(sizeof header + size);
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, data, size);

    lum_snapshot *snapshot = lum_snapshot_from_bytes(bytes, sizeof header + size);
    if (snapshot && lum_snapshot_restore(snapshot, world) == LUM_OK) {
        require_second_trip();
        lum_world_step(world);
    }
    lum_input_apply(input, data, size);
    lum_snapshot_destroy(snapshot);
    free(bytes);
    return 0;
}
