/* A libFuzzer target for the reader of Tiled's maps. An input is a map, and after each form feed comes a file that it
 * may refer to, by a name that begins with that file's number. What loads must be safe to spawn. */
#include "asset/map_codec.h"
#include "base/compiler.h"
#include "level/map_contents.h"

#include <lumina.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

static lum_bytes file_at(lum_bytes rest, int number)
{
    for (;; number--) {
        char *end = memchr(rest.data, '\f', rest.size);
        if (number <= 0 || !end)
            return (lum_bytes){ rest.data, end ? (size_t)(end - rest.data) : rest.size };
        rest = (lum_bytes){ end + 1, rest.size - (size_t)(end + 1 - rest.data) };
    }
}

static lum_status read_file(void *data, const char *referrer, const char *reference, char name[LUM_NAME_SIZE],
                            lum_bytes *bytes)
{
    (void)referrer;
    if (*reference < '0' || *reference > '9')
        return lum_fail(LUM_ERROR_NOT_FOUND, "there is no such file");
    const lum_bytes file = file_at(*(const lum_bytes *)data, *reference - '0');
    *bytes = (lum_bytes){ memcpy(malloc(file.size + 1), file.data, file.size), file.size };
    snprintf(name, LUM_NAME_SIZE, "%c", *reference);
    return LUM_OK;
}

static lum_status load_image(void *data, const char *referrer, const char *reference, lum_map_image *image)
{
    (void)data, (void)referrer;
    image->asset.id = 1;
    if (*reference != 'x')
        image->width = image->height = 32;
    return LUM_OK;
}

static void check_types(const lum_tile_type *types, uint32_t count)
{
    for (const lum_tile_type *type = types; type < types + count; type++) {
        LUM_ASSERT(type->first_frame + type->frame_count <= count && isfinite(type->duration) && type->cost >= 0);
        LUM_ASSERT(isfinite(type->size.x + type->size.y + type->offset.x + type->offset.y));
    }
}

static void check_grid(const lum_map_contents *map, const lum_map_grid *grid)
{
    check_types(grid->types ? grid->types : map->types, grid->type_count);
    for (size_t i = 0; i < LUM_MIN((size_t)grid->component.width * grid->component.height, 4096); i++)
        LUM_ASSERT((grid->tiles[i] & LUM_TILE_INDEX) < (grid->types ? grid->type_count : map->type_count));
}

static void check_property(const lum_property_data *property)
{
    LUM_ASSERT(property->name && property->text && isfinite(property->number));
    for (uint32_t i = 0; i < property->item_count; i++)
        check_property(&property->items[i]);
}

static void check_node(const lum_map_file *map, uint32_t index)
{
    const lum_node_data *node = &map->model.nodes[index];
    const lum_map_node *contents = &map->contents->nodes[index];
    LUM_ASSERT(node->name && contents->class_name && (node->parent == LUM_NO_INDEX || node->parent < index));
    LUM_ASSERT(isfinite(node->transform.position.x + node->transform.position.y + node->transform.rotation.z));
    LUM_ASSERT(!contents->sprite || isfinite(contents->sprite->pivot.x + contents->sprite->pivot.y));
    for (uint32_t i = 0; i < contents->property_count; i++)
        check_property(&contents->properties[i].value);
    for (uint32_t i = 0; contents->object && i < contents->object->point_count; i++)
        LUM_ASSERT(isfinite(contents->object->points[i].x + contents->object->points[i].y));
    if (contents->grid)
        check_grid(map->contents, contents->grid);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lum_bytes input = { (char *)data, size };
    lum_map_file *map =
        lum_map_decode(data, file_at(input, 0).size, &(lum_map_source){ "0", read_file, load_image, &input });
    if (!map)
        return 0;
    check_types(map->contents->types, map->contents->type_count);
    for (uint32_t i = 0; i < map->model.node_count; i++)
        check_node(map, i);
    lum_model_free(map);
    return 0;
}

