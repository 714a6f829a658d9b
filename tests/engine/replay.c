/* What a recording holds of saves, and the entries that only format 1 has. */
#include "replay/replay_file.h"

#include "engine/host.h"
#include "log/capture.h"

static uint64_t last_tick;

EACH_TICK(note_tick)
{
    last_tick = batch->tick;
    return LUM_OK;
}

static void put_entry(lum_writer *writer, lum_replay_file_kind kind, const lum_vector *contents)
{
    const size_t start = lum_replay_file_begin_entry(writer);
    lum_put(writer, contents->bytes, contents->length);
    lum_replay_file_end_entry(writer, start, kind);
}

/* As if the game had saved before each tick. */
static void convert_to_format_1(const char *from, const char *to)
{
    lum_replay_file recording = { .file = fopen(from, "r") };
    lum_vector bytes = { 0 };
    lum_writer writer = { .bytes = &bytes };
    REQUIRE(recording.file);
    lum_replay_file_put_header(&writer);
    bytes.length -= sizeof(uint64_t);
    lum_put_u64(&writer, 1);
    while (lum_replay_file_read(&recording) == LUM_OK && recording.kind != LUM_REPLAY_FILE_END) {
        if (recording.kind == LUM_REPLAY_FILE_TICK)
            put_entry(&writer, 4, &(lum_vector){ 0 });
        put_entry(&writer, recording.kind, &recording.contents);
    }
    FILE *converted = fopen(to, "w");
    REQUIRE(converted && !writer.failed && fwrite(bytes.bytes, bytes.length, 1, converted) == 1);
    REQUIRE(fclose(converted) == 0 && fclose(recording.file) == 0);
    lum_vector_free(&recording.contents);
    lum_vector_free(&bytes);
}

TEST(replay_of_format_1_runs_to_its_end_past_the_entries_for_its_saves)
{
    enter_scratch_directory();
    REQUIRE_EQUAL(run_module(MODULE(declare_note_tick), "--fast --ticks 9 --record new.replay"), 0);
    convert_to_format_1("new.replay", "old.replay");
    last_tick = 0;
    REQUIRE_EQUAL(run_module(MODULE(declare_note_tick), "--fast --replay old.replay"), 0);
    REQUIRE_EQUAL(last_tick, 9);
}

TEST(autosaves_leave_no_trace_in_a_recording)
{
    enter_scratch_directory();
    REQUIRE_EQUAL(run_module(MODULE(declare_note_tick), "--fast --ticks 9 --record plain.replay"), 0);
    REQUIRE_EQUAL(run_module(MODULE(declare_note_tick),
                             "--fast --ticks 9 --record saved.replay --autosave 0.05 --state-dir saves"),
                  0);
    REQUIRE_CONTAINS(output_of("cmp plain.replay saved.replay && ls saves"), "autosave-3.sav");
}
