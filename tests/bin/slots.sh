#!/usr/bin/env bash
# Saves by slot, --autosave and --resume.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

saves=$XDG_DATA_HOME/lumina/saves/diary

# Its arguments are deeds, such as 5:save:first, for the fifth tick that this process runs. It prints each event.
build_diary() {
    build_module diary <<'END'
typedef struct { uint64_t days; } diary;
static lum_component DIARY;
static lum_status write_entry(lum_batch *batch)
{
    static int ticks;
    size_t count;
    diary *own = lum_singleton_write(batch->world, DIARY);
    const lum_save_event *events = lum_batch_events(batch, LUM_SAVE_EVENT, &count);
    for (size_t i = 0; i < count; i++)
        printf("%s %s on day %d: %s\n", (char *[]){ "wrote", "loaded", "deleted" }[events[i].kind], events[i].slot,
               (int)own->days, events[i].status == LUM_OK ? "ok" : events[i].status == LUM_ERROR_NOT_FOUND ? "none" : "failed");
    own->days++;
    ticks++;
    for (size_t i = 0; i < lum_engine_argument_count(batch->engine); i++) {
        const char *deed = strchr(lum_engine_argument(batch->engine, i), ':') + 1, *slot = strchr(deed, ':') + 1;
        if (atoi(lum_engine_argument(batch->engine, i)) == ticks &&
            (*deed == 's' ? lum_engine_save : *deed == 'l' ? lum_engine_load : lum_engine_delete_save)(batch->engine, slot))
            puts(lum_error_message());
    }
    LUM_ASSERT(lum_engine_list_saves(batch->engine, NULL, 0, &count) == LUM_ERROR_WRONG_PLACE);
    LUM_ASSERT(strstr(lum_error_message(), "tells of the disk"));
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    DIARY = LUM_SINGLETON(world, diary, LUM_FIELD(diary, days));
    return lum_system_add(world, LUM_SYSTEM(.name = "write", .run = write_entry, .reads = { LUM_SAVE_EVENT }, .writes = { DIARY }));
}
static lum_status start(lum_engine *engine)
{
    return lum_buffer_create(lum_engine_world(engine), LUM_BYTES, 200000, (lum_entity){ 0 }).id ? LUM_OK : lum_error_status();
}
static lum_status stop(lum_engine *engine)
{
    lum_save_info saves[2];
    size_t count;
    lum_engine_list_saves(engine, saves, 2, &count);
    printf("day %d, %zu saves, newest %s\n", (int)((const diary *)lum_singleton_read(lum_engine_world(engine), DIARY))->days,
           count, count ? saves[0].slot : "-");
    return LUM_OK;
}
LUM_MODULE(.name = "diary", .declare = declare, .start = start, .stop = stop);
END
}

test_game_saves_loads_and_deletes_by_slot_and_hears_how_each_has_gone() {
    build_diary
    for workers in 0 2; do
        rm -rf data
        require_status 0 lumina --fast --workers "$workers" --ticks 12 diary.so 2:load:first '3:save:Zoë 1' 4:save:x \
            '8:load:Zoë 1' 10:delete:x 11:save:../up 12:save:last
        diff - stdout <<'END'
loaded first on day 2: none
wrote Zoë 1 on day 3: ok
wrote x on day 4: ok
loaded Zoë 1 on day 3: ok
deleted x on day 5: ok
"../up" is no name for a slot: one has 1 to 63 bytes, with no slash, no control character, and no dot in front
day 7, 2 saves, newest last
END
        require_equal "$(<stderr)" ''
    done
    [[ $(lumina --ticks 0 --load "$saves/Zoë 1.sav" diary.so) == 'day 3,'* ]]
}

test_run_that_saves_and_loads_replays_without_the_saves_and_leaves_them_alone() {
    build_diary
    lumina --tick-rate 200 --ticks 100 --hash --record run.replay diary.so 3:save:a 20:load:a >recorded
    require_contains recorded 'loaded a on day 3: ok'
    rm -r data
    lumina --fast --hash --replay run.replay diary.so | grep -v newest | diff - <(grep -v newest recorded)
    [[ ! -e data ]]
}

test_save_that_cannot_be_written_or_read_is_an_event_and_the_game_goes_on() {
    build_diary
    mkdir -p "$saves/folder.sav"
    echo nonsense >"$saves/torn.sav"
    lumina --ticks 0 --save "$saves/birds.sav" flock 1
    require_status 1 lumina --fast --ticks 9 diary.so 1:save:folder 2:load:torn 3:load:birds
    require_equal "$(grep -c ': failed' stdout)" 3
    require_contains stdout 'day 9,'
    require_contains stderr 'cannot save "folder"'
    require_contains stderr 'torn.sav": it is not a Lumina save'
    require_contains stderr 'cannot load "birds": it is a save of "flock", not of "diary"'
    XDG_DATA_HOME='' HOME='' require_status 1 lumina --autosave 1 diary.so
    require_contains stderr 'there is no folder for saves'
}

