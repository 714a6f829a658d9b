/* A game for the tests of servers. With the setting `server` it is a client, which sends numbered greetings and counts
 * their echoes. It prints the news of its peers. */
#include <lumina.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef VERSION
#define VERSION 1
#endif

typedef struct rules {
    float speed;
    int8_t floor;
    bool churn, stuck, quiet;
    char motto[16], server[96];
    lum_vec3 wind;
    uint32_t seats, greetings, burst, first, flood;
} rules;

typedef struct tally {
    uint64_t joined, left, greetings, digest, sent, echoes;
    double distance;
    bool connected;
} tally;

typedef struct walker {
    float x;
    uint32_t steps;
    lum_entity leader;
} walker;

typedef struct council {
    uint32_t elections;
    lum_entity mayor;
} council;

typedef struct greeting {
    uint32_t number;
} greeting;

typedef struct nomination {
    lum_entity nominee, stranger;
} nomination;

typedef struct parcel {
    char bytes[60000];
} parcel;

static lum_component RULES, TALLY, WALKER, LUCKY, COUNCIL, GREETING, PARCEL, NOMINATION;

static const rules *rules_of(lum_engine *engine)
{
    return lum_singleton_read(lum_engine_world(engine), RULES);
}

static tally *tally_of(lum_engine *engine)
{
    return lum_singleton_write(lum_engine_world(engine), TALLY);
}

static lum_status take_news(lum_engine *engine, lum_peer from, const void *message)
{
    const lum_peer_event_kind news = ((const lum_peer_event *)message)->kind;
    tally *own = tally_of(engine);
    *((own->connected = news == LUM_PEER_CONNECTED) ? &own->joined : &own->left) += 1;
    if (!rules_of(engine)->quiet)
        dprintf(STDOUT_FILENO, "%s\n", lum_peer_event_text(news));
    if (from.id == LUM_SERVER.id && !own->connected)
        lum_engine_quit(engine, 0);
    return LUM_OK;
}

static lum_status take_greeting(lum_engine *engine, lum_peer from, const void *message)
{
    const uint32_t number = ((const greeting *)message)->number;
    tally *own = tally_of(engine);
    own->greetings++;
    own->digest = own->digest * 31 + number + from.id + lum_world_tick(lum_engine_world(engine));
    return number == 666666 ? lum_fail(LUM_ERROR_INVALID, "that is rude")
                            : lum_net_send(engine, from, GREETING, message);
}

static lum_status take_echo(lum_engine *engine, lum_peer from, const void *message)
{
    tally *own = tally_of(engine);
    LUM_ASSERT(((const greeting *)message)->number == rules_of(engine)->first + own->echoes);
    if (++own->echoes < rules_of(engine)->greetings)
        return LUM_OK;
    dprintf(STDOUT_FILENO, "%" PRIu64 " echoes\n", own->echoes);
    return lum_net_disconnect(engine, from);
}

static lum_status talk(lum_batch *batch)
{
    static const parcel heavy;
    const rules *set = rules_of(batch->engine);
    tally *own = tally_of(batch->engine);
    own->distance += set->speed;
    for (uint32_t i = 0; own->connected && i < set->burst && own->sent < set->greetings; i++)
        lum_net_send(batch->engine, LUM_SERVER, GREETING, &(greeting){ set->first + (uint32_t)own->sent++ });
    for (uint32_t i = 0; i < set->flood; i++)
        lum_net_send(batch->engine, *set->server ? LUM_SERVER : LUM_ALL_CLIENTS, PARCEL, &heavy);
    return LUM_OK;
}

static lum_status walk(lum_batch *batch)
{
    walker *walkers = rules_of(batch->engine)->churn ? lum_batch_write(batch, WALKER) : NULL;
    for (size_t i = 0; walkers && i < batch->count; i++) {
        const lum_entity entity = batch->entities[i];
        const uint64_t luck = (entity.id * 2654435761u + batch->tick * 40503) % 97;
        walkers[i].x += luck % 3 ? 0 : 0.25f;
        walkers[i].steps += luck % 2;
        if (luck < 3) {
            lum_entity_destroy(batch->world, entity);
            LUM_SPAWN(batch->world, { WALKER, &(walker){ .leader = batch->entities[(i + 1) % batch->count] } },
                      { LUM_REPLICATED, NULL });
        } else if (luck < 9) {
            luck % 2 ? lum_entity_set(batch->world, entity, LUCKY, NULL)
                     : lum_entity_remove(batch->world, entity, LUCKY);
        }
    }
    return LUM_OK;
}

static lum_status spawn(lum_console_call *call)
{
    lum_world *world = lum_engine_world(call->engine);
    const int count = call->count > 1 ? (int)strtol(call->words[1], NULL, 10) : 1;
    if (count < 1)
        return lum_fail(LUM_ERROR_FAILED, "%s is too few", call->words[1]);
    lum_entity entity = { 0 };
    for (int i = 0; i < count; i++)
        entity = LUM_SPAWN(world, { WALKER, &(walker){ .x = 0.1f, .leader = entity } }, { LUM_REPLICATED, NULL });
    council *town_hall = lum_singleton_write(world, COUNCIL);
    *town_hall = (council){ town_hall->elections + 1, entity };
    lum_console_print(call, "version %d has spawned %s", VERSION, call->words[0]);
    return lum_entity_set_name(world, entity, call->words[0]);
}

