/* Drawing single nodes of a model, and hiding them. */
#include "level/fixture.h"
#include "render/fixture.h"

static lum_entity shelves[3];

static bool has_slab_at(int x, int y)
{
    return pixel(WIDTH / 2 + 10 * x, HEIGHT / 2 - 10 * y - 5) == 0xffffff;
}

static void write_shelf(void)
{
    write_level("level.gltf", "0,2",
                "'nodes':[{'name':'left','mesh':0,'translation':[-6,0,0],'children':[1]},"
                "{'name':'middle','mesh':0,'translation':[3,0,0]},{'name':'right','mesh':0}]");
}

static void put_shelves(void)
{
    stage_flat_on();
    const lum_asset asset = lum_asset_load(engine, "level.gltf");
    for (int i = 0; i < 3; i++)
        shelves[i] = put(LUM_MODEL, &(lum_model){ .asset = asset }, 0, 2.0f * (float)i, 0, 1);
    REQUIRE_OK(lum_model_show_node(the_world(), shelves[0], "left", false));
    REQUIRE_OK(lum_model_show_node(the_world(), shelves[1], "right", false));
    REQUIRE_OK(lum_entity_set(the_world(), shelves[2], LUM_NODE_FILTER, &(lum_node_filter){ .shows_only = true }));
    REQUIRE_OK(lum_model_show_node(the_world(), shelves[2], "middle", true));
    put(LUM_MODEL, &(lum_model){ .asset = asset, .node = lum_node_named("left") }, 3, -3, 0, 1);
    put(LUM_MODEL, &(lum_model){ .asset = asset, .node = { 0xdeadbeef } }, 0, -5, 0, 1);
}

static void swap_hidden_node(lum_batch *batch)
{
    if (batch->tick != 4)
        return;
    REQUIRE_OK(lum_model_show_node(the_world(), shelves[1], "right", true));
    REQUIRE_OK(lum_model_show_node(the_world(), shelves[1], "middle", false));
}

TEST(each_instance_shows_its_own_choice_of_nodes)
{
    prepare(1);
    write_shelf();
    LOOK(.start = put_shelves, .tick = swap_hidden_node, .options = "--offscreen --fast --ticks 5");
    static const struct {
        int y;
        const char *slabs;
    } rows[] = { { 0, "..#." }, { 2, "#.#." }, { 4, ".#.." }, { -3, "...#" }, { -5, "###." } };
    for (size_t i = 0; i < LUM_COUNT_OF(rows); i++)
        for (int k = 0; k < 4; k++)
            REQUIRE_EQUAL(has_slab_at(3 * k - 6, rows[i].y), rows[i].slabs[k] == '#');
}

static void misspell_nodes(void)
{
    stage_flat_on();
    const lum_entity shelf = put(LUM_MODEL, &(lum_model){ .asset = loaded("level.gltf") }, 0, 0, 0, 1);
    for (int i = 0; i < LUM_MAX_FILTERED_NODES; i++)
        REQUIRE_OK(lum_model_show_node(the_world(), shelf, (char[]){ (char)('0' + i), '\0' }, false));
    REQUIRE_OK(lum_model_show_node(the_world(), shelf, "0", false));
    REQUIRE_FAILURE(lum_model_show_node(the_world(), shelf, "left", false), LUM_ERROR_LIMIT, "already hides 63 nodes");
}

TEST(node_that_the_model_lacks_is_told_of_with_those_that_it_has)
{
    prepare(1);
    write_shelf();
    look_at((script){ .start = misspell_nodes }, "matches nothing in \"level.gltf\", whose nodes with meshes are left");
    REQUIRE(has_slab_at(-6, 0));
}

static void spawn_on_stage(void)
{
    stage_flat_on();
    spawn_level();
    REQUIRE_OK(lum_model_show_node(the_world(), named("guard"), "shield", false));
}

TEST(spawned_nodes_draw_their_own_meshes_and_a_skeleton_among_them_is_posed)
{
    prepare(1);
    write_level("level.gltf", "0,1,2",
                "'nodes':[{'name':'wall','mesh':0,'translation':[-6,-3,0]},"
                "{'mesh':0,'translation':[-3,-3,0],'extras':{'model':false}},"
                "{'name':'guard','translation':[0,-3,0],'children':[3,4],"
                "'extras':{'animator.clip':{'name':'rise','playhead':{'time':1,'flags':'paused'}}}},"
                "{'name':'body','mesh':1,'skin':0},{'name':'hip','children':[5,6]},"
                "{'name':'sword','mesh':0,'translation':[3,0,0]},{'name':'shield','mesh':0,'translation':[6,0,0]}],"
                "'skins':[{'joints':[4]}],'animations':[" LIFT("rise", 4) "]");
    LOOK(.start = spawn_on_stage);
    for (int x = -6; x <= 6; x += 3) {
        REQUIRE_EQUAL(has_slab_at(x, -3), x == -6);
        REQUIRE_EQUAL(has_slab_at(x, 1), x == 0 || x == 3);
    }
}
