/* Writes small glTF files for tests, each accessor in a buffer of its own. */
#include "asset/gltf_builder.h"

#include <stdio.h>
#include <string.h>

static char accessors[8192], views[4096], buffers[16384];
static uint32_t accessor_count;

#define APPEND(list, ...) snprintf(strchr(list, '\0'), sizeof(list) - strlen(list), __VA_ARGS__)

static void append_base64(const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t bit = 0; bit < 8 * size; bit += 6) {
        const unsigned pair = (unsigned)bytes[bit / 8] << 8 | (bit / 8 + 1 < size ? bytes[bit / 8 + 1] : 0);
        APPEND(buffers, "%c", digits[pair >> (10 - bit % 8) & 63]);
    }
}

uint32_t gltf_accessor(const void *bytes, size_t size, int component_type, size_t count, const char *more)
{
    const char *comma = accessor_count ? "," : "";
    APPEND(accessors, "%s{'bufferView':%u,'componentType':%d,'count':%zu,%s}", comma, accessor_count, component_type,
           count, more);
    APPEND(views, "%s{'buffer':%u,'byteLength':%zu}", comma, accessor_count, size);
    APPEND(buffers, "%s{'byteLength':%zu,'uri':'data:application/octet-stream;base64,", comma, size);
    append_base64(bytes, size);
    APPEND(buffers, "'}");
    return accessor_count++;
}

const char *gltf_text(const char *members)
{
    static char text[65536];
    snprintf(text, sizeof text, "{'asset':{'version':'2.0'},'accessors':[%s],'bufferViews':[%s],'buffers':[%s],%s}",
             accessors, views, buffers, members);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

/* From draco_encoder. */
const char draco_rectangle[] =
    "'extensionsRequired':['KHR_draco_mesh_compression'],'nodes':[{'mesh':0}],"
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1,'NORMAL':0},'indices':2,'extensions':"
    "{'KHR_draco_mesh_compression':{'bufferView':0,'attributes':{'POSITION':0,'TEXCOORD_0':1,'NORMAL':2}}}}]}],"
    "'accessors':[{'componentType':5126,'count':4,'type':'VEC3'},{'componentType':5126,'count':4,'type':'VEC2'},"
    "{'componentType':5123,'count':6,'type':'SCALAR'}],'bufferViews':[{'buffer':0,'byteLength':181}],"
    "'buffers':[{'byteLength':181,'uri':'data:;base64,"
    "RFJBQ08CAgEBAAAABAICAgAAAR//ARH/ARH/ARED/wAAAAAAAQAAAQAJAwAAAgEDCQIAAQIBAQkDAAIDAQEBAAwDASABEB8BEAMAFJAIwP8BIAAA"
    "AAAA/wcAAAAAAAAAAAAAAAAAAAAAAEALBQEBAAsDASAfASADACCEDIDMALwMAgAAAIACgHAAAAAA/wMAAAAAAAAAAAAAAACAPwoGAwEBAQEBQAEA"
    "/wAAAH8AAAD/AkRACA=='}]";

/* From meshoptimizer's encoders: positions, normals toward -Z, the triangles, and a line from vertex 3 to vertex 1. */
const char meshopt_rectangle[] =
    "'extensionsRequired':['EXT_meshopt_compression','KHR_mesh_quantization'],'nodes':[{'mesh':0}],"
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':1},'indices':2},"
    "{'attributes':{'POSITION':0},'indices':3,'mode':1}]}],"
    "'accessors':[{'bufferView':0,'componentType':5126,'count':4,'type':'VEC3'},"
    "{'bufferView':1,'componentType':5120,'normalized':true,'count':4,'type':'VEC3'},"
    "{'bufferView':2,'componentType':5123,'count':6,'type':'SCALAR'},"
    "{'bufferView':3,'componentType':5125,'count':2,'type':'SCALAR'}],"
    "'bufferViews':[{'buffer':1,'byteLength':48,'extensions':{'EXT_meshopt_compression':"
    "{'buffer':0,'byteLength':72,'byteStride':12,'count':4,'mode':'ATTRIBUTES','filter':'EXPONENTIAL'}}},"
    "{'buffer':1,'byteOffset':48,'byteLength':16,'byteStride':4,'extensions':{'EXT_meshopt_compression':"
    "{'buffer':0,'byteOffset':72,'byteLength':37,'byteStride':4,'count':4,'mode':'ATTRIBUTES','filter':'OCTAHEDRAL'}}},"
    "{'buffer':1,'byteOffset':64,'byteLength':12,'extensions':{'EXT_meshopt_compression':"
    "{'buffer':0,'byteOffset':109,'byteLength':19,'byteStride':2,'count':6,'mode':'TRIANGLES'}}},"
    "{'buffer':1,'byteOffset':76,'byteLength':8,'extensions':{'EXT_meshopt_compression':"
    "{'buffer':0,'byteOffset':128,'byteLength':7,'byteStride':4,'count':2,'mode':'INDICES'}}}],"
    "'buffers':[{'byteLength':135,'uri':'data:;base64,"
    "oAABMwAAAAgHAAExAAAABAABDwAAAAQEAAExAAAABAAAAAExAAAABAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA9QAAAPUAAAD1oAAAAAAAAAAAAAAA"
    "AAAAAAAAAAAAAAAAAAAAAAAAAAAAf39/AOHwAAB2h1ZneKmGZYlomAFpAADRDAYAAAAA'},"
    "{'byteLength':84,'uri':'not shipped.bin','extensions':{'EXT_meshopt_compression':{'fallback':true}}}]";

const char webp_uri[] = "data:image/webp;base64,UklGRhwAAABXRUJQVlA4TA8AAAAvAQAAEAfQ/4gCBiKi/wEA";
