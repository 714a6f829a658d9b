/* A libFuzzer target for the readers of glTF and OBJ. An input is a model, and is also each file that it refers to.
 * What loads must keep the promises of lumina/media.h. */
#include "asset/decode.h"
#include "asset/gltf_builder.h"
#include "base/compiler.h"

#include <lumina.h>

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

static void check_floats(const void *floats, size_t size)
{
    for (size_t i = 0; floats && i < size / sizeof(float); i++)
        LUM_ASSERT(isfinite(((const float *)floats)[i]));
}

#define CHECK_ARRAY(array, count) check_floats(array, (count) * sizeof *(array))

static void check_mesh(const lum_model_data *model, const lum_mesh_data *mesh)
{
    const size_t count = mesh->vertex_count;
    LUM_ASSERT(mesh->name && mesh->positions && mesh->normals && mesh->material < model->material_count);
    for (size_t i = 0; i < 3 * mesh->triangle_count + 2 * mesh->line_count + mesh->point_count; i++)
        LUM_ASSERT(mesh->indices[i] < count);
    CHECK_ARRAY(mesh->positions, count);
    CHECK_ARRAY(mesh->normals, count);
    CHECK_ARRAY(mesh->uvs, count);
    CHECK_ARRAY(mesh->second_uvs, count);
    CHECK_ARRAY(mesh->tangents, count);
    CHECK_ARRAY(mesh->colors, count);
    for (uint32_t i = 0; i < mesh->target_count; i++) {
        LUM_ASSERT(mesh->targets[i].name && mesh->targets[i].positions);
        CHECK_ARRAY(mesh->targets[i].positions, count);
        CHECK_ARRAY(mesh->targets[i].normals, count);
    }
}

static void check_node(const lum_model_data *model, uint32_t index)
{
    const lum_node_data *node = &model->nodes[index];
    LUM_ASSERT(node->name && (node->parent == LUM_NO_INDEX || node->parent < index));
    LUM_ASSERT(node->first_mesh + node->mesh_count <= model->mesh_count);
    LUM_ASSERT(node->first_weight + node->weight_count <= model->weight_count);
    CHECK_ARRAY(&node->transform, 1);
    for (uint32_t i = 0; i < node->mesh_count; i++) {
        const lum_mesh_data *mesh = &model->meshes[node->first_mesh + i];
        LUM_ASSERT(mesh->target_count == node->weight_count);
        for (size_t k = 0; node->skin != LUM_NO_INDEX && k < (size_t)4 * mesh->vertex_count; k++) {
            const lum_skin_data *skin = &model->skins[node->skin];
            const uint16_t joint = mesh->influences[k / 4].joints[k % 4];
            LUM_ASSERT(joint < skin->joint_count && skin->joints[joint].node < model->node_count);
        }
    }
}

static void check_times(const float *times, uint32_t count, float duration)
{
    LUM_ASSERT(count && times[0] >= 0 && times[count - 1] <= duration);
    for (uint32_t i = 1; i < count; i++)
        LUM_ASSERT(times[i] > times[i - 1]);
}

static void check_animation(const lum_model_data *model, const lum_animation_data *clip)
{
    for (const lum_track_data *track = clip->tracks; track < clip->tracks + clip->track_count; track++) {
        LUM_ASSERT(track->node < model->node_count);
        check_times(track->times, track->key_count, clip->duration);
        CHECK_ARRAY(track->values, track->key_count);
        CHECK_ARRAY(track->tangents, (size_t)2 * track->key_count);
    }
    for (uint32_t i = 0; i < clip->weight_track_count; i++) {
        const lum_weight_track_data *track = &clip->weight_tracks[i];
        const size_t count = (size_t)track->key_count * model->nodes[track->node].weight_count;
        check_times(track->times, track->key_count, clip->duration);
        CHECK_ARRAY(track->values, count);
        CHECK_ARRAY(track->tangents, 2 * count);
    }
}

static lum_status read_again(void *data, const char *reference, lum_bytes *bytes)
{
    const lum_bytes *input = data;
    if (*reference == 'x')
        return lum_fail(LUM_ERROR_NOT_FOUND, "there is no such file");
    *bytes = (lum_bytes){ memcpy(malloc(input->size), input->data, input->size), input->size };
    return LUM_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lum_bytes input = { (char *)data, size };
    lum_model_data *model = lum_model_decode(data, size, &(lum_model_source){ "fuzz", read_again, &input });
    if (!model)
        return 0;
    CHECK_ARRAY(&model->bounds, 1);
    for (uint32_t i = 0; i < model->mesh_count; i++)
        check_mesh(model, &model->meshes[i]);
    for (uint32_t i = 0; i < model->node_count; i++)
        check_node(model, i);
    for (uint32_t i = 0; i < model->animation_count; i++)
        check_animation(model, &model->animations[i]);
    lum_model_free(model);
    return 0;
}

