#include "asset/fixture.h"

#include "support/deny.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

lum_asset_type NOTE;
lum_event *gate;
_Atomic int notes_made, notes_alive;

static int this_round;
static const script *playing;

void prepare(int round)
{
    this_round = round;
    if (round >= WORKER_ROUNDS)
        REQUIRE(deny_io_uring(EPERM));
    enter_scratch_directory();
    REQUIRE(mkdir("root", 0777) == 0);
    capture_start();
    gate = lum_event_create("gate");
}

void write_file(const char *path, const char *text)
{
    char folder[256];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0777);
    }
    FILE *file = fopen(path, "w");
    REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static lum_status decode_note(lum_asset_file *file, void **value)
{
    if (file->bytes[0] == '!')
        return lum_fail(LUM_ERROR_INVALID, "the note is torn");
    if (file->bytes[0] == '?' && lum_event_wait(gate) != LUM_OK)
        return lum_error_status();
    note made = { 0 };
    snprintf(made.text, sizeof made.text, "%s", file->bytes);
    size_t count = 0;
    for (const char *line = file->bytes; (line = strchr(line, '>'));) {
        char path[256];
        line++;
        snprintf(path, sizeof path, "%.*s", (int)strcspn(line, "\n"), line);
        if (!(made.needs[count++] = lum_asset_depend(file, path, 0)).id)
            return lum_error_status();
    }
    *value = memcpy(malloc(sizeof made), &made, sizeof made);
    notes_made++;
    notes_alive++;
    return LUM_OK;
}

static void destroy_note(void *value)
{
    free(value);
    notes_alive--;
}

const char *text_of(lum_asset asset)
{
    const note *value = lum_asset_value(engine, asset, NOTE);
    return value ? value->text : NULL;
}

lum_asset loaded(const char *path)
{
    const lum_asset asset = lum_asset_load(engine, path);
    REQUIRE_OK(lum_asset_wait(engine, asset));
    return asset;
}

void require_refusal(const char *path, uint32_t flags, lum_status status, const char *cause)
{
    const lum_asset asset = lum_asset_load_with(engine, path, flags);
    REQUIRE_FAILURE(lum_asset_wait(engine, asset), status, cause);
    REQUIRE_EQUAL(lum_asset_get_state(engine, asset), LUM_ASSET_FAILED);
    REQUIRE_CONTAINS(lum_asset_reason(engine, asset), lum_asset_name(engine, asset));
}

static lum_status tick(lum_batch *batch)
{
    if (playing->tick)
        playing->tick(batch);
    return LUM_OK;
}

static lum_status tell_story(void *unused)
{
    (void)unused;
    playing->story();
    lum_engine_quit(engine, 0);
    return LUM_OK;
}

static lum_status declare(lum_engine *own)
{
    NOTE = lum_asset_type_add(own, LUM_ASSET_TYPE(.name = "a note", .extension = "note", .signature = "NOTE",
                                                  .decode = decode_note, .destroy = destroy_note));
    if (playing->declare)
        playing->declare();
    if (playing->story)
        REQUIRE_OK(lum_coroutine_start(own, LUM_COROUTINE(.run = tell_story, .stack_size = 1 << 20)));
    return lum_system_add(lum_engine_world(own), LUM_SYSTEM(.name = "tick", .run = tick, .reads = { LUM_ASSET_CHANGED },
                                                            .flags = LUM_SYSTEM_MAIN_THREAD));
}

static lum_status start(lum_engine *own)
{
    (void)own;
    if (playing->start)
        playing->start();
    return LUM_OK;
}

int play(const script *steps)
{
    playing = steps;
    const int status = run_module(MODULE(.declare = declare, .start = start), "%s --no-pin --assets root %s",
                                  workers(this_round % WORKER_ROUNDS), steps->options ? steps->options : "--fast");
    REQUIRE_EQUAL(notes_alive, 0);
    return status;
}