test_autosave_keeps_the_last_three_and_falls_back_to_the_newest_whole_one() {
    build_diary
    lumina --fast --resume --autosave 0.5 --ticks 320 diary.so
    require_equal "$(cd "$saves" && echo *)" 'autosave-10.sav autosave-11.sav autosave-9.sav'
    [[ $(lumina --resume --ticks 0 diary.so) == 'day 320,'* ]]
    truncate -s -1 "$saves/autosave-11.sav"
    require_status 0 lumina --resume --ticks 0 diary.so
    require_contains stdout 'day 300,'
    require_contains stderr 'autosave-11.sav": it is truncated'
    : >"$saves/autosave-10.sav"
    lumina --fast --ticks 2 diary.so 1:load:autosave | grep -c 'loaded autosave on day 270: ok'
    echo >"$saves/autosave-9.sav"
    require_status 1 lumina --resume --autosave 1 --ticks 0 diary.so
    require_contains stderr 'there is no autosave in'
}

test_title_and_picture_are_read_without_the_world_and_come_back_with_a_load() {
    build_module album <<'END'
static lum_status start(lum_engine *engine)
{
    static uint8_t pixels[300][1024][4];
    char title[300] = "";
    for (int i = 0; i < 300 * 1024; i++)
        memcpy(pixels[i / 1024][i % 1024], i % 2 ? "\xff\xff\xff\0" : i % 1024 < 512 ? "\xc8\0\0\xff" : "\0\0\x64\xff", 4);
    LUM_ASSERT(!lum_engine_read_save_preview(engine, "a") && lum_error_status() == LUM_ERROR_WRONG_PLACE);
    LUM_ASSERT(lum_engine_set_save_preview(engine, memset(title, 'x', 256), NULL) == LUM_ERROR_LIMIT);
    LUM_ASSERT(lum_engine_set_save_preview(engine, NULL, LUM_IMAGE_DATA(.width = 4)) == LUM_ERROR_INVALID);
    puts(lum_error_message());
    lum_buffer_create(lum_engine_world(engine), LUM_BYTES, 1 << 20, (lum_entity){ 0 });
    lum_engine_set_save_preview(engine, "Zoë's \"keep\"", LUM_IMAGE_DATA(1024, 300, &pixels[0][0][0]));
    return lum_engine_save(engine, "a");
}
static lum_status stop(lum_engine *engine)
{
    for (size_t i = 0; i < lum_engine_argument_count(engine); i++) {
        const lum_save_preview *preview = lum_engine_read_save_preview(engine, lum_engine_argument(engine, i));
        const lum_image_data *picture = preview ? preview->picture : NULL;
        if (preview)
            printf("%s at %d of %g", preview->title, (int)preview->tick, preview->tick_rate);
        else
            printf("%s", strrchr(lum_error_message(), ':') + 2);
        for (size_t at = 0; picture && at < 256; at += 255)
            printf(", %ux%u %d %d %d", picture->width, picture->height, picture->pixels[at * 4], picture->pixels[at * 4 + 2], picture->pixels[at * 4 + 3]);
        puts("");
        lum_save_preview_destroy(preview);
    }
    return LUM_OK;
}
LUM_MODULE(.name = "diary", .start = start, .stop = stop);
END
    local picture='256x75 200 0 128, 256x75 0 100 128'
    lumina --fast --ticks 3 --autosave 1 album.so >/dev/null
    cp "$top_srcdir/tests/released/1.0/ants.sav" "$saves"
    truncate -s 100000 "$saves/a.sav"
    head -c 5000 "$saves/a.sav" >"$saves/torn.sav"
    lumina --fast --ticks 4 --resume --autosave 1 album.so a autosave ants torn absent | diff - <(cat <<END
Zoë's "keep" at 0 of 60, $picture
Zoë's "keep" at 7 of 60, $picture
 at 120 of 64
it ends too soon
No such file or directory
END
    )
}

# Each run goes on from what the last has left, which must be whole, and no older than the last that it has announced.
test_200_kills_in_the_middle_of_autosaves_lose_no_finished_one() {
    build_diary
    local line game finished=0 resumed
    mkfifo log
    for _ in {1..200}; do
        "$lumina_run" --headless --fast --workers 1 --resume --autosave 0.01 --log-level save=debug diary.so 2>log &
        game=$! resumed=0
        {
            while read -r line && [[ $line =~ resuming\ after\ tick\ ([0-9]+) ]]; do
                resumed=${BASH_REMATCH[1]}
            done
            [[ $line == *'has tick'* ]] || fail "$line"
            for ((spin = RANDOM % 1500; spin; spin--)); do :; done
            kill -KILL "$game"
            line=$({ echo "$line" && cat; } | grep 'has tick' | tail -n 1)
        } <log
        wait "$game" 2>/dev/null || true
        ((resumed >= finished)) || fail "tick $finished had been saved, but the game has resumed after $resumed"
        finished=${line##* }
    done
    ((finished >= 200 && $(find "$saves" -name '*.sav' | wc -l) <= 4))
}

run_tests
