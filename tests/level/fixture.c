#include "level/fixture.h"

#include "asset/decode.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const struct slab {
    float corners[8][3], weights[8][4], times[2], places[2][3];
    uint16_t indices[36];
    uint8_t joints[8][4];
} slab = {
    { { -1, 0, -2 }, { 1, 0, -2 }, { 1, 0, 2 }, { -1, 0, 2 }, { -1, 1, -2 }, { 1, 1, -2 }, { 1, 1, 2 }, { -1, 1, 2 } },
    { { 1 }, { 1 }, { 1 }, { 1 }, { 1 }, { 1 }, { 1 }, { 1 } },
    { 0, 1 },
    { { 0, 0, 0 }, { 0, 4, 0 } },
    .indices = { 0, 1, 2, 0, 2, 3, 7, 6, 5, 7, 5, 4, 0, 4, 5, 0, 5, 1,
                 1, 5, 6, 1, 6, 2, 2, 6, 7, 2, 7, 3, 3, 7, 4, 3, 4, 0 },
};

#define OUTLINE                                                                                                 \
    "{'asset':{'version':'2.0'},'scenes':[{'nodes':[%s]}],%s,"                                                  \
    "'extensionsUsed':['KHR_materials_unlit','KHR_lights_punctual','EXT_mesh_gpu_instancing'],"                 \
    "'materials':[{'extensions':{'KHR_materials_unlit':{}}}],'meshes':["                                        \
    "{'name':'Slab','primitives':[{'attributes':{'POSITION':0},'indices':1,'material':0}]},"                    \
    "{'name':'Skin','primitives':[{'attributes':{'POSITION':0,'WEIGHTS_0':2,'JOINTS_0':3},'indices':1,"         \
    "'material':0}]}],'buffers':[{'uri':'%s','byteLength':%zu}],'bufferViews':[{'buffer':0,'byteLength':%zu}]," \
    "'accessors':[{'bufferView':0,'count':8,'componentType':5126,'type':'VEC3'},"                               \
    "{'bufferView':0,'byteOffset':%zu,'count':36,'componentType':5123,'type':'SCALAR'},"                        \
    "{'bufferView':0,'byteOffset':%zu,'count':8,'componentType':5126,'type':'VEC4'},"                           \
    "{'bufferView':0,'byteOffset':%zu,'count':8,'componentType':5121,'type':'VEC4'},"                           \
    "{'bufferView':0,'byteOffset':%zu,'count':2,'componentType':5126,'type':'SCALAR'},"                         \
    "{'bufferView':0,'byteOffset':%zu,'count':2,'componentType':5126,'type':'VEC3'}]}"

static void put_in_place(const char *path, const void *bytes, size_t size)
{
    char target[256], temporary[sizeof target + sizeof ".tmp"];
    snprintf(target, sizeof target, "root/%s", path);
    snprintf(temporary, sizeof temporary, "%s.tmp", target);
    write_file(temporary, "");
    FILE *file = fopen(temporary, "w");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0 && rename(temporary, target) == 0);
}

void write_asset(const char *path, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    REQUIRE(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    put_in_place(path, text, strlen(text));
    free(text);
}

void write_image(const char *path, uint32_t width, uint32_t height)
{
    needs_drivers("png");
    uint8_t *pixels = memset(malloc((size_t)4 * width * height), 255, (size_t)4 * width * height);
    pixels[1] = 0;
    lum_bytes file;
    REQUIRE_OK(lum_image_encode(LUM_IMAGE_DATA(width, height, pixels), &file));
    put_in_place(path, file.data, file.size);
    lum_bytes_free(&file);
    free(pixels);
}

void write_level(const char *path, const char *roots, const char *json)
{
    needs_drivers("model");
    FILE *file = fopen("root/slab.bin", "wx");
    REQUIRE(!file || (fwrite(&slab, sizeof slab, 1, file) == 1 && fclose(file) == 0));
    write_asset(path, OUTLINE, roots, json, strchr(path, '/') ? "../slab.bin" : "slab.bin", sizeof slab, sizeof slab,
                offsetof(struct slab, indices), offsetof(struct slab, weights), offsetof(struct slab, joints),
                offsetof(struct slab, times), offsetof(struct slab, places));
}

lum_entity spawn_level(void)
{
    const lum_entity root = lum_scene_spawn(engine, loaded("level.gltf"), NULL);
    REQUIRE_OK(STATUS_OF(root.id));
    return root;
}

lum_entity named(const char *name)
{
    const lum_entity entity = lum_entity_find(lum_engine_world(engine), name);
    if (!entity.id)
        ck_abort_msg("no entity is named \"%s\"", name);
    return entity;
}

const void *component_of(lum_entity entity, lum_component component)
{
    const void *value = lum_entity_read(lum_engine_world(engine), entity, component);
    if (!value)
        ck_abort_msg("an entity lacks component %d; the log has: %.1000s", (int)component.id, captured());
    return value;
}

bool has(const char *name, lum_component component)
{
    return lum_entity_has(lum_engine_world(engine), named(name), component);
}

lum_entity parent_of(lum_entity entity)
{
    const lum_family *family = lum_entity_read(lum_engine_world(engine), entity, LUM_FAMILY);
    return family ? family->parent : (lum_entity){ 0 };
}
