/* The reader of OBJ files and their MTL files.
 *
 * A first pass over the text counts it against the limits, and reads the material files, wherever it names them. A
 * second fills the arrays below. Then each run of faces becomes a mesh. */
#pragma once

#include "drivers/model/name_table.h"
#include "drivers/model/obj_text.h"

enum {
    LUM_MAX_OBJ_LIBRARIES = 64
};

/* Indices from 0, which may be out of range, or LUM_NO_INDEX. */
typedef struct lum_obj_corner {
    uint32_t position, uv, normal;
} lum_obj_corner;

/* Faces in a row that have one node and one material. */
typedef struct lum_obj_run {
    uint32_t node, material;
    uint32_t first_face, face_count;
} lum_obj_run;

typedef struct lum_obj_geometry {
    lum_vec3 *positions, *normals;
    lum_vec4 *colors; /* one for each position, or NULL */
    lum_vec2 *uvs;
    lum_obj_corner *corners;
    uint32_t *face_starts; /* among the corners, and then their end */
    uint32_t position_count, normal_count, uv_count, face_count;
} lum_obj_geometry;

/* A material as its file defines it, or one that is used and never defined. */
typedef struct lum_obj_definition {
    lum_slice name, text;
    uint32_t material; /* its index in the model once it is used, or LUM_NO_INDEX */
} lum_obj_definition;

typedef struct lum_obj_materials {
    lum_model_decoder *decoder;
    lum_slice libraries[LUM_MAX_OBJ_LIBRARIES];
    uint32_t library_count;
    bool has_warned; /* of a missing file or material */

    lum_obj_definition *definitions;
    uint32_t definition_count;
    json_t *by_name, *by_loose_name, *textures_by_path;
    lum_material_data *model_materials;
    lum_texture_data *model_textures;
} lum_obj_materials;

/* obj_materials.c. Add the rest of each "mtllib" line, then index them with room for so many names to be used. */
bool lum_obj_add_libraries(lum_obj_materials *materials, lum_slice line);
bool lum_obj_index_materials(lum_obj_materials *materials, uint32_t use_count);
void lum_obj_free_materials(lum_obj_materials *materials);

/* Gives the model's material for the rest of a "usemtl" line. An empty one is for faces before any such line: they
 * get the last material that is defined, since a file with only one may never name it. */
bool lum_obj_use_material(lum_obj_materials *materials, lum_slice line, uint32_t *index);

/* obj_mtl.c */
bool lum_obj_parse_material(lum_obj_materials *materials, lum_slice text, lum_material_data *material);

/* obj_mesh.c. The mesh has its name and material, and the positions that the faces name are in range. */
bool lum_obj_build_mesh(lum_model_decoder *decoder, const lum_obj_geometry *geometry, const lum_obj_run *run,
                        lum_mesh_data *mesh);
