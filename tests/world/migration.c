/* Arrays that change their shape, versions, migration functions, and bytes that are not state. */
#include "world/fixture.h"

#include "world/saved_schema.h"
#include "world/snapshot.h"

static lum_entity saved;

typedef struct cell {
    int16_t kind, height;
} cell;

/* Declares the type board, in the shape that its arguments give. */
#define DECLARE_BOARD(rows, columns, point, ...)                                                           \
    typedef struct {                                                                                       \
        int32_t grid[rows][columns];                                                                       \
        cell cells[rows][columns];                                                                         \
        point path[rows];                                                                                  \
        char names[rows][columns + 4];                                                                     \
    } board;                                                                                               \
    const lum_component CELL = LUM_COMPONENT(world, cell, LUM_FIELD(cell, kind), LUM_FIELD(cell, height)); \
    const lum_component BOARD =                                                                            \
        LUM_COMPONENT(world, board, LUM_FIELD(board, grid), LUM_FIELD(board, path),                        \
                      LUM_FIELD_STRUCT(board, cells, CELL), LUM_FIELD(board, names), ##__VA_ARGS__)

static void save_board(void)
{
    DECLARE_BOARD(4, 3, lum_vec2);
    board first = { 0 };
    for (int i = 0; i < 12; i++) {
        first.grid[i / 3][i % 3] = first.cells[i / 3][i % 3].height = (int16_t)(i + 1);
        first.path[i / 3] = (lum_vec2){ floorf((float)i / 3), 7 };
        snprintf(first.names[i / 3], 7, "r%d", i / 3);
    }
    saved = LUM_SPAWN(world, { BOARD, &first });
    change_build();
}

#define REQUIRE_BOARD(rows, columns)                                                           \
    for (int row = 0; row < (rows); row++) {                                                   \
        const board *now = GET(board, saved, BOARD);                                           \
        REQUIRE(now->path[row].x == (row < 4 ? row : 0) && now->path[row].y == 7 * (row < 4)); \
        REQUIRE_EQUAL(now->names[row][1], row < 4 ? '0' + row : 0);                            \
        for (int column = 0; column < (columns); column++) {                                   \
            const int expected = row < 4 && column < 3 ? row * 3 + column + 1 : 0;             \
            REQUIRE_EQUAL(now->grid[row][column], expected);                                   \
            REQUIRE_EQUAL(now->cells[row][column].height, expected);                           \
        }                                                                                      \
    }

TEST_ACROSS_BUILDS(array_that_grows_keeps_each_value_in_its_place)
{
    save_board();
    DECLARE_BOARD(8, 8, lum_vec3);
    REQUIRE_OK(carry_on());
    REQUIRE_BOARD(8, 8);
    REQUIRE_TEXT(captured(), "");
}

TEST_ACROSS_BUILDS(array_that_is_turned_and_shrunk_keeps_each_value_in_its_place_and_loses_none)
{
    save_board();
    {
        DECLARE_BOARD(3, 4, lum_vec2);
        REQUIRE_OK(carry_on());
        REQUIRE_BOARD(3, 4);
        change_build();
    }
    {
        DECLARE_BOARD(2, 1, lum_vec2);
        REQUIRE_OK(carry_on());
        REQUIRE_BOARD(2, 1);
        change_build();
    }
    DECLARE_BOARD(5, 5, lum_vec4);
    REQUIRE_OK(carry_on());
    REQUIRE_BOARD(5, 5);
}

TEST_ACROSS_BUILDS(array_of_four_dimensions_keeps_each_value_in_its_place)
{
    {
        typedef struct {
            uint8_t voxels[2][2][2][2];
        } chunk;
        saved = LUM_SPAWN(world, { LUM_COMPONENT(world, chunk, LUM_FIELD_AS(chunk, voxels, LUM_TYPE_UINT8)),
                                   &(chunk){ .voxels[1][1][1][1] = 9, .voxels[0][1][0][1] = 5 } });
    }
    change_build();
    typedef struct {
        uint8_t voxels[2][3][4][5];
    } chunk;
    const lum_component CHUNK = LUM_COMPONENT(world, chunk, LUM_FIELD_AS(chunk, voxels, LUM_TYPE_UINT8));
    REQUIRE_OK(carry_on());
    const chunk expected = { .voxels[1][1][1][1] = 9, .voxels[0][1][0][1] = 5 };
    REQUIRE(memcmp(GET(chunk, saved, CHUNK), &expected, sizeof expected) == 0);
}

/* As the first format and the first headers describe a type: with no dimensions. */
static void forget_dimensions(lum_component component)
{
    lum_type *type = (lum_type *)lum_world_type(world, component);
    lum_writer writer = { .bytes = &type->layout };
    type->layout.length = 0;
    lum_put_string(&writer, type->name);
    lum_put_u32(&writer, type->kind);
    lum_put_u32(&writer, lum_type_leaf_count(type));
    for (size_t i = 0; i < lum_type_leaf_count(type); i++) {
        lum_put_string(&writer, lum_type_leaf(type, i)->path);
        lum_put_u32(&writer, lum_type_leaf(type, i)->scalar);
        lum_put_u32(&writer, lum_type_leaf(type, i)->count);
    }
}

static void save_board_without_dimensions(void)
{
    save_board();
    DECLARE_BOARD(4, 3, lum_vec2);
    REQUIRE_OK(carry_on());
    forget_dimensions(BOARD);
    change_build();
}

TEST_ACROSS_BUILDS(save_without_dimensions_loads_whole_into_arrays_of_the_same_size)
{
    save_board_without_dimensions();
    DECLARE_BOARD(4, 3, lum_vec2);
    REQUIRE_OK(carry_on());
    REQUIRE_BOARD(4, 3);
}

TEST_ACROSS_BUILDS(save_without_dimensions_is_refused_by_name_where_the_places_would_be_a_guess)
{
    save_board_without_dimensions();
    DECLARE_BOARD(8, 3, lum_vec2);
    REQUIRE(BOARD.id);
    REQUIRE_FAILURE(carry_on(), LUM_ERROR_INVALID, "board.grid was saved in an array of another size");
    REQUIRE_CONTAINS(lum_error_message(), "migration function");
}

TEST_ACROSS_BUILDS(array_of_structs_without_dimensions_is_refused_too_but_one_of_one_dimension_grows)
{
    const lum_component OLD_CELL = LUM_COMPONENT(world, cell, LUM_FIELD(cell, kind), LUM_FIELD(cell, height));
    {
        typedef struct {
            cell cells[4];
        } strip;
        const lum_component STRIP = LUM_COMPONENT(world, strip, LUM_FIELD_STRUCT(strip, cells, OLD_CELL));
        saved = LUM_SPAWN(world, { STRIP, &(strip){ .cells[3].kind = 6 } });
        forget_dimensions(STRIP);
    }
    change_build();
    {
        typedef struct {
            cell cells[3][3];
        } strip;
        const lum_component CELL = LUM_COMPONENT(world, cell, LUM_FIELD(cell, kind), LUM_FIELD(cell, height));
        LUM_COMPONENT(world, strip, LUM_FIELD_STRUCT(strip, cells, CELL));
        REQUIRE_FAILURE(carry_on(), LUM_ERROR_INVALID, "strip.cells.kind was saved in an array of another size");
    }
    lum_world_destroy(world);
    world = lum_world_create(NULL);
    typedef struct {
        cell cells[9];
    } strip;
    const lum_component CELL = LUM_COMPONENT(world, cell, LUM_FIELD(cell, kind), LUM_FIELD(cell, height));
    const lum_component STRIP = LUM_COMPONENT(world, strip, LUM_FIELD_STRUCT(strip, cells, CELL));
    REQUIRE_OK(carry_on());
    REQUIRE_EQUAL(GET(strip, saved, STRIP)->cells[3].kind, 6);
}

typedef struct wallet {
    int64_t cents;
    int32_t grid[3][3];
    float luck;
    uint32_t from_version;
    lum_entity holder;
} wallet;

#define WALLET_FIELDS                                                                                            \
    LUM_FIELD(wallet, cents), LUM_FIELD(wallet, grid), LUM_FIELD(wallet, luck), LUM_FIELD(wallet, from_version), \
        LUM_FIELD(wallet, holder)

static void save_old_wallet(void)
{
    typedef struct {
        double dollars, luck;
        int16_t grid[2][2];
    } wallet;
    const lum_component WALLET = LUM_COMPONENT(world, wallet, LUM_FIELD(wallet, dollars), LUM_FIELD(wallet, luck),
                                               LUM_FIELD(wallet, grid), LUM_MIGRATE(3, NULL));
    saved = LUM_SPAWN(world, { WALLET, &(wallet){ 2.5, 0.1, { { 1, 2 }, { 3, 4 } } } });
    change_build();
}

static enum {
    IN_FULL,
    FORGETS_LUCK,
    MISREADS,
    TOUCHES_THE_WORLD
} manner;

static lum_status migrate_wallet(void *value, const lum_saved_value *old)
{
    wallet *own = value;
    double dollars, luck = 0;
    int64_t grid[2][2];
    REQUIRE(own->grid[1][1] == 4 && lum_saved_count(old, "grid") == 4 && !lum_saved_count(old, "cents"));
    REQUIRE_FAILURE(LUM_SAVED_READ(old, "cents", own->cents), LUM_ERROR_NOT_FOUND,
                    "the saved wallet has no field cents");
    REQUIRE_FAILURE(LUM_SAVED_READ(old, "dollars", own->cents), LUM_ERROR_INVALID, "is 2.5, which int64_t cannot hold");
    REQUIRE_FAILURE(LUM_SAVED_READ(old, "dollars", own->holder), LUM_ERROR_INVALID, "cannot be read as lum_entity");
    REQUIRE_OK(LUM_SAVED_READ(old, "dollars", dollars));
    REQUIRE_OK(LUM_SAVED_READ(old, "grid", grid));
    if (manner == MISREADS)
        return LUM_SAVED_READ(old, "grid", own->grid);
    if (manner == TOUCHES_THE_WORLD)
        return lum_entity_create(world).id ? LUM_OK : lum_error_status();
    if (manner == IN_FULL)
        REQUIRE_OK(LUM_SAVED_READ(old, "luck", luck));
    *own =
        (wallet){ (int64_t)(dollars * 100), { [2][2] = (int32_t)grid[1][0] }, (float)luck, old->version, old->entity };
    return LUM_OK;
}

TEST_ACROSS_BUILDS(migration_function_makes_the_new_value_from_the_old_fields_once)
{
    save_old_wallet();
    for (int build = 0; build < 2; build++) {
        const lum_component WALLET = LUM_COMPONENT(world, wallet, WALLET_FIELDS, LUM_MIGRATE(5, migrate_wallet));
        REQUIRE_OK(carry_on());
        const wallet *now = GET(wallet, saved, WALLET);
        REQUIRE(now->cents == 250 && now->grid[2][2] == 3 && now->luck == 0.1f);
        REQUIRE(now->from_version == 3 && now->holder.id == saved.id);
        REQUIRE(world->store.is_migrated == !build && !world->store.unknown.length);
        change_build();
    }
}

TEST_ACROSS_BUILDS(migration_that_fails_or_leaves_a_value_unplaced_refuses_the_save)
{
    save_old_wallet();
    LUM_COMPONENT(world, wallet, WALLET_FIELDS, LUM_MIGRATE(5, migrate_wallet));
    manner = FORGETS_LUCK;
    REQUIRE_FAILURE(carry_on(), LUM_ERROR_INVALID, "wallet.luck is 0.1");
    manner = MISREADS;
    REQUIRE_FAILURE(carry_on(), LUM_ERROR_INVALID,
                    "the migration of wallet from version 3 failed: the saved wallet.grid has 4 scalars, and is read "
                    "into room for 9");
    manner = TOUCHES_THE_WORLD;
    REQUIRE_FAILURE(carry_on(), LUM_ERROR_WRONG_PLACE, "lum_entity_create is called from");
    REQUIRE_EQUAL(lum_entity_count(world), 0);
}

TEST_ACROSS_BUILDS(save_of_a_later_version_is_refused)
{
    save_old_wallet();
    LUM_COMPONENT(world, wallet, WALLET_FIELDS, LUM_MIGRATE(2, migrate_wallet));
    REQUIRE_FAILURE(carry_on(), LUM_ERROR_INVALID, "wallet was saved at version 3, and this build has only version 2");
}

TEST_ACROSS_BUILDS(version_that_makes_no_sense_is_refused)
{
    REQUIRE(!LUM_COMPONENT(world, wallet, WALLET_FIELDS, LUM_MIGRATE(0, migrate_wallet)).id);
    REQUIRE_CONTAINS(lum_error_message(), "needs a version of 1 or more");
    REQUIRE(!LUM_COMPONENT(world, wallet, WALLET_FIELDS, LUM_MIGRATE(1, NULL), LUM_MIGRATE(2, NULL)).id);
    REQUIRE_CONTAINS(lum_error_message(), "has two versions");
    REQUIRE(!LUM_COMPONENT(world, wallet, WALLET_FIELDS, LUM_REMOVED_FIELD("luck")).id);
    REQUIRE_CONTAINS(lum_error_message(), "wallet.luck cannot have been removed");
}

static lum_status double_height(void *value, const lum_saved_value *old)
{
    int16_t height;
    const lum_status status = LUM_SAVED_READ(old, "height", height);
    ((cell *)value)->height = (int16_t)(2 * height);
    return status;
}

TEST_ACROSS_BUILDS(nested_struct_migrates_wherever_it_is_and_in_buffers_events_and_input_records)
{
    typedef struct {
        cell cells[2][2];
    } patch;
    lum_component CELL = LUM_BUFFER_TYPE(world, cell, LUM_FIELD(cell, kind), LUM_FIELD(cell, height));
    lum_component PATCH = LUM_EVENT_TYPE(world, patch, LUM_FIELD_STRUCT(patch, cells, CELL));
    const lum_buffer buffer = lum_buffer_create(world, CELL, 3, nobody);
    ((cell *)lum_buffer_write(world, buffer, CELL, NULL))[2].height = 21;
    lum_input *input = lum_input_create(world);
    char record[1024];
    const void *bytes;
    size_t size;
    REQUIRE_OK(lum_input_post(input, PATCH, &(patch){ .cells[1][0].height = 4 }));
    REQUIRE_OK(lum_input_take(input, &bytes, &size));
    memcpy(record, bytes, size);
    lum_input_destroy(input);
    change_build();
    {
        typedef struct {
            cell cells[3][3];
        } patch;
        CELL =
            LUM_BUFFER_TYPE(world, cell, LUM_FIELD(cell, kind), LUM_FIELD(cell, height), LUM_MIGRATE(1, double_height));
        PATCH = LUM_EVENT_TYPE(world, patch, LUM_FIELD_STRUCT(patch, cells, CELL));
        REQUIRE_OK(carry_on());
        REQUIRE_EQUAL(((const cell *)lum_buffer_read(world, buffer, CELL, NULL))[2].height, 42);
        REQUIRE_OK(lum_input_apply(input = lum_input_create(world), record, size));
        REQUIRE_EQUAL(LUM_ITEMS(&world->store.storages[PATCH.id].values, patch)->cells[1][0].height, 8);
        lum_input_destroy(input);
    }
}

TEST_ACROSS_BUILDS(bool_with_a_stray_byte_is_true_to_the_hash_and_to_a_save)
{
    typedef struct {
        bool flags[4];
    } progress;
    lum_component PROGRESS = LUM_COMPONENT(world, progress, LUM_FIELD(progress, flags));
    saved = LUM_SPAWN(world, { PROGRESS, &(progress){ { true, false, true, true } } });
    const uint64_t clean = hash();
    memcpy(lum_entity_write(world, saved, PROGRESS), "\xff\0\2\1", 4);
    REQUIRE_EQUAL(hash(), clean);
    change_build();
    PROGRESS = LUM_COMPONENT(world, progress, LUM_FIELD(progress, flags));
    REQUIRE_OK(carry_on());
    REQUIRE(memcmp(GET(progress, saved, PROGRESS), "\1\0\1\1", 4) == 0);
}

/* The first format wrote such a byte as it was. */
TEST_ACROSS_BUILDS(stray_byte_in_a_saved_bool_loads_as_true)
{
    typedef struct {
        char before[4];
        bool flag;
    } progress;
    const lum_component PROGRESS =
        LUM_COMPONENT(world, progress, LUM_FIELD(progress, before), LUM_FIELD(progress, flag));
    saved = LUM_SPAWN(world, { PROGRESS, &(progress){ "HERE", false } });
    lum_snapshot *snapshot = lum_snapshot_create(world);
    ((char *)memmem(snapshot->bytes.bytes, snapshot->bytes.length, "HERE", 4))[4] = '\xff';
    REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    REQUIRE(memcmp(GET(progress, saved, PROGRESS), "HERE\1", 5) == 0);
    lum_snapshot_destroy(snapshot);
}

TEST_ACROSS_BUILDS(reserved_bytes_of_a_built_in_type_are_not_state_but_a_field_of_the_games_own_is)
{
    typedef struct {
        lum_transform home;
        uint64_t reserved;
    } anchor;
    const lum_component ANCHOR =
        LUM_COMPONENT(world, anchor, LUM_FIELD_STRUCT(anchor, home, LUM_TRANSFORM), LUM_FIELD(anchor, reserved));
    saved = LUM_SPAWN(world, { LUM_TRANSFORM, NULL }, { ANCHOR, NULL });
    const uint64_t clean = hash();
    ((lum_transform *)lum_entity_write(world, saved, LUM_TRANSFORM))->reserved[1] = 77;
    ((anchor *)lum_entity_write(world, saved, ANCHOR))->home.reserved[0] = 77;
    REQUIRE_EQUAL(hash(), clean);
    ((anchor *)lum_entity_write(world, saved, ANCHOR))->reserved = 77;
    REQUIRE(hash() != clean);
}
