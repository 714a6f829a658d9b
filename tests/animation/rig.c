#include "animation/rig.h"

#include <stdio.h>

#define HALF 0.70710678f

static const struct {
    float bar[4][3], square[4][3], weights[4][4], unbind[2][16];
    float two_times[2], turns[2][4], three_times[3], places[3][3], scales[3][3];
    uint16_t joints[4][4], indices[6];
} data = {
    { { 0, -0.5f, 0 }, { 4, -0.5f, 0 }, { 4, 0.5f, 0 }, { 0, 0.5f, 0 } },
    { { -0.5f, -0.5f, 0 }, { 0.5f, -0.5f, 0 }, { 0.5f, 0.5f, 0 }, { -0.5f, 0.5f, 0 } },
    { { 1 }, { 0.25f, 0.75f }, { 0.25f, 0.75f }, { 1 } },
    { { [0] = 1, [5] = 1, [10] = 1, [15] = 1 }, { [0] = 1, [5] = 1, [10] = 1, [12] = -2, [15] = 1 } },
    { 0, 1 },
    { { 0, 0, 0, 1 }, { 0, 0, HALF, HALF } },
    { 0, 0.5f, 1 },
    { { -4, 0, 0 }, { -4, 4, 0 }, { -24, 4, 0 } },
    { { 1, 1, 1 }, { 2, 2, 2 }, { 2, 2, 2 } },
    { { 0 }, { 0, 1 }, { 0, 1 }, { 0 } },
    { 0, 1, 2, 0, 2, 3 },
};

static const char outline[] =
    "'asset':{'version':'2.0'},'scene':0,'scenes':[{'nodes':[0,2,3]}],'extensionsUsed':['KHR_materials_unlit'],"
    "'nodes':[{'name':'arm','children':[1]},{'name':'hand','translation':[2,0,0]},{'name':'bar','mesh':0,'skin':0},"
    "{'name':'lamp','mesh':1,'translation':[-4,0,0]}],'skins':[{'joints':[0,1],'inverseBindMatrices':3}],"
    "'materials':[{'extensions':{'KHR_materials_unlit':{}}}],"
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'WEIGHTS_0':2,'JOINTS_0':9},'indices':10,'material':0}]},"
    "{'primitives':[{'attributes':{'POSITION':1},'indices':10,'material':0}]}],'animations':["
    "{'name':'raise','samplers':[{'input':4,'output':5}],"
    "'channels':[{'sampler':0,'target':{'node':0,'path':'rotation'}}]},"
    "{'name':'slide','samplers':[{'input':6,'output':7}],"
    "'channels':[{'sampler':0,'target':{'node':3,'path':'translation'}}]},"
    "{'name':'blink','samplers':[{'input':6,'output':8,'interpolation':'STEP'}],"
    "'channels':[{'sampler':0,'target':{'node':3,'path':'scale'}}]}]";

#define ACCESSOR(member, type, kind)                                                               \
    {                                                                                              \
        offsetof(__typeof__(data), member), sizeof data.member / sizeof data.member[0], type, kind \
    }

void write_rig(void)
{
    needs_drivers("model");
    const struct {
        size_t offset, count;
        int component;
        const char *type;
    } accessors[] = {
        ACCESSOR(bar, 5126, "VEC3"),           ACCESSOR(square, 5126, "VEC3"),      ACCESSOR(weights, 5126, "VEC4"),
        ACCESSOR(unbind, 5126, "MAT4"),        ACCESSOR(two_times, 5126, "SCALAR"), ACCESSOR(turns, 5126, "VEC4"),
        ACCESSOR(three_times, 5126, "SCALAR"), ACCESSOR(places, 5126, "VEC3"),      ACCESSOR(scales, 5126, "VEC3"),
        ACCESSOR(joints, 5123, "VEC4"),        ACCESSOR(indices, 5123, "SCALAR"),
    };
    char text[4096], *end = text;
    end += sprintf(end,
                   "{%s,'buffers':[{'uri':'rig.bin','byteLength':%zu}],'bufferViews':[{'buffer':0,'byteLength':%zu}],'"
                   "accessors':[",
                   outline, sizeof data, sizeof data);
    for (size_t i = 0; i < sizeof accessors / sizeof *accessors; i++)
        end +=
            sprintf(end, "%s{'bufferView':0,'byteOffset':%zu,'count':%zu,'componentType':%d,'type':'%s'}", i ? "," : "",
                    accessors[i].offset, accessors[i].count, accessors[i].component, accessors[i].type);
    sprintf(end, "]}");
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    write_file("root/rig.gltf", text);
    FILE *file = fopen("root/rig.bin", "w");
    REQUIRE(file && fwrite(&data, sizeof data, 1, file) == 1 && fclose(file) == 0);
}

lum_entity add_rig(float x, float y)
{
    const lum_transform transform = { { x, y, 0 }, LUM_QUAT_IDENTITY, .scale = { 1, 1, 1 } };
    return LUM_SPAWN(lum_engine_world(engine), { LUM_TRANSFORM, &transform },
                     { LUM_MODEL, &(lum_model){ .asset = loaded("rig.gltf") } });
}