/* Few changes of bytes leave JSON that parses, so most of these replace one number, or one letter of base64. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    static const char *const values[] = { "0",    "1",    "2",    "3",    "4",     "5",    "6",          "12",
                                          "-1",   "0.5",  "3e38", "5120", "5121",  "5122", "5123",       "5125",
                                          "5126", "null", "[]",   "{}",   "70000", "256",  "4294967295", "1e-44" };
    if (!size || *data != '{' || seed % 4 == 0)
        return LLVMFuzzerMutate(data, size, room);
    size_t at = (size_t)rand_r(&seed) % size, end;
    if (rand_r(&seed) % 3 == 0 && isalnum(data[at])) {
        data[at] = (uint8_t) "ABCDEQgw/+09"[rand_r(&seed) % 12];
        return size;
    }
    while (at < size && !(isdigit(data[at]) && strchr(":[,", data[at - 1])))
        at++;
    for (end = at; end < size && !strchr(",]}", data[end]);)
        end++;
    const char *value = values[(size_t)rand_r(&seed) % LUM_COUNT_OF(values)];
    const size_t length = strlen(value);
    if (at + length + size - end > room)
        return size;
    memmove(data + at + length, data + end, size - end);
    return (size_t)((uint8_t *)mempcpy(data + at, value, length) - data) + size - end;
}

static const char *make_rig(void)
{
    GLTF_VEC3S(0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 1);
    GLTF_NUMBERS(uint8_t, 5121, 4,
                 "'type':'VEC4','sparse':{'count':1,'values':{'bufferView':0},"
                 "'indices':{'bufferView':2,'componentType':5121}}",
                 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 0, 9, 1, 0, 0);
    GLTF_INDICES(0, 1, 2, 3, 1, 0, 1, 2, 3);
    GLTF_SCALARS(0.5f);
    return gltf_text(
        "'scenes':[{'nodes':[0,3]}],'nodes':[{'mesh':0,'skin':0,'children':[1],'extras':{'a':[1,'b']}},"
        "{'camera':0,'matrix':[1,0,0,0,0,2,0,0,0,0,3,0,4,5,6,1]},{'rotation':[0,1,0,0]},{'mesh':0,'weights':[1],"
        "'extensions':{'KHR_lights_punctual':{'light':0},'EXT_mesh_gpu_instancing':{'attributes':{'SCALE':0}}}}],"
        "'skins':[{'joints':[1,2]}],'cameras':[{'perspective':{'yfov':1}}],'meshes':[{'primitives':[{'mode':5,"
        "'attributes':{'POSITION':0,'TEXCOORD_0':0,'JOINTS_0':1,'WEIGHTS_0':1},'material':0,'targets':[{'POSITION':0}]}"
        ","
        "{'mode':2,'indices':2,'attributes':{'POSITION':0,'NORMAL':0,'TEXCOORD_2':1,'TANGENT':1,'COLOR_0':1},"
        "'material':0}]}],'materials':[{'normalTexture':{'index':0,'texCoord':2}}],'textures':[{'source':0}],"
        "'images':[{'bufferView':1}],'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot'}]}},"
        "'animations':[{'samplers':[{'input':3,'output':1,'interpolation':'CUBICSPLINE'},{'input':2,'output':2}],"
        "'channels':[{'sampler':0,'target':{'node':1,'path':'rotation'}},"
        "{'sampler':1,'target':{'node':0,'path':'weights'}}]}]");
}

/* Decoding it loads the drivers, which libFuzzer must see before it starts. */
static void leave_seed(const char *path, const char *text, bool is_glb)
{
    FILE *seed = fopen(path, "w");
    const uint32_t size = (uint32_t)strlen(text);
    if (is_glb)
        fwrite((uint32_t[]){ 0x46546c67, 2, 28 + size, size, 0x4e4f534a }, 4, 5, seed);
    fputs(text, seed);
    if (is_glb)
        fwrite((uint32_t[]){ 0, 0x4e4942 }, 4, 2, seed);
    fclose(seed);
    LLVMFuzzerTestOneInput((const uint8_t *)text, size);
}

/* It leaves its seeds in the folder "corpus". */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    lum_log_set_levels("off");
    leave_seed("corpus/draco", gltf_text(draco_rectangle), false);
    leave_seed("corpus/meshopt", gltf_text(meshopt_rectangle), false);
    leave_seed("corpus/gltf", make_rig(), false);
    leave_seed("corpus/glb", gltf_text("'nodes':[{}]"), true);
    leave_seed("corpus/obj",
               "mtllib a.mtl x.mtl\no a\nv 0 0 0\nv 2 1e0 0 1\nv 4 0 0 1 0 0\nv 2,5 4 0\nv 0 3 -.5\nvt 0 1\nvn 0 0 1\n"
               "usemtl M # c\nf 1/1/1 2//1 \\\n -1/1\ng b\nf 1 2 3 4 5\nusemtl n\nf 1 2 3 4\nl 1 2\n"
               "newmtl m\nKd 1 0 0\nd 0.5\nNs 9\nmap_Kd -s 1 2 -clamp on a.png\nnorm \"b.png\"\n",
               false);
    return 0;
}
