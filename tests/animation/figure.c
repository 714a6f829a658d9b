#include "animation/figure.h"

#include "base/compiler.h"

#include <stdio.h>
#include <stdlib.h>

/* A glTF file as it is being written. Single quotes stand for double ones. */
typedef struct writer {
    FILE *json, *accessors, *buffer;
    char *text, *accessor_text;
    size_t text_size, accessor_size;
    int accessor_count;
    const char *name;
} writer;

static writer out;

#define SAY(...) fprintf(out.json, __VA_ARGS__)

static void begin(const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "root/%s.bin", name);
    write_file(path, "");
    out = (writer){ .buffer = fopen(path, "w"), .name = name };
    out.json = open_memstream(&out.text, &out.text_size);
    out.accessors = open_memstream(&out.accessor_text, &out.accessor_size);
    REQUIRE(out.buffer && out.json && out.accessors);
    SAY("{'asset':{'version':'2.0'},'scene':0,");
}

static int accessor(const void *data, size_t size, size_t count, int component, const char *type)
{
    fprintf(out.accessors, "%s{'bufferView':0,'byteOffset':%ld,'count':%zu,'componentType':%d,'type':'%s'}",
            out.accessor_count ? "," : "", ftell(out.buffer), count, component, type);
    REQUIRE(size % 4 == 0 && fwrite(data, size, 1, out.buffer) == 1);
    return out.accessor_count++;
}

#define FLOATS(array, type) accessor(array, sizeof(array), LUM_COUNT_OF(array), 5126, type)
#define SHORTS(array, type) accessor(array, sizeof(array), LUM_COUNT_OF(array), 5123, type)

static void end(void)
{
    char path[64];
    const long size = ftell(out.buffer);
    REQUIRE(fclose(out.accessors) == 0 && fclose(out.buffer) == 0);
    SAY(",'buffers':[{'uri':'%s.bin','byteLength':%ld}],'bufferViews':[{'buffer':0,'byteLength':%ld}],'accessors':[%s]"
        "}",
        out.name, size, size, out.accessor_text);
    REQUIRE(fclose(out.json) == 0);
    for (char *quote = out.text; (quote = strchr(quote, '\''));)
        *quote = '"';
    snprintf(path, sizeof path, "root/%s.gltf", out.name);
    write_file(path, out.text);
    free(out.text);
    free(out.accessor_text);
}

enum {
    ROOT,
    HIPS,
    CHEST,
    HEAD,
    ARM,
    FOREARM,
    HAND,
    THIGH,
    SHIN,
    FOOT,
    TAIL,
    BONE_COUNT
};

/* The boxes are relative to their bones. */
static const struct bone {
    const char *name, *children;
    int parent;
    lum_vec3 place;
    lum_bounds box;
} bones[BONE_COUNT] = {
    { "root", "1,10", ROOT, { 0, 0, 0 }, { { 0, 0, 0 }, { 0, 0, 0 } } },
    { "hips", "2,7", ROOT, { 0, 1, 0 }, { { -0.2f, -0.1f, -0.1f }, { 0.2f, 0.2f, 0.1f } } },
    { "chest", "3,4", HIPS, { 0, 1.2f, 0 }, { { -0.2f, 0, -0.1f }, { 0.2f, 0.4f, 0.1f } } },
    { "head", NULL, CHEST, { 0, 1.6f, 0 }, { { -0.12f, 0, -0.12f }, { 0.12f, 0.25f, 0.12f } } },
    { "arm", "5", CHEST, { 0.2f, 1.5f, 0 }, { { 0, -0.06f, -0.06f }, { 0.3f, 0.06f, 0.06f } } },
    { "forearm", "6", ARM, { 0.5f, 1.5f, 0 }, { { 0, -0.06f, -0.06f }, { 0.3f, 0.06f, 0.06f } } },
    { "hand", NULL, FOREARM, { 0.8f, 1.5f, 0 }, { { 0, -0.02f, -0.02f }, { 0.05f, 0.02f, 0.02f } } },
    { "thigh", "8", HIPS, { 0, 0.9f, 0 }, { { -0.08f, -0.4f, -0.08f }, { 0.08f, 0, 0.08f } } },
    { "shin", "9", THIGH, { 0, 0.5f, 0 }, { { -0.07f, -0.4f, -0.07f }, { 0.07f, 0, 0.07f } } },
    { "foot", NULL, SHIN, { 0, 0.1f, 0 }, { { -0.06f, -0.1f, -0.08f }, { 0.06f, 0, 0.2f } } },
    { "tail", NULL, ROOT, { 0, 1, -0.15f }, { { -0.08f, -0.08f, -0.3f }, { 0.08f, 0.08f, 0 } } },
};

