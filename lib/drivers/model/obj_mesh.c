/* Makes a mesh of a run of an OBJ's faces: triangulates them, gives them normals, and welds their vertices. */
#include "drivers/model/geometry.h"
#include "drivers/model/obj.h"
#include "drivers/model/triangulate.h"
#include "drivers/model/weld.h"

typedef struct vertex {
    lum_vec3 position, normal;
    lum_vec2 uv;
    uint32_t color; /* its index, or 0 if the file has none */
} vertex;

typedef struct building {
    lum_model_decoder *decoder;
    const lum_obj_geometry *geometry;
    lum_mesh_data *mesh;

    uint32_t count;    /* of the triangles' corners; each array has an item for each */
    uint32_t *indices; /* at first among the file's corners, and in the end the mesh's own */
    vertex *vertices;
    bool has_uvs, lacks_normals;
} building;

static bool triangulate_faces(const building *work, const lum_obj_run *run)
{
    const lum_obj_geometry *geometry = work->geometry;
    lum_vec3 points[LUM_MAX_FACE_CORNERS];
    uint32_t *out = work->indices;
    for (uint32_t face = run->first_face; face < run->first_face + run->face_count; face++) {
        const uint32_t first = geometry->face_starts[face], count = geometry->face_starts[face + 1] - first;
        for (uint32_t i = 0; i < count; i++)
            points[i] = geometry->positions[geometry->corners[first + i].position];
        lum_triangulate(points, count, out);
        for (uint32_t i = 0; i < 3 * (count - 2); i++)
            *out++ += first;
        if (!(count > 4 ? lum_decoder_proceeds(work->decoder) : lum_decoder_proceeds_at(work->decoder, face)))
            return false;
    }
    return true;
}

/* Adding 0 turns -0 into 0, so that the two weld. */
static lum_vec3 without_negative_zero(lum_vec3 v)
{
    return lum_vec3_add(v, (lum_vec3){ 0, 0, 0 });
}

/* A corner whose normal is missing, or has no length, gets a normal of zero. */
static bool gather_vertices(building *work)
{
    const lum_obj_geometry *geometry = work->geometry;
    for (uint32_t i = 0; i < work->count; i++) {
        const lum_obj_corner corner = geometry->corners[work->indices[i]];
        vertex *v = &work->vertices[i];
        v->position = without_negative_zero(geometry->positions[corner.position]);
        if (corner.normal < geometry->normal_count)
            v->normal = without_negative_zero(lum_unit_or(geometry->normals[corner.normal], v->normal));
        v->uv = corner.uv < geometry->uv_count ? geometry->uvs[corner.uv] : (lum_vec2){ 0, 1 };
        v->color = geometry->colors ? corner.position : 0;
        work->has_uvs |= corner.uv < geometry->uv_count;
        work->lacks_normals |= lum_vec3_dot(v->normal, v->normal) == 0;
        if (!lum_decoder_proceeds_at(work->decoder, i))
            return false;
    }
    return true;
}

static bool fill_in_normals(const building *work)
{
    lum_vec3 *positions = lum_decoder_allocate(work->decoder, 2 * (size_t)work->count, sizeof *positions);
    if (!positions)
        return false;
    lum_vec3 *normals = positions + work->count;
    for (uint32_t i = 0; i < work->count; i++)
        positions[i] = work->vertices[i].position;
    const bool is_smoothed = lum_smooth_normals(work->decoder, positions, work->count, normals);
    for (uint32_t i = 0; is_smoothed && i < work->count; i++)
        if (lum_vec3_dot(work->vertices[i].normal, work->vertices[i].normal) == 0)
            work->vertices[i].normal = without_negative_zero(normals[i]);
    work->decoder->host->release(positions);
    return is_smoothed;
}

static bool keep_vertices(const building *work)
{
    lum_model_decoder *decoder = work->decoder;
    lum_mesh_data *mesh = work->mesh;
    lum_vec3 *positions, *normals;
    lum_vec2 *uvs = NULL;
    lum_vec4 *colors = NULL;
    if (!(mesh->positions = positions = lum_decoder_keep(decoder, mesh->vertex_count, sizeof *positions)) ||
        !(mesh->normals = normals = lum_decoder_keep(decoder, mesh->vertex_count, sizeof *normals)) ||
        (work->has_uvs && !(mesh->uvs = uvs = lum_decoder_keep(decoder, mesh->vertex_count, sizeof *uvs))) ||
        (work->geometry->colors &&
         !(mesh->colors = colors = lum_decoder_keep(decoder, mesh->vertex_count, sizeof *colors))))
        return false;
    for (uint32_t i = 0; i < work->count; i++) {
        const vertex *v = &work->vertices[i];
        const uint32_t index = work->indices[i];
        positions[index] = v->position;
        normals[index] = v->normal;
        if (uvs)
            uvs[index] = v->uv;
        if (colors)
            colors[index] = work->geometry->colors[v->color];
    }
    mesh->bounds = lum_bounds_of_points(positions, mesh->vertex_count);
    return true;
}

bool lum_obj_build_mesh(lum_model_decoder *decoder, const lum_obj_geometry *geometry, const lum_obj_run *run,
                        lum_mesh_data *mesh)
{
    const uint32_t *starts = geometry->face_starts + run->first_face;
    const bool is_bumpy = decoder->model->materials[mesh->material].normal_map.texture != LUM_NO_INDEX;
    mesh->triangle_count = starts[run->face_count] - starts[0] - 2 * run->face_count;
    building work = { .decoder = decoder, .geometry = geometry, .mesh = mesh, .count = 3 * mesh->triangle_count };
    const bool is_built =
        (mesh->indices = work.indices = lum_decoder_keep(decoder, work.count, sizeof *work.indices)) &&
        (work.vertices = lum_decoder_allocate(decoder, work.count, sizeof *work.vertices)) &&
        triangulate_faces(&work, run) && gather_vertices(&work) && (!work.lacks_normals || fill_in_normals(&work)) &&
        lum_weld(decoder, work.vertices, work.count, sizeof(vertex) / sizeof(uint32_t), work.indices,
                 &mesh->vertex_count) &&
        keep_vertices(&work);
    decoder->host->release(work.vertices);
    return is_built && (!is_bumpy || !mesh->uvs || lum_mesh_generate_tangents(decoder, mesh, mesh->uvs));
}
