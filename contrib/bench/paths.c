/* paths lumina|detour [OPTION...]: prints the milliseconds for 1,000 paths, for workloads/paths.cpp. It is a program of
 * its own because the shared library does not export the mesh, which both contestants are to search. */
#include "navigation/navigation_state.h"
#include "peers/detour.h"

#include <lumina.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    QUERIES = 1000,
    OBSTACLES = 300,
    WARM_UP = 2,
    ROUNDS = 10,
};

typedef struct question {
    lum_vec3 from, to;
    float length;
} question;

static const float half_width = 50;
static lum_component QUESTION;
static lum_entity askers[QUERIES];
static lum_vec3 ends[QUERIES][2];

static void require(bool condition, const char *complaint)
{
    if (condition)
        return;
    fprintf(stderr, "paths: %s\n", complaint ? complaint : lum_error_message());
    exit(1);
}

static lum_status answer(lum_batch *batch)
{
    question *questions = lum_batch_write(batch, QUESTION);
    for (question *asked = questions; asked < questions + batch->count; asked++) {
        lum_vec3 corners[64];
        lum_path path;
        if (lum_nav_find_path(batch->engine, LUM_PATH(.from = asked->from, .to = asked->to), corners,
                              LUM_COUNT_OF(corners), &path) != LUM_OK)
            return lum_error_status();
        asked->length = path.length;
    }
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    QUESTION =
        LUM_COMPONENT(world, question, LUM_FIELD(question, from), LUM_FIELD(question, to), LUM_FIELD(question, length));
    return lum_system_add(world, LUM_SYSTEM(.name = "answer", .run = answer, .batch_size = 16, .reads = { LUM_PHYSICS },
                                            .writes = { QUESTION }));
}

static lum_vec3 somewhere(lum_random *dice)
{
    const float x = lum_random_between(dice, -half_width, half_width);
    return lum_vec3_make(x, 0, lum_random_between(dice, -half_width, half_width));
}

static void add_box(lum_world *world, lum_vec3 position, float angle, lum_shape shape)
{
    lum_transform pose = lum_transform_at(position);
    pose.rotation = lum_quat_turn(pose.rotation, lum_vec3_make(0, 1, 0), angle);
    require(LUM_SPAWN(world, { LUM_TRANSFORM, &pose }, { LUM_COLLIDER, &(lum_collider){ .shape = shape } }).id, NULL);
}

/* Between two points of the mesh that a path joins. */
static question pose_question(lum_engine *engine, lum_random *dice)
{
    for (;;) {
        question asked = { 0 };
        lum_path path;
        if (lum_nav_find_nearest(engine, (lum_entity){ 0 }, somewhere(dice), 1, &asked.from) != LUM_OK ||
            lum_nav_find_nearest(engine, (lum_entity){ 0 }, somewhere(dice), 1, &asked.to) != LUM_OK) {
            require(lum_error_status() == LUM_ERROR_NOT_FOUND, NULL);
            continue;
        }
        require(lum_nav_find_path(engine, LUM_PATH(.from = asked.from, .to = asked.to), NULL, 0, &path) == LUM_OK,
                NULL);
        if (path.status == LUM_PATH_COMPLETE)
            return asked;
    }
}

/* A square of 100 m, strewn with walls. */
static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    lum_random dice = lum_world_random(world, 0);
    add_box(world, lum_vec3_make(0, -0.5f, 0), 0, lum_shape_box(2 * half_width, 1, 2 * half_width));
    for (int i = 0; i < OBSTACLES; i++)
        add_box(world, somewhere(&dice), (float)i, lum_shape_box(1 + (float)(i % 7), 6, 0.5f));
    require(LUM_SPAWN(world, { LUM_NAV_MESH, NULL }).id, NULL);
    for (int i = 0; i < QUERIES; i++) {
        const question asked = pose_question(engine, &dice);
        ends[i][0] = asked.from, ends[i][1] = asked.to;
        require((askers[i] = LUM_SPAWN(world, { QUESTION, &asked })).id, NULL);
    }
    return LUM_OK;
}

static double ask_detour(const lum_engine *engine)
{
    const lum_navigation *navigation = lum_subsystem_state(engine, &lum_navigation_subsystem);
    return detour_find_paths(navigation->meshes[0]->graph, (const lum_vec3(*)[2])ends, QUERIES);
}

/* Lumina's are a little shorter, since it straightens them. */
static void require_same_paths(lum_engine *engine)
{
    double sum = 0;
    require(lum_engine_step(engine, 1) == LUM_OK, NULL);
    for (int i = 0; i < QUERIES; i++)
        sum += ((const question *)lum_entity_read(lum_engine_world(engine), askers[i], QUESTION))->length;
    const double ratio = sum / ask_detour(engine);
    require(ratio > 0.95 && ratio < 1.001, "the contestants' paths differ");
}

int main(int argc, char **argv)
{
    require(argc > 1, "give lumina or detour, and then options of lumina-run");
    const bool is_bare = strcmp(argv[1], "detour") == 0;
    const lum_module module = { sizeof module, LUM_ABI_VERSION, "paths", declare, start, NULL };
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = argc - 1, .argv = argv + 1, .module = &module));
    require(engine && lum_engine_start(engine) == LUM_OK, NULL);
    lum_time began = 0;
    for (int round = 0; round < WARM_UP + ROUNDS; round++) {
        if (round == WARM_UP)
            began = lum_clock_now();
        require(is_bare ? ask_detour(engine) > 0 : lum_engine_step(engine, 1) == LUM_OK, "a round has failed");
    }
    const lum_time spent = lum_clock_now() - began;
    require_same_paths(engine);
    printf("%f\n", (double)spent / ROUNDS / 1e6);
    const int status = lum_engine_stop(engine);
    lum_engine_destroy(engine);
    return status;
}
