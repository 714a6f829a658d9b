/* A model that is past a limit is refused before the memory for it is taken. */
#include "asset/decoded.h"
#include "asset/gltf_builder.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* As "ulimit -v" does, at 48 MiB more than the process has once the driver is loaded. A sanitizer needs more. */
static void cap_memory(void)
{
    decoded(gltf_text("'nodes':[]"), NULL, NULL);
    const rlim_t size = strtoul(contents_of("/proc/self/statm"), NULL, 10) * (rlim_t)getpagesize() + (48 << 20);
    REQUIRE(LUM_ASAN || LUM_TSAN || setrlimit(RLIMIT_AS, &(struct rlimit){ size, size }) == 0);
}

/* The text lasts until the next call. */
static const char *repeated(const char *head, const char *item, size_t count, const char *tail)
{
    static char text[24 << 20];
    char *end = stpcpy(text, head);
    const size_t size = strlen(item);
    for (size_t i = 0; i < count; i++)
        end = mempcpy(end, item, size);
    memcpy(end, tail, strlen(tail) + 1);
    return text;
}

#define ZEROS(count) "'accessors':[{'componentType':5126,'type':'VEC3','count':" #count "}],"
#define PRIMITIVE "{'attributes':{'POSITION':0}}"

TEST(gltf_past_a_limit_is_refused_under_a_memory_cap)
{
    static const char *const files[][2] = {
        { ZEROS(5000000) "'nodes':[{'mesh':0}],'meshes':[{'primitives':[" PRIMITIVE "," PRIMITIVE "]}]",
          "10000000 vertices" },
        { ZEROS(9000000) "'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'mode':5,'indices':0}]}]",
          "8999998 triangles" },
        { ZEROS(8000000) "'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'attributes':{'POSITION':0},'targets':[{},{},{"
                         "},{},{}]}]}]",
          "40000000 vertices in its morph targets" },
        { ZEROS(5000000) "'animations':[{'samplers':[{'input':0}],'channels':[{'sampler':0},{'sampler':0}]}]",
          "10000000 animation keys" },
        { ZEROS(2000000) "'nodes':[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'SCALE':0}}}}]",
          "2000000 instances" },
    };
    cap_memory();
    for (size_t i = 0; i < LUM_COUNT_OF(files); i++)
        REQUIRE_REFUSED(gltf_text(files[i][0]), LUM_ERROR_LIMIT, files[i][1]);
    REQUIRE_REFUSED(repeated("{\"meshes\":[", "0,", 9000000, "0]}"), LUM_ERROR_LIMIT, "values in its JSON");
    REQUIRE_REFUSED(repeated("{\"meshes\":", "[", 1000000, ""), LUM_ERROR_LIMIT, "nests past the limit of 64");
    REQUIRE_REFUSED(repeated("{\"asset\":{\"version\":\"2.0\"},\"nodes\":[", "{},", 70000, "{}]}"), LUM_ERROR_LIMIT,
                    "70001 nodes");
}

TEST(gltf_view_that_would_unpack_past_the_limit_is_refused_under_a_memory_cap)
{
    needs_drivers("meshopt");
    decoded(gltf_text(meshopt_rectangle), NULL, NULL);
    cap_memory();
    REQUIRE_REFUSED(gltf_text("'nodes':[{'mesh':0}],'meshes':[{'primitives':[" PRIMITIVE "]}],'buffers':[{}],"
                              "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':3}],"
                              "'bufferViews':[{'extensions':{'EXT_meshopt_compression':"
                              "{'buffer':0,'mode':'ATTRIBUTES','byteStride':256,'count':5000000}}}]"),
                    LUM_ERROR_LIMIT, "1280000000 bytes to unpack");
}

TEST(obj_past_a_limit_is_refused_under_a_memory_cap)
{
    char face[8200];
    snprintf(face, sizeof face, "%s", repeated("f", " 1", 4096, "\n"));
    cap_memory();
    REQUIRE_REFUSED(repeated("v 0 0 0\n", face, 2100, ""), LUM_ERROR_LIMIT, "8597400 triangles");
    REQUIRE_REFUSED(repeated("v 0 0 0\nf", " 1", 5000, ""), LUM_ERROR_LIMIT, "5000 corners in a face");
    REQUIRE_REFUSED(repeated("v 0 0 0\nf 1 1 1\n", "g a\n", 70000, ""), LUM_ERROR_LIMIT, "70000 objects");
    REQUIRE_REFUSED(repeated("v 0 0 0\n", "mtllib a\n", 65, ""), LUM_ERROR_LIMIT, "65 material files");
}

/* A sanitizer cannot run under a memory cap. */
#if !LUM_ASAN && !LUM_TSAN
TEST(model_within_the_limits_fails_cleanly_without_the_memory)
{
    cap_memory();
    REQUIRE_REFUSED(gltf_text(ZEROS(8000000) "'nodes':[{'mesh':0}],'meshes':[{'primitives':[" PRIMITIVE "]}]"),
                    LUM_ERROR_NO_MEMORY, "memory");
    REQUIRE_REFUSED(repeated("{\"meshes\":[", "{},", 2000000, "{}]}"), LUM_ERROR_NO_MEMORY, "memory");
}
#endif
