/* Gathers the JSON and the binary chunk of a GLB file. */
#include "glb.h"

#include <assert.h>
#include <lumina/math.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct chunk {
    char bytes[1 << 19];
    size_t size;
    int count; /* of the items, if it is a list */
} chunk;

static chunk lists[GLB_LIST_COUNT], json, binary;

static void put(chunk *to, const void *bytes, size_t size)
{
    if (size > sizeof to->bytes - to->size) {
        fputs("the model is too large\n", stderr);
        exit(1);
    }
    memcpy(to->bytes + to->size, bytes, size);
    to->size += size;
}

static void put_text(chunk *to, const char *text)
{
    for (; *text; text++)
        put(to, *text == '\'' ? "\"" : text, 1);
}

static void pad(chunk *to, char filler)
{
    while (to->size % 4)
        put(to, &filler, 1);
}

int glb_add(glb_list list, const char *format, ...)
{
    char item[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(item, sizeof item, format, arguments);
    va_end(arguments);
    put_text(&lists[list], lists[list].count ? "," : "");
    put_text(&lists[list], item);
    return lists[list].count++;
}

int glb_view(const void *bytes, size_t size)
{
    const size_t offset = binary.size;
    put(&binary, bytes, size);
    pad(&binary, 0);
    return glb_add(GLB_VIEWS, "{'buffer':0,'byteOffset':%zu,'byteLength':%zu}", offset, size);
}

/* glTF wants to be told the bounds of positions and of times. */
static void describe_bound(char text[128], float (*choose)(float, float), const float *values, size_t count,
                           size_t width)
{
    for (size_t axis = 0; axis < width; axis++) {
        float bound = values[axis];
        for (size_t i = 1; i < count; i++)
            bound = choose(bound, values[i * width + axis]);
        text += snprintf(text, 32, "%s%.9g", axis ? "," : "", (double)bound);
    }
}

int glb_accessor(const void *floats, size_t count, size_t width)
{
    static const char *const types[] = { "SCALAR", "VEC2", "VEC3", "VEC4" };
    assert(width >= 1 && width <= 4);
    char min[128] = "", max[128] = "";
    describe_bound(min, lum_min, floats, count, width);
    describe_bound(max, lum_max, floats, count, width);
    return glb_add(GLB_ACCESSORS,
                   "{'bufferView':%d,'componentType':5126,'count':%zu,'type':'%s','min':[%s],'max':[%s]}",
                   glb_view(floats, count * width * sizeof(float)), count, types[width - 1], min, max);
}

static void write_chunk(const chunk *from, const char type[4])
{
    fwrite(&(uint32_t){ (uint32_t)from->size }, 4, 1, stdout);
    fwrite(type, 4, 1, stdout);
    fwrite(from->bytes, 1, from->size, stdout);
}

int glb_write(int root)
{
    static const char *const names[] = { "nodes",  "meshes",     "materials", "textures",
                                         "images", "animations", "accessors", "bufferViews" };
    char text[256];
    snprintf(text, sizeof text,
             "{'asset':{'version':'2.0'},'scene':0,'scenes':[{'nodes':[%d]}],'buffers':[{'byteLength':%zu}]", root,
             binary.size);
    put_text(&json, text);
    for (size_t list = 0; list < GLB_LIST_COUNT; list++) {
        if (!lists[list].count)
            continue;
        snprintf(text, sizeof text, ",'%s':[", names[list]);
        put_text(&json, text);
        put(&json, lists[list].bytes, lists[list].size);
        put_text(&json, "]");
    }
    put_text(&json, "}");
    pad(&json, ' ');

    fputs("glTF", stdout);
    fwrite((uint32_t[]){ 2, (uint32_t)(28 + json.size + binary.size) }, 4, 2, stdout);
    write_chunk(&json, "JSON");
    write_chunk(&binary, "BIN");
    return fclose(stdout) != 0;
}
