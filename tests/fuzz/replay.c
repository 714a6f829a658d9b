/* A libFuzzer target for --replay, through a whole engine. An input is a recording. For seven lengths in eight, its
 * checks and checksums are first made right, so that they do not stand in the way. */
#include "replay/replay_file.h"

#include <lumina.h>

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct order {
    int32_t amount;
    lum_asset note;
} order;

static lum_component ORDER;

static lum_status obey(lum_batch *batch)
{
    size_t count;
    const order *orders = lum_batch_events(batch, ORDER, &count);
    for (size_t i = 0; i < count; i++)
        if (lum_asset_bytes(batch->engine, orders[i].note))
            LUM_SPAWN(batch->world, { LUM_LIFETIME, &(lum_lifetime){ .seconds = orders[i].amount } });
    return LUM_OK;
}

static lum_status give_orders(lum_batch *batch)
{
    lum_control_set(batch->engine, LUM_KEY_A, (float)(batch->tick % 2));
    return lum_input_post(lum_engine_input(batch->engine), ORDER,
                          &(order){ 1, lum_asset_load_with(batch->engine, "note", LUM_ASSET_RAW) });
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    ORDER = LUM_EVENT_TYPE(world, order, LUM_FIELD(order, amount), LUM_FIELD(order, note), LUM_FORMER_NAME("wish"));
    lum_asset_create(engine, LUM_ASSET(.name = "note", .bytes = "text", .byte_count = 4, .flags = LUM_ASSET_RAW));
    lum_system_add(world, LUM_SYSTEM(.name = "obey", .run = obey, .reads = { ORDER }));
    return lum_system_add(world, LUM_SYSTEM(.name = "give orders", .run = give_orders, .stage = LUM_STAGE_FRAME_END,
                                            .flags = LUM_SYSTEM_MAIN_THREAD));
}

static int run(char *option, char *path)
{
    static const lum_module module = { sizeof module, LUM_ABI_VERSION, "fuzz", .declare = declare };
    char *words[] = { "fuzz", "--headless", "--fast", "--workers=0", "--ticks=4", "--assets=corpus", option, path };
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = 8, .argv = words, .module = &module));
    const int status = lum_engine_run(engine);
    lum_engine_destroy(engine);
    return status;
}

/* It leaves its seed in the folder "corpus". */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    lum_log_sink_remove(lum_log_default_sink());
    LUM_ASSERT(run("--record", "corpus/seed") == 0 && run("--replay", "corpus/seed") == 0);
    return 0;
}

static void mend(lum_writer *writer, lum_reader *reader)
{
    lum_take(reader, 2, sizeof(uint64_t));
    lum_replay_file_put_header(writer);
    for (uint64_t word; (word = lum_take_u64(reader));) {
        const size_t size = LUM_MIN(word >> 8, reader->left), start = lum_replay_file_begin_entry(writer);
        lum_put(writer, lum_take(reader, size, 1), size);
        if ((word & 0xff) == LUM_REPLAY_FILE_SNAPSHOT && size >= sizeof(lum_save_header)) {
            const lum_save_header header =
                lum_snapshot_header(&(lum_snapshot){ .bytes = { writer->bytes->bytes + start, size, size } });
            memcpy(writer->bytes->bytes + start, &header, sizeof header);
        }
        lum_replay_file_end_entry(writer, start, (lum_replay_file_kind)(word & 0xff));
        lum_take_u32(reader);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lum_vector bytes = { 0 };
    lum_writer writer = { .bytes = &bytes };
    if (size % 8 == 7)
        lum_put(&writer, data, size);
    else
        mend(&writer, &(lum_reader){ (const char *)data, size, false });
    char path[32];
    const int file = memfd_create("replay", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    LUM_ASSERT(lum_replay_file_write(file, bytes.bytes, bytes.length) == 0 && run("--replay", path) <= 1);
    close(file);
    lum_vector_free(&bytes);
    return 0;
}
