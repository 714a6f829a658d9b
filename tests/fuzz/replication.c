/* A libFuzzer target for what a client is sent. An input is arrivals: a byte for the subject, one for the size, and
 * that many more. */
#include "fuzz/engine.h"

typedef struct message {
    float amount;
    lum_entity about;
} message;

static lum_reader input;

static lum_status take_message(lum_engine *engine, lum_peer from, const void *bytes)
{
    const message *taken = bytes;
    (void)from;
    LUM_ASSERT(isfinite(taken->amount));
    lum_entity_destroy(engine->world, taken->about);
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    const lum_component type =
        LUM_EVENT_TYPE(engine->world, message, LUM_FIELD(message, amount), LUM_FIELD(message, about));
    lum_net_replicate(engine, LUM_COMPONENT(engine->world, sample, SAMPLE_FIELDS));
    lum_net_replicate(engine, LUM_TAG(engine->world, "tag"));
    lum_net_replicate(engine, LUM_TRANSFORM);
    lum_net_replicate(engine, LUM_PHYSICS);
    lum_net_replicate(engine, LUM_NAME);
    lum_net_replicate(engine, LUM_COLLIDER);
    lum_net_replicate(engine, LUM_SHAPES);
    lum_replication_declare(engine, LUM_REPLICATION(.input = type));
    return lum_message_add(engine, LUM_MESSAGE(.type = type, .on_client = take_message));
}

static void give(lum_engine *engine)
{
    const uint64_t subjects[] = { LUM_SUBJECT_UPDATE, LUM_SUBJECT_UPDATE, LUM_SUBJECT_PEER_EVENT,
                                  lum_engine_net(engine, __func__)->protocol->messages[0].type->name_hash };
    lum_inbox_add_peer_event(lum_engine_net(engine, __func__), LUM_SERVER.id, LUM_PEER_DISCONNECTED);
    lum_inbox_add_peer_event(lum_engine_net(engine, __func__), LUM_SERVER.id, LUM_PEER_CONNECTED);
    while (input.left >= 2) {
        const uint8_t *head = (const uint8_t *)lum_take(&input, 2, 1);
        const size_t size = LUM_MIN(head[1], input.left);
        lum_inbox_add(lum_engine_net(engine, __func__), LUM_SERVER.id, subjects[head[0] % 4], lum_take(&input, size, 1),
                      size);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input = (lum_reader){ (const char *)data, size, false };
    run_briefly(give);
    return 0;
}

/* It leaves its seed in the folder "corpus": nobody dies, entity 1 is born, and it gets the first type's first field.
 */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static const uint8_t update[48] = { 0, 46, [10] = 1, [26] = 1, [35] = 1 };
    (void)argc, (void)argv;
    FILE *seed = fopen("corpus/seed", "w");
    fwrite(update, 1, sizeof update, seed);
    start_engine(declare);
    return fclose(seed);
}
