/* A module as a user of 1.0 wrote it. It makes the save and the replay beside it, and says what it finds in a world.
 * Its arithmetic is exact, so that any processor gets the same hashes. With an argument, it also has a value of each
 * built-in type that a module can set, and is then good only for saving and loading. */
#include <lumina.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct rules {
    int32_t stride;
    bool breeds;
    char motto[24];
    lum_vec3 wind;
} rules;

typedef struct ledger {
    uint64_t gifts, presses;
    lum_buffer diary;
} ledger;

typedef struct gift {
    uint32_t worth;
} gift;

typedef struct ant {
    int8_t mood;
    uint16_t loads[3];
    int64_t walked;
    double age;
    lum_entity mother;
    gift last;
    void *scratch;
} ant;

static lum_component RULES, LEDGER, GIFT, ANT, QUEEN;
static lum_control DIG;

static const lum_part built_in[] = {
    { LUM_TRANSFORM, &(const lum_transform){ { 1, 2, 3 }, { 0, 1, 0, 0 }, { 4, 5, 6 } } },
    { LUM_LIFETIME, &(const lum_lifetime){ 70 } },
    { LUM_PRESENCE, &(const lum_presence){ 5 } },
    { LUM_SENSES, &(const lum_senses){ 9, 2, 7, 1, 2, 3, 4, 1.5f } },
    { LUM_EMITTER, &(const lum_emitter){ 2, 30, 0.5f, 1 } },
    { LUM_LISTENER, &(const lum_listener){ 300 } },
    { LUM_MODEL, &(const lum_model){ .mesh = { 1 }, .tint = { 1, 0.5f, 0.25f, 1 }, .flags = 1 } },
    { LUM_CAMERA, &(const lum_camera){ 1, 2, 3, 400, 5, 1 } },
    { LUM_LIGHT, &(const lum_light){ 1, { 1, 0.5f, 0, 1 }, 2, 3, 1 } },
    { LUM_ENVIRONMENT, &(const lum_environment){ { 1 }, { 0.5f }, { 0.25f }, { 0.125f }, 50, 2, 60 } },
    { LUM_SPRITE, &(const lum_sprite){ .tint = { 1, 1, 0, 1 }, { 1, 2, 3, 4 }, { 5, 6 }, { 0.5f, 1 }, -7, 1 } },
    { LUM_CAMERA_2D, &(const lum_camera_2d){ 2, 300, { 0, 0, 1, 1 }, 4, 1 } },
    { LUM_COLLIDER, &(const lum_collider){ { 1, { 1, 2, 3 }, 4, 5, .position = { 6 } }, 0.5f, 0.25f, 2, 6, 1 } },
    { LUM_BODY, &(const lum_body){ 1, 1, 20, 0.5f, 0.25f, 2, { 1 }, { 2 }, { 3 }, { 4 }, { 5 }, { 6 }, 0.75f, true } },
    { LUM_JOINT, &(const lum_joint){ 1, 1, .anchor = { 1 }, { 0, 1 }, { 2 }, -1, 1, 2, 3, 4, 5, 6 } },
    { LUM_CHARACTER, &(const lum_character){ { 1 }, 2, 0.5f, 0.25f, 3, 4, { 5 }, { 0, 1 }, .foothold = { 6 } } },
    { LUM_ANIMATOR, &(const lum_animator){ { "run", 1, 0, { 2, 3, 1, 1, { 0.5f } } }, { "idle" }, 0.5f, 0.25f } },
    { LUM_FLIPBOOK, &(const lum_flipbook){ { 1, 2, 3, 4 }, 5, 6, 7, 8, { 0.5, 2 } } },
    { LUM_ATTACHMENT, &(const lum_attachment){ "hand", { 1, 2, 3 }, { 0, 0, 1, 0 }, 2 } },
};

static const size_t built_in_sizes[] = {
    sizeof(lum_transform), sizeof(lum_lifetime),  sizeof(lum_presence), sizeof(lum_senses),     sizeof(lum_emitter),
    sizeof(lum_listener),  sizeof(lum_model),     sizeof(lum_camera),   sizeof(lum_light),      sizeof(lum_environment),
    sizeof(lum_sprite),    sizeof(lum_camera_2d), sizeof(lum_collider), sizeof(lum_body),       sizeof(lum_joint),
    sizeof(lum_character), sizeof(lum_animator),  sizeof(lum_flipbook), sizeof(lum_attachment),
};

enum {
    BUILT_IN_COUNT = sizeof built_in / sizeof *built_in
};

static lum_status march(lum_batch *batch)
{
    const rules *rule = lum_singleton_read(batch->world, RULES);
    ant *ants = lum_batch_write(batch, ANT);
    lum_transform *places = lum_batch_write(batch, LUM_TRANSFORM);
    for (size_t i = 0; i < batch->count; i++) {
        lum_random random = lum_batch_random(batch, batch->entities[i]);
        const uint64_t luck = lum_random_bits(&random);
        ants[i].walked += rule->stride;
        ants[i].loads[luck % 3]++;
        ants[i].mood = (int8_t)((int)(luck % 100) - 50);
        ants[i].age += 0.25;
        places[i].position = lum_vec3_add(places[i].position, rule->wind);
        if (rule->breeds && luck % 61 == 0)
            LUM_SPAWN(batch->world, { ANT, &(ant){ .mother = batch->entities[i], .last = { 7 } } },
                      { LUM_TRANSFORM, NULL }, { LUM_LIFETIME, &(lum_lifetime){ .seconds = 0.5 } });
    }
    return LUM_OK;
}