static void write_skeleton(void)
{
    float unbind[BONE_COUNT][16];
    SAY("'scenes':[{'nodes':[11,0]}],'nodes':[");
    for (int i = 0; i < BONE_COUNT; i++) {
        const lum_vec3 place = bones[i].place, local = lum_vec3_subtract(place, bones[bones[i].parent].place);
        memcpy(unbind[i], (float[16]){ [0] = 1, [5] = 1, [10] = 1, [12] = -place.x, -place.y, -place.z, 1 },
               sizeof *unbind);
        SAY("{'name':'%s','translation':[%g,%g,%g]", bones[i].name, local.x, local.y, local.z);
        if (bones[i].children)
            SAY(",'children':[%s]", bones[i].children);
        SAY("},");
    }
    SAY("{'name':'head','mesh':0,'skin':0}],'skins':[{'joints':[0,1,2,3,4,5,6,7,8,9,10],'inverseBindMatrices':%d}],",
        FLOATS(unbind, "MAT4"));
}

/* Each box is only a triangle that spans it. */
static void write_boxes(void)
{
    lum_vec3 positions[3 * (BONE_COUNT - 1)];
    lum_vec4 weights[LUM_COUNT_OF(positions)];
    uint16_t joints[LUM_COUNT_OF(positions)][4] = { 0 };
    for (size_t i = 0; i < LUM_COUNT_OF(positions); i++) {
        const struct bone *bone = &bones[joints[i][0] = (uint16_t)(HIPS + i / 3)];
        const lum_vec3 corners[] = { bone->box.min,
                                     bone->box.max,
                                     { bone->box.min.x, bone->box.max.y, bone->box.min.z } };
        positions[i] = lum_vec3_add(bone->place, corners[i % 3]);
        weights[i] = (lum_vec4){ 1, 0, 0, 0 };
    }
    SAY("'meshes':[{'primitives':[{'attributes':{'POSITION':%d,", FLOATS(positions, "VEC3"));
    SAY("'WEIGHTS_0':%d,", FLOATS(weights, "VEC4"));
    SAY("'JOINTS_0':%d}}]}],", SHORTS(joints, "VEC4"));
}

/* It moves the root and turns one bone, both from rest. */
static void write_clip(const char *name, float duration, lum_vec3 way, int bone, lum_vec3 axis, float degrees)
{
    const float times[] = { 0, duration };
    const lum_vec3 places[] = { { 0, 0, 0 }, way };
    const lum_quat turns[] = { LUM_QUAT_IDENTITY, lum_quat_turn(LUM_QUAT_IDENTITY, axis, degrees * LUM_PI / 180) };
    const int input = FLOATS(times, "SCALAR"), moves = FLOATS(places, "VEC3");
    SAY("{'name':'%s','samplers':[{'input':%d,'output':%d},{'input':%d,'output':%d}],'channels':["
        "{'sampler':0,'target':{'node':0,'path':'translation'}},{'sampler':1,'target':{'node':%d,'path':'rotation'}}]}"
        ",",
        name, input, moves, input, FLOATS(turns, "VEC4"), bone);
}

