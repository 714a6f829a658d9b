/* Converts meshes: their triangles, the attributes of their vertices, and the normals and tangents that a file leaves
 * out. */
#include "drivers/assimp/decode_context.h"

typedef struct shaping {
    lum_model_decoder *decoder;
    const struct aiMesh *source;
    lum_mesh_data *mesh;
    const uint32_t *origins; /* for each vertex, the source's; NULL if they are the same */
} shaping;

static uint32_t origin_of(const shaping *shape, uint32_t vertex)
{
    return shape->origins ? shape->origins[vertex] : vertex;
}

static void *keep_each(const shaping *shape, size_t size)
{
    return lum_decoder_keep(shape->decoder, shape->mesh->vertex_count, size);
}

static lum_vec3 unit_or(lum_vec3 v, lum_vec3 otherwise)
{
    const float length = lum_vec3_length(v);
    return isnormal(length) ? lum_vec3_scale(v, 1 / length) : otherwise;
}

static bool is_triangle(const struct aiMesh *source, const struct aiFace *face)
{
    return face->mNumIndices == 3 && face->mIndices[0] < source->mNumVertices &&
           face->mIndices[1] < source->mNumVertices && face->mIndices[2] < source->mNumVertices;
}

static uint32_t count_triangles(const struct aiMesh *source)
{
    uint32_t count = 0;
    for (uint32_t i = 0; source->mVertices && i < source->mNumFaces; i++)
        count += is_triangle(source, &source->mFaces[i]);
    return count;
}

/* A mesh with no normals is flat, so each of its triangles gets vertices of its own. */
static bool take_indices(shaping *shape, uint32_t *origins)
{
    const struct aiMesh *source = shape->source;
    uint32_t *indices = lum_decoder_keep(shape->decoder, shape->mesh->triangle_count, 3 * sizeof *indices), count = 0;
    for (uint32_t i = 0; indices && i < source->mNumFaces; i++) {
        for (int k = 0; k < 3 && is_triangle(source, &source->mFaces[i]); k++, count++) {
            indices[count] = count;
            (origins ? origins : indices)[count] = source->mFaces[i].mIndices[k];
        }
    }
    shape->origins = origins;
    shape->mesh->vertex_count = origins ? count : source->mNumVertices;
    return (shape->mesh->indices = indices);
}

static bool take_surface(const shaping *shape)
{
    lum_mesh_data *mesh = shape->mesh;
    lum_vec3 *positions = keep_each(shape, sizeof *positions), *normals = keep_each(shape, sizeof *normals);
    if (!positions || !normals)
        return false;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        positions[i] = lum_vec3_from(shape->source->mVertices[origin_of(shape, i)]);
        lum_bounds_add(&mesh->bounds, positions[i], i == 0);
    }
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const lum_vec3 *corners = &positions[i - i % 3];
        const lum_vec3 normal = shape->origins ? lum_vec3_cross(lum_vec3_subtract(corners[1], corners[0]),
                                                                lum_vec3_subtract(corners[2], corners[0]))
                                               : lum_vec3_from(shape->source->mNormals[i]);
        normals[i] = unit_or(normal, (lum_vec3){ 0, 1, 0 });
    }
    mesh->positions = positions;
    mesh->normals = normals;
    return true;
}

/* assimp's v runs upwards, whatever the format. */
static bool take_uvs(const shaping *shape)
{
    lum_vec2 *uvs = keep_each(shape, sizeof *uvs);
    for (uint32_t i = 0; uvs && i < shape->mesh->vertex_count; i++) {
        const lum_vec3 uv = lum_vec3_from(shape->source->mTextureCoords[0][origin_of(shape, i)]);
        uvs[i] = (lum_vec2){ uv.x, 1 - uv.y };
    }
    return (shape->mesh->uvs = uvs);
}

/* assimp gives an alpha of 0 to a glTF's colours of three numbers. */
static bool has_alpha(const struct aiMesh *source)
{
    for (uint32_t i = 0; i < source->mNumVertices; i++)
        if (source->mColors[0][i].a != 0)
            return true;
    return false;
}

static bool take_colors(const shaping *shape)
{
    const bool is_opaque = !has_alpha(shape->source);
    lum_vec4 *colors = keep_each(shape, sizeof *colors);
    for (uint32_t i = 0; colors && i < shape->mesh->vertex_count; i++) {
        const struct aiColor4D c = shape->source->mColors[0][origin_of(shape, i)];
        colors[i] = (lum_vec4){ lum_finite(c.r, 1), lum_finite(c.g, 1), lum_finite(c.b, 1),
                                is_opaque ? 1 : lum_finite(c.a, 1) };
    }
    return (shape->mesh->colors = colors);
}

/* For each vertex, the directions in which the image's right and top lie. */
static void sum_axes(const lum_mesh_data *mesh, lum_vec3 (*axes)[2])
{
    for (const uint32_t *v = mesh->indices; v < mesh->indices + (size_t)3 * mesh->triangle_count; v += 3) {
        const lum_vec3 a = lum_vec3_subtract(mesh->positions[v[1]], mesh->positions[v[0]]);
        const lum_vec3 b = lum_vec3_subtract(mesh->positions[v[2]], mesh->positions[v[0]]);
        const float au = mesh->uvs[v[1]].x - mesh->uvs[v[0]].x, av = mesh->uvs[v[0]].y - mesh->uvs[v[1]].y;
        const float bu = mesh->uvs[v[2]].x - mesh->uvs[v[0]].x, bv = mesh->uvs[v[0]].y - mesh->uvs[v[2]].y;
        const float sign = au * bv < bu * av ? -1 : 1;
        const lum_vec3 right = lum_vec3_subtract(lum_vec3_scale(a, bv * sign), lum_vec3_scale(b, av * sign));
        const lum_vec3 top = lum_vec3_subtract(lum_vec3_scale(b, au * sign), lum_vec3_scale(a, bu * sign));
        for (int k = 0; k < 3; k++) {
            axes[v[k]][0] = lum_vec3_add(axes[v[k]][0], right);
            axes[v[k]][1] = lum_vec3_add(axes[v[k]][1], top);
        }
    }
}

