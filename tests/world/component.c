/* Describing types. */
#include "world/fixture.h"

#include <stdalign.h>

typedef enum mood {
    CALM,
    ANGRY
} mood;

typedef struct everything {
    bool flag;
    char text[7];
    int8_t tiny;
    uint16_t small[2][3];
    mood feeling;
    double real;
    lum_vec3 corners[2];
    lum_quat turn;
    place home, trail[2];
    lum_entity friend;
    lum_buffer bag;
    lum_asset look;
    void *cache;
} everything;

static lum_component declare_everything(void)
{
    return LUM_COMPONENT(world, everything, LUM_FIELD(everything, flag), LUM_FIELD(everything, text),
                         LUM_FIELD(everything, tiny), LUM_FIELD(everything, small), LUM_FIELD(everything, feeling),
                         LUM_FIELD(everything, real), LUM_FIELD(everything, corners), LUM_FIELD(everything, turn),
                         LUM_FIELD_STRUCT(everything, home, PLACE), LUM_FIELD_STRUCT(everything, trail, PLACE),
                         LUM_FIELD(everything, friend), LUM_FIELD(everything, bag), LUM_FIELD(everything, look),
                         LUM_FIELD_TRANSIENT(everything, cache));
}

TEST(field_types_are_inferred)
{
    const struct {
        lum_field field;
        lum_field_type type;
    } cases[] = {
        { LUM_FIELD(everything, flag), LUM_TYPE_BOOL },     { LUM_FIELD(everything, text), LUM_TYPE_CHAR },
        { LUM_FIELD(everything, tiny), LUM_TYPE_INT8 },     { LUM_FIELD(everything, small), LUM_TYPE_UINT16 },
        { LUM_FIELD(everything, real), LUM_TYPE_DOUBLE },   { LUM_FIELD(everything, corners), LUM_TYPE_VEC3 },
        { LUM_FIELD(everything, turn), LUM_TYPE_QUAT },     { LUM_FIELD(everything, friend), LUM_TYPE_ENTITY },
        { LUM_FIELD(everything, bag), LUM_TYPE_BUFFER },    { LUM_FIELD(everything, look), LUM_TYPE_ASSET },
        { LUM_FIELD(everything, cache), LUM_TYPE_UNKNOWN },
    };
    for (size_t i = 0; i < LUM_COUNT_OF(cases); i++)
        REQUIRE_EQUAL(cases[i].field.type, cases[i].type);
}

TEST_IN_A_WORLD(hash_covers_each_described_field_and_nothing_else)
{
    const lum_component type = declare_everything();
    everything *value = lum_entity_write(world, LUM_SPAWN(world, { type, NULL }), type);
    const uint64_t before = hash();
    value->cache = value;
    ((char *)&value->tiny)[1] = 1; /* padding */
    REQUIRE(hash() == before);

    char *const bytes[] = { (char *)&value->flag,        &value->text[6],
                            (char *)&value->small[1][2], (char *)&value->corners[1].z,
                            (char *)&value->trail[1].y,  (char *)&value->friend };
    for (size_t i = 0; i < LUM_COUNT_OF(bytes); i++) {
        *bytes[i] = 1;
        REQUIRE(hash() != before);
        *bytes[i] = 0;
    }
}

TEST_IN_A_WORLD(declaring_again_gives_the_same_handle_and_changes_no_hash)
{
    const uint64_t before = hash();
    REQUIRE_EQUAL(declare_everything().id, declare_everything().id);
    REQUIRE(hash() == before);
}

#define REQUIRE_UNDECLARED(call, status, part) REQUIRE_REFUSAL((call).id, status, part)

TEST_IN_A_WORLD(description_that_leaves_out_a_member_is_refused_by_name)
{
    typedef struct ship {
        float speed, fuel;
        double mass;
    } ship;
    REQUIRE_UNDECLARED(LUM_COMPONENT(world, ship, LUM_FIELD(ship, speed), LUM_FIELD(ship, fuel)), LUM_ERROR_INVALID,
                       "ship leaves out 8 bytes after .fuel");
    REQUIRE_UNDECLARED(LUM_COMPONENT(world, ship, LUM_FIELD(ship, fuel), LUM_FIELD(ship, mass)), LUM_ERROR_INVALID,
                       "ship leaves out 4 bytes at its start");
}

TEST_IN_A_WORLD(bad_description_is_refused_with_its_cause)
{
    typedef struct node {
        struct node *next;
    } node;
    typedef union either {
        int32_t whole;
        float real;
    } either;
    typedef struct huge {
        char bytes[70000];
    } huge;
    REQUIRE_UNDECLARED(LUM_COMPONENT(world, node, LUM_FIELD(node, next)), LUM_ERROR_INVALID,
                       "node.next is not a number");
    REQUIRE_UNDECLARED(LUM_COMPONENT(world, either, LUM_FIELD(either, whole), LUM_FIELD(either, real)),
                       LUM_ERROR_INVALID, "overlaps");
    REQUIRE_UNDECLARED(LUM_COMPONENT(world, huge, LUM_FIELD(huge, bytes)), LUM_ERROR_LIMIT, "use a buffer");
    REQUIRE_UNDECLARED(LUM_SINGLETON(world, health, LUM_FIELD(health, points)), LUM_ERROR_INVALID,
                       "health has already been declared");
    REQUIRE_UNDECLARED(LUM_TAG(world, "lum_mine"), LUM_ERROR_INVALID, "the library's");
    REQUIRE_UNDECLARED(LUM_TAG(world, ""), LUM_ERROR_INVALID, "needs a .name");
}

TEST_IN_A_WORLD(types_run_out_at_their_limit)
{
    char name[16];
    int count = 0;
    do
        snprintf(name, sizeof name, "tag %d", count++);
    while (LUM_TAG(world, name).id);
    REQUIRE_FAILURE(lum_error_status(), LUM_ERROR_LIMIT, "the limit is");
    REQUIRE(count > 800);
}

static lum_status check_alignment(lum_batch *batch)
{
    REQUIRE((uintptr_t)lum_batch_read(batch, *(lum_component *)batch->data) % 64 == 0);
    note('b');
    return LUM_OK;
}

TEST_IN_A_WORLD(columns_are_aligned_and_new_values_are_the_initial_one)
{
    typedef struct wide {
        alignas(64) float lanes[16];
    } wide;
    const lum_field field = LUM_FIELD(wide, lanes);
    lum_component type =
        lum_component_declare(world, LUM_DESC(lum_component_desc, .name = "wide", .value_size = sizeof(wide),
                                              .value_alignment = 64, .fields = &field, .field_count = 1,
                                              .field_size = sizeof field, .initial = &(wide){ .lanes[15] = 7 }));
    lum_entity entities[300];
    REQUIRE_OK(lum_entity_create_many(world, &(lum_part){ type, NULL }, 1, entities, 300));
    REQUIRE_EQUAL(GET(wide, entities[299], type)->lanes[15], 7);
    REQUIRE(GET(wide, entities[299], type) == GET(wide, entities[0], type) + 299);
    REQUIRE_OK(lum_system_run(world, LUM_SYSTEM(.run = check_alignment, .data = &type, .reads = { type })));
    REQUIRE_TEXT(notes(), "bb");
}
