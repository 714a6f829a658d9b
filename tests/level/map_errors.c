/* Maps that are damaged, or past a limit. */
#include "level/fixture.h"

#include <stdio.h>
#include <stdlib.h>

#define SIZED(size, body) "<map " size " tilewidth='8' tileheight='8'>\n" body "</map>"
#define MAP(body) SIZED("width='2' height='1'", body)
#define DATA(attributes, text) MAP("<layer width='2' height='1'>\n<data " attributes ">" text "</data></layer>")
#define OBJECT(rest) MAP("<objectgroup>\n<object " rest "</objectgroup>")
#define JSON(rest) "{'width':2,'height':1,'tilewidth':8,'tileheight':8,'class':'{\\'',\n" rest "}"
#define EIGHT(text) text text text text text text text text
#define CHUNK(place) "<chunk " place " width='1' height='1'>0</chunk>"

typedef struct mistake {
    const char *map;
    const char *other; /* the file "other", or NULL */
    lum_status status;
    const char *message;
} mistake;

#define INVALID LUM_ERROR_INVALID
#define LIMIT LUM_ERROR_LIMIT

static const mistake mistakes[] = {
    { "", NULL, INVALID, "the file is empty" },
    { "// a map\n{}", NULL, INVALID, "the file is neither XML nor JSON" },
    { "<map>\n<layer>", NULL, INVALID, "line 2: the XML is damaged: it ends too soon" },
    { "{\n'width':", NULL, INVALID, "line 2: the JSON is damaged" },
    { "<tileset tilewidth='8'/>", NULL, INVALID, "the file holds a \"tileset\", not a \"map\"" },
    { SIZED("width='2'", ""), NULL, INVALID, "line 1: \"height\" is missing" },
    { SIZED("orientation='oblique'", ""), NULL, INVALID, "\"orientation\" must be one of orthogonal|isometric" },
    { DATA("encoding='csv'", "\n1,\n2;3"), NULL, INVALID, "line 5: \"2;3\" is not a tile" },
    { DATA("encoding='csv'", "0,4294967296"), NULL, INVALID, "\"4294967296\" is not a tile" },
    { DATA("encoding='csv'", "0"), NULL, INVALID, "line 3: there are 1 tiles, and the width and height call for 2" },
    { DATA("encoding='csv'", "0,0,0"), NULL, INVALID, "there are more tiles than the 2" },
    { DATA("encoding='base64'", "AAAA*AAAAAA="), NULL, INVALID, "the tiles are not base64 from \"*AAAAAA=\" on" },
    { DATA("encoding='base64' compression='zlib'", "eJxjYIAAAAAI"), NULL, INVALID, "damaged: they end too soon" },
    { DATA("encoding='base64' compression='zstd'", "AAAAAAAAAAA="), NULL, INVALID, "compressed tiles are damaged" },
    { DATA("encoding='base64' compression='lzma'", "AAAA"), NULL, INVALID, "not \"lzma\"" },
    { DATA("encoding='base64' compression='zlib'", "eNrtwQEBAAAAgJD+r+4ICgAA" EIGHT("AAAAAAAAAA") "AGoADwAB"), NULL,
      INVALID, "there are more tiles than the 2" },
    { DATA("encoding='base64' compression='zstd'", "KLUv/QRYVAAAEAAAAQD7/znAAgIAEAACABAAAwAQACidvHw="), NULL, INVALID,
      "there are more tiles than the 2" },
    { DATA("encoding='csv'", CHUNK("x='2'")), NULL, INVALID, "these tiles lie outside their layer" },
    { OBJECT("x='1,5'/>"), NULL, INVALID, "line 3: \"x\" must be a number, not \"1,5\"" },
    { OBJECT("><polygon points='0,0 1'/></object>"), NULL, INVALID, "\"1\" is not a point" },
    { OBJECT("template='gone.tx'/>"), NULL, LUM_ERROR_NOT_FOUND,
      "line 3: it needs \"gone.tx\": there is no such file" },
    { OBJECT("template='../secret.tx'/>"), NULL, LUM_ERROR_DENIED, "it is outside the asset roots" },
    { OBJECT("template='other'/>"), "<template>\n<object template='other'/></template>", INVALID,
      "line 2 of \"other\": a template cannot be an instance of a template" },
    { MAP("<tileset firstgid='1' source='other'/>"), "<tileset source='other'/>", INVALID, "cannot refer to another" },
    { MAP("<tileset firstgid='1' source='other'/>"), "{'tiles':[{'id':0},\n{'id':'x'}]}", INVALID,
      "line 2 of \"other\": \"id\" must be a whole number" },
    { MAP("<tileset firstgid='1' tilewidth='8' tileheight='8'><image source='gone.png'/></tileset>"), NULL, INVALID,
      "the image \"gone.png\" is missing or broken, and its size is not given" },
    { MAP("<imagelayer><image format='png'><data>AAAA</data></image></imagelayer>"), NULL, INVALID, "embedded" },
    { JSON("'layers':[{'type':'group'},\n{'width':2,'height':1,'data':[0,0.5]}]"), NULL, INVALID,
      "line 3: tile 2 is not a whole number" },
    { JSON("'properties':{'a':1}"), NULL, INVALID, "as Tiled has written it since version 1.2" },
    { "<!DOCTYPE map [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]>" MAP("&b;"), NULL, INVALID, "such as of entities" },
    { "<!DOCTYPE map [<!ENTITY a SYSTEM 'other'>]>" MAP("&a;"), "", INVALID, "such as of entities" },
    { MAP(EIGHT(EIGHT("<group>"))), NULL, LIMIT, "line 2: the XML nests past the limit of 64" },
    { JSON("'layers':" EIGHT(EIGHT("["))), NULL, LIMIT, "its JSON nests past the limit of 64" },
    { MAP("<layer width='65536' height='65536'/>"), NULL, LIMIT, "4294967296 cells in its layers, past the limit" },
    { SIZED("infinite='1'", "<layer><data>" CHUNK("x='-70000'") CHUNK("") "</data></layer>"), NULL, LIMIT,
      "70001 cells along one side" },
    { MAP("<tileset firstgid='1'><tile id='2000000'/></tileset>"), NULL, LIMIT, "2000001 tiles and frames" },
};