static bool take_tangents(const shaping *shape)
{
    const struct aiMesh *source = shape->source;
    const bool given = source->mTangents && source->mBitangents && !shape->origins;
    lum_vec4 *tangents = keep_each(shape, sizeof *tangents);
    lum_vec3(*axes)[2] =
        tangents ? lum_decoder_allocate(shape->decoder, shape->mesh->vertex_count, sizeof *axes) : NULL;
    if (!axes)
        return false;
    if (!given)
        sum_axes(shape->mesh, axes);
    for (uint32_t i = 0; i < shape->mesh->vertex_count; i++) {
        const lum_vec3 normal = shape->mesh->normals[i];
        const lum_vec3 right = given ? lum_vec3_from(source->mTangents[i]) : axes[i][0];
        const lum_vec3 top = given ? lum_vec3_from(source->mBitangents[i]) : axes[i][1];
        const lum_vec3 t = unit_or(lum_vec3_subtract(right, lum_vec3_scale(normal, lum_vec3_dot(normal, right))),
                                   (lum_vec3){ 1, 0, 0 });
        tangents[i] = (lum_vec4){ t.x, t.y, t.z, lum_vec3_dot(lum_vec3_cross(normal, t), top) < 0 ? -1 : 1 };
    }
    shape->decoder->host->release(axes);
    shape->mesh->tangents = tangents;
    return true;
}

/* Keeps the four greatest, in falling order. */
static void add_weight(lum_influence *influence, uint16_t joint, float weight)
{
    for (int i = 3; i >= 0 && weight > influence->weights[i]; i--) {
        if (i < 3) {
            influence->joints[i + 1] = influence->joints[i];
            influence->weights[i + 1] = influence->weights[i];
        }
        influence->joints[i] = joint;
        influence->weights[i] = weight;
    }
}

static bool take_influences(const shaping *shape)
{
    const struct aiMesh *source = shape->source;
    lum_influence *influences = keep_each(shape, sizeof *influences);
    lum_influence *found =
        influences ? lum_decoder_allocate(shape->decoder, source->mNumVertices, sizeof *found) : NULL;
    if (!found)
        return false;
    for (uint32_t joint = 0; joint < source->mNumBones; joint++) {
        const struct aiBone *bone = source->mBones[joint];
        for (const struct aiVertexWeight *w = bone->mWeights; w && w < bone->mWeights + bone->mNumWeights; w++)
            if (w->mVertexId < source->mNumVertices)
                add_weight(&found[w->mVertexId], (uint16_t)joint, lum_min(lum_finite(w->mWeight, 0), UINT16_MAX));
    }
    for (uint32_t i = 0; i < shape->mesh->vertex_count; i++) {
        influences[i] = found[origin_of(shape, i)];
        float *weights = influences[i].weights;
        const float sum = weights[0] + weights[1] + weights[2] + weights[3];
        for (int k = 0; k < 4; k++)
            weights[k] = isnormal(sum) ? weights[k] / sum : (float)(k == 0);
    }
    shape->decoder->host->release(found);
    shape->mesh->influences = influences;
    return true;
}

static bool take_mesh(shaping *shape)
{
    lum_model_decoder *decoder = shape->decoder;
    const struct aiMesh *source = shape->source;
    lum_mesh_data *mesh = shape->mesh;
    if (source->mMaterialIndex >= decoder->model->material_count)
        return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "the model is damaged: a mesh has a material that is missing");
    mesh->material = source->mMaterialIndex;
    const bool has_uvs = source->mTextureCoords[0];
    const bool bumpy = has_uvs && decoder->model->materials[mesh->material].normal_map.texture != LUM_NO_INDEX;

    uint32_t *origins =
        source->mNormals ? NULL : lum_decoder_allocate(decoder, mesh->triangle_count, 3 * sizeof *origins);
    const bool taken = (source->mNormals || origins) &&
                       (mesh->name = lum_decoder_keep_text(decoder, source->mName.data)) &&
                       take_indices(shape, origins) && take_surface(shape) && (!has_uvs || take_uvs(shape)) &&
                       (!source->mColors[0] || take_colors(shape)) && (!bumpy || take_tangents(shape)) &&
                       (!source->mNumBones || take_influences(shape));
    decoder->host->release(origins);
    return taken;
}

/* Points and lines are left out. */
bool lum_convert_meshes(lum_model_decoder *decoder)
{
    const struct aiScene *scene = decoder->scene;
    lum_mesh_data *meshes = lum_decoder_keep(decoder, scene->mNumMeshes, sizeof *meshes);
    decoder->model->meshes = meshes;
    if (!meshes || !(decoder->mesh_places = lum_decoder_allocate(decoder, scene->mNumMeshes + 1, sizeof(uint32_t))))
        return false;
    for (uint32_t i = 0; i < scene->mNumMeshes; i++) {
        shaping shape = { decoder, scene->mMeshes[i], &meshes[decoder->model->mesh_count], NULL };
        shape.mesh->triangle_count = count_triangles(shape.source);
        if (shape.mesh->triangle_count && (!lum_decoder_proceeds(decoder) || !take_mesh(&shape)))
            return false;
        decoder->mesh_places[i + 1] = decoder->model->mesh_count += shape.mesh->triangle_count != 0;
    }
    return true;
}