/* Turns the replication of a walker's leader off or on. */
static lum_status toggle_leader(lum_console_call *call)
{
    lum_world *world = lum_engine_world(call->engine);
    const lum_entity leader =
        ((const walker *)lum_entity_read(world, lum_entity_find(world, call->words[0]), WALKER))->leader;
    return lum_entity_has(world, leader, LUM_REPLICATED) ? lum_entity_remove(world, leader, LUM_REPLICATED)
                                                         : lum_entity_set(world, leader, LUM_REPLICATED, NULL);
}

static lum_status load(lum_console_call *call)
{
    return lum_engine_load(call->engine, call->words[0]);
}

/* What the server calls it, or 0 if it is dead. */
static uint64_t common_id(lum_world *world, lum_entity entity)
{
    const lum_replica *replica = lum_entity_alive(world, entity) ? lum_entity_read(world, entity, LUM_REPLICA) : NULL;
    return replica ? replica->original : lum_entity_alive(world, entity) ? entity.id : 0;
}

/* A client names the mayor, and the server answers with the mayor's leader. Each adds an entity of its own. */
static lum_status send_nomination(lum_engine *engine, lum_peer to, lum_entity nominee)
{
    return lum_net_send(engine, to, NOMINATION, &(nomination){ nominee, lum_entity_create(lum_engine_world(engine)) });
}

static lum_status nominate(lum_console_call *call)
{
    const council *town_hall = lum_singleton_read(lum_engine_world(call->engine), COUNCIL);
    return send_nomination(call->engine, LUM_SERVER, town_hall->mayor);
}

static lum_status take_nomination(lum_engine *engine, lum_peer from, const void *message)
{
    lum_world *world = lum_engine_world(engine);
    const nomination *named = message;
    const lum_entity mayor = ((const council *)lum_singleton_read(world, COUNCIL))->mayor;
    const lum_entity leader = ((const walker *)lum_entity_read(world, mayor, WALKER))->leader;
    dprintf(STDOUT_FILENO, "%s is named, with %" PRIu64 "\n",
            named->nominee.id == mayor.id    ? "the mayor"
            : named->nominee.id == leader.id ? "the leader"
                                             : "another",
            named->stranger.id);
    return from.id == LUM_SERVER.id ? lum_net_disconnect(engine, from) : send_nomination(engine, from, leader);
}

static lum_status add_to_census(lum_batch *batch)
{
    const walker *walkers = lum_batch_read(batch, WALKER);
    uint64_t *sums = batch->data;
    for (size_t i = 0; i < batch->count; i++) {
        sums[0]++;
        sums[1] += common_id(batch->world, batch->entities[i]) *
                   (1 + (uint64_t)(walkers[i].x * 1000) + 7919 * (uint64_t)walkers[i].steps +
                    104729 * (uint64_t)lum_entity_has(batch->world, batch->entities[i], LUCKY) +
                    common_id(batch->world, walkers[i].leader));
    }
    return LUM_OK;
}

static lum_status census(lum_console_call *call)
{
    const council *town_hall = lum_singleton_read(lum_engine_world(call->engine), COUNCIL);
    uint64_t sums[2] = { 0, town_hall->elections + common_id(lum_engine_world(call->engine), town_hall->mayor) };
    const lum_status status = lum_system_run(lum_engine_world(call->engine),
                                             LUM_SYSTEM(.name = "census", .run = add_to_census, .data = sums,
                                                        .reads = { WALKER }, .flags = LUM_SYSTEM_MAIN_THREAD));
    lum_console_print(call, "%" PRIu64 " walkers %" PRIx64, sums[0], sums[1]);
    return status;
}

static lum_status show_tally(lum_console_call *call)
{
    const tally *own = lum_singleton_read(lum_engine_world(call->engine), TALLY);
    lum_console_print(call, "joined %" PRIu64 " left %" PRIu64 " greetings %" PRIu64, own->joined, own->left,
                      own->greetings);
    return LUM_OK;
}

static lum_status show_protocol(lum_console_call *call)
{
    lum_net_statistics statistics = { .size = sizeof statistics };
    const lum_status status = lum_net_get_statistics(call->engine, &statistics);
    lum_console_print(call, "%" PRIu32, statistics.protocol);
    return status;
}

static lum_status sleep_for_ever(void *unused)
{
    (void)unused;
    dprintf(STDOUT_FILENO, "stuck\n");
    for (;;)
        pause();
    return LUM_OK;
}

static lum_status hang(lum_console_call *call)
{
    for (int i = 0; i < 8; i++)
        lum_job_submit(lum_engine_scheduler(call->engine), LUM_JOB(.name = "sleeper", .run = sleep_for_ever));
    return sleep_for_ever(NULL);
}