static void write_clips(void)
{
    const lum_vec3 x = { 1, 0, 0 }, y = { 0, 1, 0 }, z = { 0, 0, 1 };
    const float times[] = { 0 };
    const lum_quat up[] = { lum_quat_turn(LUM_QUAT_IDENTITY, z, LUM_PI / 2) };
    const lum_quat back[] = { lum_quat_turn(LUM_QUAT_IDENTITY, x, LUM_PI / 2) };
    SAY("'animations':[");
    write_clip("walk", 1, z, ARM, z, 40);
    write_clip("run", 0.5f, lum_vec3_scale(z, 2), ARM, z, 80);
    write_clip("curve", 1, lum_vec3_make(1, 0.5f, 1), ROOT, y, 90);
    write_clip("kneel", 1, lum_vec3_make(0, 0, 0), SHIN, x, 360 / LUM_PI);
    const int input = FLOATS(times, "SCALAR"), arm = FLOATS(up, "VEC4");
    SAY("{'name':'wave','samplers':[{'input':%d,'output':%d},{'input':%d,'output':%d}],'channels':["
        "{'sampler':0,'target':{'node':%d,'path':'rotation'}},{'sampler':1,'target':{'node':%d,'path':'rotation'}}]}]",
        input, arm, input, FLOATS(back, "VEC4"), ARM, THIGH);
}

static void write_flag(void)
{
    const lum_vec3 square[] = { { -0.5f, -0.5f, 0 }, { 0.5f, -0.5f, 0 }, { 0.5f, 0.5f, 0 }, { -0.5f, 0.5f, 0 } };
    const lum_vec3 wide[4] = { [1].x = 2, [2].x = 2 }, tall[4] = { [2].y = 2, [3].y = 2 }, normals[4] = { [0].x = 1 };
    const float weights[4][4] = { { 1 }, { 1 }, { 1 }, { 1 } }, times[] = { 0, 1 }, growth[] = { 0, 0, 20, 0 };
    const uint16_t joints[4][4] = { 0 }, indices[] = { 0, 1, 2, 0, 2, 3 };
    SAY("'scenes':[{'nodes':[0,1,2]}],'nodes':[{'name':'pole','translation':[-4,0,0]},{'mesh':0,'skin':0},"
        "{'mesh':0,'skin':0,'weights':[0,1],'translation':[9,9,9]}],'skins':[{'joints':[0]}],"
        "'extensionsUsed':['KHR_materials_unlit'],'materials':[{'extensions':{'KHR_materials_unlit':{}}}],"
        "'meshes':[{'weights':[0.5,0],'extras':{'targetNames':['wide','tall']},'primitives':[{'material':0,");
    SAY("'indices':%d,", SHORTS(indices, "SCALAR"));
    SAY("'attributes':{'POSITION':%d,", FLOATS(square, "VEC3"));
    SAY("'NORMAL':%d,", FLOATS(((lum_vec3[]){ { 0, 0, 1 }, { 0, 0, 1 }, { 0, 0, 1 }, { 0, 0, 1 } }), "VEC3"));
    SAY("'WEIGHTS_0':%d,", FLOATS(weights, "VEC4"));
    SAY("'JOINTS_0':%d},", SHORTS(joints, "VEC4"));
    SAY("'targets':[{'POSITION':%d},", FLOATS(wide, "VEC3"));
    SAY("{'POSITION':%d,", FLOATS(tall, "VEC3"));
    SAY("'NORMAL':%d}]}]}],", FLOATS(normals, "VEC3"));
    SAY("'animations':[{'name':'grow','samplers':[{'input':%d,", FLOATS(times, "SCALAR"));
    SAY("'output':%d}],'channels':[{'sampler':0,'target':{'node':1,'path':'weights'}}]}]", FLOATS(growth, "SCALAR"));
}

void write_figures(void)
{
    needs_drivers("model");
    begin("figure");
    write_skeleton();
    write_boxes();
    write_clips();
    end();
    begin("flag");
    write_flag();
    end();
}

static lum_entity add_model(const char *path, lum_vec3 position)
{
    const lum_transform transform = lum_transform_at(position);
    return LUM_SPAWN(lum_engine_world(engine), { LUM_TRANSFORM, &transform },
                     { LUM_MODEL, &(lum_model){ .asset = loaded(path) } });
}

lum_entity add_figure(lum_vec3 position)
{
    return add_model("figure.gltf", position);
}

lum_entity add_flag(float x, float y)
{
    return add_model("flag.gltf", lum_vec3_make(x, y, 0));
}