static lum_status keep_ledger(lum_batch *batch)
{
    ledger *book = lum_singleton_write(batch->world, LEDGER);
    size_t count;
    const gift *gifts = lum_batch_events(batch, GIFT, &count);
    for (size_t i = 0; i < count; i++)
        book->gifts += gifts[i].worth;
    book->presses += lum_control_pressed(batch->engine, DIG);
    return LUM_OK;
}

/* Input from outside the ticks, which a replay has to bring with it. */
static lum_status meddle(lum_batch *batch)
{
    const uint64_t frame = lum_engine_frame(batch->engine);
    lum_control_set(batch->engine, LUM_KEY_SPACE, frame % 8 < 4);
    return frame % 5 ? LUM_OK : lum_input_post(lum_engine_input(batch->engine), GIFT, &(gift){ (uint32_t)frame });
}

static lum_status declare(lum_engine *engine)
{
    static const rules usual = { .stride = 1 };
    lum_world *world = lum_engine_world(engine);
    RULES = LUM_SINGLETON(world, rules, LUM_FIELD(rules, stride), LUM_FIELD(rules, breeds), LUM_FIELD(rules, motto),
                          LUM_FIELD(rules, wind), LUM_INITIAL(&usual));
    LEDGER =
        LUM_SINGLETON(world, ledger, LUM_FIELD(ledger, gifts), LUM_FIELD(ledger, presses), LUM_FIELD(ledger, diary));
    GIFT = LUM_EVENT_TYPE(world, gift, LUM_FIELD(gift, worth));
    ANT = LUM_COMPONENT(world, ant, LUM_FIELD(ant, mood), LUM_FIELD(ant, loads), LUM_FIELD(ant, walked),
                        LUM_FIELD(ant, age), LUM_FIELD(ant, mother), LUM_FIELD_STRUCT(ant, last, GIFT),
                        LUM_FIELD_TRANSIENT(ant, scratch));
    QUEEN = LUM_TAG(world, "queen");
    DIG = lum_action_add(engine, LUM_ACTION(.name = "dig", .controls = { LUM_KEY_SPACE }));
    lum_setting_add(engine, LUM_SETTING(.singleton = RULES, .field = "stride", .min = -9, .max = 9));
    lum_setting_add(engine, LUM_SETTING(.singleton = RULES, .field = "breeds"));
    lum_setting_add(engine, LUM_SETTING(.singleton = RULES, .field = "motto"));
    lum_setting_add(engine, LUM_SETTING(.singleton = RULES, .field = "wind"));
    lum_system_add(world,
                   LUM_SYSTEM(.name = "march", .run = march, .reads = { RULES }, .writes = { ANT, LUM_TRANSFORM }));
    lum_system_add(world,
                   LUM_SYSTEM(.name = "keep ledger", .run = keep_ledger, .reads = { GIFT }, .writes = { LEDGER }));
    return lum_system_add(world, LUM_SYSTEM(.name = "meddle", .run = meddle, .stage = LUM_STAGE_FRAME_START,
                                            .flags = LUM_SYSTEM_MAIN_THREAD));
}

static lum_entity specimen(lum_world *world, size_t index, bool is_new)
{
    char name[16];
    snprintf(name, sizeof name, "specimen %zu", index);
    if (is_new)
        lum_entity_set_name(world, lum_entity_create_with(world, &built_in[index], 1), name);
    return lum_entity_find(world, name);
}

static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_entity queen = LUM_SPAWN(world, { QUEEN, NULL }, { ANT, NULL }, { LUM_TRANSFORM, NULL });
    for (int i = 0; i < 20; i++)
        lum_entity_set_parent(world, LUM_SPAWN(world, { ANT, &(ant){ .mother = queen } }, { LUM_TRANSFORM, NULL }),
                              queen);
    const lum_buffer diary = lum_buffer_create(world, LUM_BYTES, 8, queen);
    memcpy(lum_buffer_write(world, diary, LUM_BYTES, &(size_t){ 0 }), "Dug deep", 8);
    ((ledger *)lum_singleton_write(world, LEDGER))->diary = diary;
    for (size_t i = 0; lum_engine_argument_count(engine) && i < BUILT_IN_COUNT; i++)
        specimen(world, i, true);
    return lum_entity_set_name(world, queen, "Her Majesty");
}

static lum_status stop(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const rules *rule = lum_singleton_read(world, RULES);
    const ledger *book = lum_singleton_read(world, LEDGER);
    const ant *queen = lum_entity_read(world, lum_entity_find(world, "Her Majesty"), ANT);
    size_t length, whole = 0;
    const char *diary = lum_buffer_read(world, book->diary, LUM_BYTES, &length);
    for (size_t i = 0; lum_engine_argument_count(engine) && i < BUILT_IN_COUNT; i++) {
        const void *value = lum_entity_read(world, specimen(world, i, false), built_in[i].component);
        whole += value && memcmp(value, built_in[i].value, built_in_sizes[i]) == 0;
    }
    printf("%s; %.*s; %zu entities, %zu whole specimens; gifts %" PRIu64 ", presses %" PRIu64 "; walked %" PRId64
           ", mood %d\n",
           rule->motto, (int)length, diary, lum_entity_count(world), whole, book->gifts, book->presses, queen->walked,
           queen->mood);
    return LUM_OK;
}

LUM_MODULE(.name = "ants", .declare = declare, .start = start, .stop = stop);