/* Few changes of bytes leave text that parses, so most of these replace one number. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    static const char *const values[] = { "0",   "1",   "2",     "3",   "7",     "-1",        "-16",
                                          "0.5", "1e9", "1e-44", "300", "65536", "3221225474" };
    if (!size || seed % 3 == 0)
        return LLVMFuzzerMutate(data, size, room);
    size_t at = (size_t)rand_r(&seed) % size, end;
    while (at < size && (data[at] < '0' || data[at] > '9'))
        at++;
    for (end = at; end < size && data[end] >= '0' && data[end] <= '9';)
        end++;
    const char *value = values[(size_t)rand_r(&seed) % LUM_COUNT_OF(values)];
    const size_t length = strlen(value);
    if (at + length + size - end > room)
        return size;
    memmove(data + at + length, data + end, size - end);
    return (size_t)((uint8_t *)mempcpy(data + at, value, length) - data) + size - end;
}

#define TILE_SET                                                                                           \
    "\f<tileset tilewidth='8' tileheight='8' margin='1' spacing='1' objectalignment='top' "                \
    "fillmode='preserve-aspect-fit'><tileoffset x='1' y='2'/><image source='x' width='40' height='20' "    \
    "trans='ff00ff'/>"                                                                                     \
    "<tile id='1' type='a'><properties><property name='cost' value='2'/><property name='b'/></properties>" \
    "<objectgroup><object/></objectgroup><animation><frame tileid='2' duration='5'/></animation></tile></tileset>"
#define TEMPLATE                                                                                                \
    "\f<template><tileset firstgid='1' source='1'/><object gid='2' width='3' height='4'><properties><property " \
    "name='b' type='class'><properties><property name='c' type='list'><item type='int' value='1'/></property>"  \
    "</properties></property></properties></object></template>"

/* Decoding it loads the driver, which libFuzzer must see before it starts. */
static void leave_seed(const char *path, const char *text)
{
    FILE *seed = fopen(path, "w");
    for (const char *letter = text; *letter; letter++)
        fputc(*letter == '\'' ? '"' : *letter, seed);
    fclose(seed);
    LLVMFuzzerTestOneInput((const uint8_t *)text, strlen(text));
}

/* It leaves its seeds in the folder "corpus". */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    lum_log_set_levels("off");
    leave_seed("corpus/xml",
               "<map orientation='isometric' width='3' height='2' tilewidth='8' tileheight='4'>"
               "<tileset firstgid='1' source='1'/><group opacity='1' offsetx='1'><layer width='3' height='2'>"
               "<data encoding='base64' compression='zlib'>eJxjZIAAJiBmZmBoYAHSjAwMCQAFeADs</data></layer></group>"
               "<layer width='2' height='1'><data encoding='csv'>1,2</data></layer>"
               "<layer width='1' height='1'><data><tile gid='1'/></data></layer>"
               "<imagelayer repeatx='1' offsetx='2'><image source='a'/></imagelayer><objectgroup>"
               "<object id='1' template='2' x='1' rotation='3'/><object gid='1' width='2' height='3'/><object gid='3'/>"
               "<object><polygon points='0,0 1,2'/></object><object width='1' height='2'/>"
               "<object><text>a</text></object></objectgroup></map>" TILE_SET TEMPLATE);
    leave_seed("corpus/json",
               "{'orientation':'hexagonal','hexsidelength':2,'staggeraxis':'x','infinite':true,'tilewidth':8,"
               "'tileheight':8,'tilesets':[{'firstgid':1,'source':'1'},{'firstgid':9,'tilerendersize':'grid','tiles':["
               "{'id':1,'image':'a','x':1,'width':2}]}],'layers':[{'chunks':[{'x':-1,'y':0,'width':2,'height':1,"
               "'data':[1,10]},{'x':3,'y':2,'width':1,'height':1,'data':[2]}]},{'encoding':'base64',"
               "'compression':'zstd','chunks':[{'width':3,'height':2,"
               "'data':'KLUv/QRYwQAAAQAAAAAAAAACAAAAAwAAgAQAAAABAABgqiIoOA=='}]},{'type':'objectgroup',"
               "'draworder':'index','objects':[{'id':4,'template':'2','properties':[{'name':'b','type':'class',"
               "'value':{'c':[1,{'value':'d'}]}}]},{'polyline':[{'x':1,'y':2}]}]}]}" TILE_SET TEMPLATE);
    return 0;
}
