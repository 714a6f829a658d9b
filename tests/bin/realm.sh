# shellcheck shell=bash
# A server's module in several builds, for the tests of what it keeps. It brings run.sh with it.
# shellcheck source=tests/support/run.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/run.sh"

# build_realm NAME [FLAG...]: in each tick the realm ages, a settler is born and one dies. With -DNEW it also counts its
# own ticks in a field, a singleton, a component and the corner of a larger array, all of which the old build lacks; and
# it checks in each tick that they agree. FAIL_AT in the environment is a tick that fails. It prints what it has at exit.
build_realm() {
    build_module "$@" <<'END'
#ifdef NEW
#define SIDE 8
#else
#define SIDE 4
#endif
typedef struct {
    int64_t age, number;
    int64_t grid[SIDE][SIDE];
#ifdef NEW
    int64_t taxes;
    lum_asset banner;
#endif
} realm;
typedef struct { int64_t gold; } purse;
typedef purse vault;
static lum_component REALM, PURSE, VAULT;
static lum_status live(lum_batch *batch)
{
    lum_world *world = batch->world;
    realm *own = lum_singleton_write(world, REALM);
    LUM_ASSERT(own->grid[3][3]++ == own->age && ++own->age == (int64_t)batch->tick);
    LUM_SPAWN(world, { LUM_LIFETIME, &(lum_lifetime){ 1 } });
#ifdef NEW
    purse *king = lum_entity_write(world, lum_entity_find(world, "king"), PURSE);
    vault *store = lum_singleton_write(world, VAULT);
    LUM_ASSERT(king && king->gold++ == own->taxes && store->gold++ == own->taxes && own->grid[7][7]++ == own->taxes);
    own->taxes++;
#endif
    return getenv("FAIL_AT") && atoll(getenv("FAIL_AT")) == own->age ? LUM_ERROR_FAILED : LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
#ifdef NEW
#ifndef VERSION
#define VERSION 0
#endif
    PURSE = LUM_COMPONENT(world, purse, LUM_FIELD(purse, gold));
    VAULT = LUM_SINGLETON(world, vault, LUM_FIELD(vault, gold));
    REALM = LUM_SINGLETON(world, realm, LUM_FIELD(realm, age), LUM_FIELD(realm, number), LUM_FIELD(realm, grid),
                          LUM_FIELD(realm, taxes), LUM_FIELD(realm, banner), LUM_MIGRATE(VERSION, NULL));
#else
    (void)PURSE, (void)VAULT;
    REALM = LUM_SINGLETON(world, realm, LUM_FIELD(realm, age), LUM_FIELD(realm, number), LUM_FIELD(realm, grid));
#endif
    return lum_system_add(world, LUM_SYSTEM(.name = "live", .run = live, .flags = LUM_SYSTEM_MAIN_THREAD));
}
static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    realm *own = lum_singleton_write(world, REALM);
    const lum_entity king = lum_entity_create(world);
    own->number = getenv("NUMBER") ? atoi(getenv("NUMBER")) : 1;
#ifdef NEW
    lum_entity_set(world, king, PURSE, NULL);
    if (access("banner.txt", F_OK) == 0)
        own->banner = lum_asset_load_with(engine, "banner.txt", LUM_ASSET_RAW);
#endif
    lum_buffer_create(world, LUM_BYTES, 100000, king);
    return lum_entity_set_name(world, king, "king");
}
static lum_status stop(lum_engine *engine)
{
    const realm *own = lum_singleton_read(lum_engine_world(engine), REALM);
    if (getenv("CRASH_IN_STOP"))
        _exit(9);
    printf("realm %d, age %d", (int)own->number, (int)own->age);
#ifdef NEW
    printf(", taxes %d", (int)own->taxes);
    if (own->banner.id && lum_asset_wait(engine, own->banner) == LUM_OK)
        printf(", %s", lum_asset_bytes(engine, own->banner)->data);
#endif
    puts("");
    return LUM_OK;
}
LUM_MODULE(.name = "realm", .declare = declare, .start = start, .stop = stop);
END
}

# kill_in_turns COUNT: kills a server that saves in each tick that many times, at random moments from its start on, and
# each time with a build that is chosen at random. Each run must go on from no earlier than the last save that has been
# announced, and the new build must find every tick that it had run by then.
kill_in_turns() {
    local build game line saved=0 resumed first last
    local -i new_ticks=5 age=5
    build_realm new -DNEW
    build_realm old
    lumina --fast --state-dir home --ticks 5 new.so >/dev/null
    mkfifo log
    for ((round = 0; round < $1; round++)); do
        build=$((RANDOM % 2))
        "$lumina_run" --headless --fast --workers 1 --state-dir home --autosave 0.01 --log-level save=debug \
            "$( ((build)) && echo new || echo old).so" 2>log &
        game=$!
        {
            # One in four dies as it starts, and the others once they are saving.
            ((RANDOM % 4 == 0)) || while read -r line && echo "$line" && [[ $line != *'has tick'* ]]; do :; done
            for ((spin = RANDOM % 3000; spin; spin--)); do :; done
            kill -KILL "$game"
            cat
        } <log >lines
        wait "$game" 2>/dev/null && fail "$(<lines)" || (($? == 137)) || fail "$(<lines)"
        ! grep -E ' (error|fatal) |trying the autosave before|is kept' lines || fail "in round $round"
        saved=$(awk -v last="$saved" '/has tick/ { last = $NF } END { print last }' lines)
        read -r _ _ _ resumed _ last < <(lumina --ticks 0 --load "$(newest_autosave)" new.so | tr -d ,)
        first=$age age=$resumed
        new_ticks+=$((build ? age - first : 0))
        ((age >= saved && age >= first && last == new_ticks)) ||
            fail "round $round: tick $saved had been saved, with $new_ticks of the new build; found $age and $last"
    done
    require_equal "$(lumina --fast --state-dir home --ticks 1 new.so)" "realm 1, age $((age + 1)), taxes $((new_ticks + 1))"
    ((new_ticks > 5 && new_ticks < age))
    require_equal "$(find home -type f ! -name lock ! -name 'autosave-*[0-9].sav') $(find home -name '*.sav' | wc -l)" ' 3'
}

newest_autosave() {
    printf '%s\n' home/autosave-*.sav | sort -V | tail -n 1
}