static void load_each(void)
{
    write_file("secret.tx", "<template><object/></template>");
    for (size_t i = 0; i < LUM_COUNT_OF(mistakes); i++) {
        char name[32];
        snprintf(name, sizeof name, "%zu.tmx", i);
        write_asset(name, "%s", mistakes[i].map);
        write_asset("other", "%s", mistakes[i].other ? mistakes[i].other : "");
        require_refusal(name, 0, mistakes[i].status, mistakes[i].message);
    }
}

TEST(map_that_cannot_be_read_fails_with_the_file_the_line_and_the_cause)
{
    needs_drivers("tiled");
    prepare(1);
    PLAY(.story = load_each);
}

static void load_copies(void)
{
    require_refusal("map.tmx", 0, LUM_ERROR_LIMIT, "properties, points and frames in its layers and objects");
}

static char *repeated(const char *text, size_t count)
{
    char *all = calloc(count * strlen(text) + 1, 1);
    for (char *end = all; count--;)
        end = stpcpy(end, text);
    return all;
}

TEST(template_cannot_multiply_a_small_map_without_bound)
{
    needs_drivers("tiled");
    prepare(1);
    char *points = repeated("0,0 ", 4096), *instances = repeated("<object template='other'/>", 1025);
    write_asset("other", "<template><object><polygon points='%s'/></object></template>", points);
    write_asset("map.tmx", MAP("<objectgroup>%s</objectgroup>"), instances);
    free(points);
    free(instances);
    PLAY(.story = load_copies);
}