static void add_settings(lum_engine *engine)
{
    static const char *const plain[] = { "floor",     "churn", "stuck", "quiet", "server", "wind",
                                         "greetings", "burst", "first", "flood", "seats" };
    lum_setting_add(engine, LUM_SETTING(.singleton = RULES, .field = "speed", .name = "top_speed",
                                        .help = "in metres a tick", .min = 0.1f, .max = 50));
    lum_setting_add(engine, LUM_SETTING(.singleton = RULES, .field = "motto"));
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++)
        lum_setting_add(engine, LUM_SETTING(.singleton = RULES, .field = plain[i]));
}

static void declare_types(lum_world *world)
{
    RULES = LUM_SINGLETON(world, rules, LUM_FIELD(rules, speed), LUM_FIELD(rules, floor), LUM_FIELD(rules, churn),
                          LUM_FIELD(rules, stuck), LUM_FIELD(rules, quiet), LUM_FIELD(rules, motto),
                          LUM_FIELD(rules, server), LUM_FIELD(rules, wind), LUM_FIELD(rules, seats),
                          LUM_FIELD(rules, greetings), LUM_FIELD(rules, burst), LUM_FIELD(rules, first),
                          LUM_FIELD(rules, flood), LUM_INITIAL(&(rules){ .speed = 1, .burst = 4, .motto = "a \"b\"" }));
    TALLY = LUM_SINGLETON(world, tally, LUM_FIELD(tally, joined), LUM_FIELD(tally, left), LUM_FIELD(tally, greetings),
                          LUM_FIELD(tally, digest), LUM_FIELD(tally, sent), LUM_FIELD(tally, echoes),
                          LUM_FIELD(tally, distance), LUM_FIELD(tally, connected));
    WALKER = LUM_COMPONENT(world, walker, LUM_FIELD(walker, x), LUM_FIELD(walker, steps), LUM_FIELD(walker, leader));
    LUCKY = LUM_TAG(world, "lucky");
    COUNCIL = LUM_SINGLETON(world, council, LUM_FIELD(council, elections), LUM_FIELD(council, mayor));
    GREETING = LUM_EVENT_TYPE(world, greeting, LUM_FIELD(greeting, number));
    PARCEL = LUM_EVENT_TYPE(world, parcel, LUM_FIELD(parcel, bytes));
    NOMINATION = LUM_EVENT_TYPE(world, nomination, LUM_FIELD(nomination, nominee), LUM_FIELD(nomination, stranger));
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    declare_types(world);
    add_settings(engine);
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = VERSION < 0 ? "status" : "spawn", .usage = "NAME [COUNT]",
                                                .help = "add walkers", .run = spawn));
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "toggle", .usage = "NAME", .run = toggle_leader));
    lum_console_add(engine,
                    LUM_CONSOLE_COMMAND(.name = "load", .usage = "SLOT", .run = load, .flags = LUM_CONSOLE_READ_ONLY));
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "nominate", .run = nominate));
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "hang", .run = hang));
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "census", .run = census, .flags = LUM_CONSOLE_READ_ONLY));
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "tally", .run = show_tally, .flags = LUM_CONSOLE_READ_ONLY));
    lum_console_add(engine,
                    LUM_CONSOLE_COMMAND(.name = "protocol", .run = show_protocol, .flags = LUM_CONSOLE_READ_ONLY));

    if (!*rules_of(engine)->server)
        lum_net_listen(engine,
                       LUM_LISTEN(.address = "0", .max_clients = rules_of(engine)->seats, .timeout = LUM_SECONDS(4)));
    lum_message_add(engine, LUM_MESSAGE(.type = LUM_PEER_EVENT, .on_server = take_news, .on_client = take_news));
    lum_message_add(engine, LUM_MESSAGE(.type = GREETING, .on_server = take_greeting, .on_client = take_echo));
    lum_message_add(engine, LUM_MESSAGE(.type = PARCEL));
    lum_message_add(engine,
                    LUM_MESSAGE(.type = NOMINATION, .on_server = take_nomination, .on_client = take_nomination));
    lum_net_replicate(engine, WALKER);
    lum_net_replicate(engine, COUNCIL);
    if (VERSION != 3)
        lum_net_replicate(engine, LUCKY);
    lum_system_add(world, LUM_SYSTEM(.name = "walk", .run = walk, .reads = { RULES }, .writes = { WALKER },
                                     .without = { LUM_REPLICA }));
    return lum_system_add(world, LUM_SYSTEM(.name = "talk", .run = talk, .reads = { RULES }, .writes = { TALLY }));
}

static lum_status start(lum_engine *engine)
{
    return *rules_of(engine)->server ? lum_net_connect(engine, rules_of(engine)->server) : LUM_OK;
}

static lum_status stop(lum_engine *engine)
{
    return rules_of(engine)->stuck ? sleep_for_ever(NULL) : LUM_OK;
}

LUM_MODULE(.name = "town", .declare = declare, .start = start, .stop = stop);
