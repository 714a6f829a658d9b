/* The reader of glTF 2.0.
 *
 * The JSON is parsed, held against the limits, and its buffers are read. Then the scene's nodes are put in order, and
 * what they use is converted when it is first met: so a part that nothing uses costs nothing, and cannot stop a load.
 * Every index and length is checked where it is followed. */
#pragma once

#include "drivers/model/gltf_json.h"

/* The values of a "componentType". */
typedef enum lum_gltf_type {
    LUM_GLTF_INT8 = 5120,
    LUM_GLTF_UINT8 = 5121,
    LUM_GLTF_INT16 = 5122,
    LUM_GLTF_UINT16 = 5123,
    LUM_GLTF_INT32 = 5124,
    LUM_GLTF_UINT32 = 5125,
    LUM_GLTF_FLOAT = 5126,
} lum_gltf_type;

/* The values of a primitive's "mode". */
typedef enum lum_gltf_mode {
    LUM_GLTF_POINTS,
    LUM_GLTF_LINES,
    LUM_GLTF_LINE_LOOP,
    LUM_GLTF_LINE_STRIP,
    LUM_GLTF_TRIANGLES,
    LUM_GLTF_TRIANGLE_STRIP,
    LUM_GLTF_TRIANGLE_FAN,
} lum_gltf_mode;

/* An accessor whose bytes are all there. With no `bytes` it is absent. */
typedef struct lum_accessor {
    const char *bytes;
    size_t stride;
    uint32_t count, width; /* of elements, and of the numbers in each */
    lum_gltf_type type;
    bool normalized;
} lum_accessor;

/* Some of an accessor's elements: those that `indices` names, or with NULL those from `first` on. */
typedef struct lum_selection {
    uint32_t count, first;
    const uint32_t *indices;
} lum_selection;

/* What has become of one of the glTF's meshes. */
typedef struct lum_gltf_mesh {
    bool is_read, is_skinned;
    uint32_t joint_count; /* of the smallest skin that it is drawn with, or 0 */
    uint32_t first, count, target_count;
    const char *name;
    const char **target_names;
    const lum_property_data *extras;
} lum_gltf_mesh;

/* The same for a material. */
typedef struct lum_gltf_material {
    const lum_material_data *lit, *unlit;
    uint32_t uv_sets[2]; /* the n of the TEXCOORD_n that become a mesh's `uvs` and `second_uvs` */
} lum_gltf_material;

/* An array named as one of the file's lists has an item for each of that list's, which is zero until it is used. */
typedef struct lum_gltf {
    lum_model_decoder *decoder;
    json_t *root;

    lum_slice *buffers;
    lum_slice *views;       /* those that were compressed */
    const char **accessors; /* the elements of those that were sparse */
    lum_gltf_mesh *meshes;
    lum_gltf_material *materials; /* and then the default one */
    const lum_texture_data **images;
    const lum_skin_data **skins;
    const lum_light_data **lights;
    const lum_camera_data **cameras;
    uint32_t *nodes; /* for each, its index in the model, or LUM_NO_INDEX */

    /* The model's arrays. */
    lum_node_data *model_nodes;
    lum_mesh_data *model_meshes;
    lum_material_data *model_materials;
    lum_texture_data *model_textures;
    lum_skin_data *model_skins;

    /* So far, for the limits. */
    uint64_t unpacked_bytes, vertices, triangles, morph_deltas, morph_weights;
} lum_gltf;

#define LUM_DAMAGED(gltf, ...) LUM_REFUSE((gltf)->decoder, LUM_ERROR_INVALID, "the glTF file is damaged: " __VA_ARGS__)

/* gltf_lookup.c. An item of one of the top-level lists; the first gives NULL for a missing one, and the second fails.
 */
const json_t *lum_gltf_item(const lum_gltf *gltf, const char *list, uint32_t index);
const json_t *lum_gltf_require(const lum_gltf *gltf, const char *list, uint32_t index);
size_t lum_gltf_count(const lum_gltf *gltf, const char *list);

/* Whether "extensionsUsed" or "extensionsRequired" has that name. */
bool lum_gltf_lists(const lum_gltf *gltf, const char *list, const char *extension);

/* The name of each codec's extension. */
extern const char *const lum_gltf_codec_extensions[LUM_CODEC_COUNT];

/* Loads the driver of an extension. If that is not installed and the extension is optional, `*driver` is NULL. */
bool lum_gltf_load_driver(const lum_gltf *gltf, lum_model_codec codec, const void **driver);

/* gltf_container.c. Sets the root, and gives a GLB's binary chunk. */
bool lum_gltf_parse(lum_gltf *gltf, lum_slice *binary);

/* gltf_limits.c. The first judges by the JSON alone, and the next three count things as they are read. */
bool lum_gltf_check_limits(const lum_gltf *gltf);
bool lum_gltf_count_primitive(lum_gltf *gltf, uint64_t vertices, uint64_t triangles);
bool lum_gltf_count_deltas(lum_gltf *gltf, uint64_t targets, uint64_t vertices);
bool lum_gltf_count_weights(lum_gltf *gltf, uint64_t count);
size_t lum_gltf_primitive_count(const lum_gltf *gltf);
uint32_t lum_gltf_instance_count(const lum_gltf *gltf, const json_t *node);
uint32_t lum_gltf_mode_of(const json_t *primitive);

/* The points, lines or triangles that so many indices make. */
uint64_t lum_gltf_shape_count(uint32_t mode, uint64_t index_count);

/* gltf_buffers.c */
bool lum_gltf_read_buffers(lum_gltf *gltf, lum_slice binary);
bool lum_gltf_view(lum_gltf *gltf, uint32_t index, lum_slice *bytes);
bool lum_gltf_is_data_uri(const char *uri);
bool lum_gltf_decode_data_uri(const lum_gltf *gltf, const char *uri, lum_slice *bytes);

/* Scratch for what is decompressed or made dense, within the limit on that. */
char *lum_gltf_unpack_room(lum_gltf *gltf, uint64_t size);

/* gltf_accessors.c. LUM_NO_INDEX opens as an absent one. Its elements must have at least `least_width` numbers. */
bool lum_accessor_open(lum_gltf *gltf, uint32_t index, uint32_t least_width, lum_accessor *accessor);
size_t lum_gltf_type_size(uint64_t type); /* 0 for an unknown one */

/* Writes `width` finite floats for each element, but for those that a narrower accessor lacks. The second gives them
 * in memory of the model's. The selection must lie within the accessor. */
bool lum_accessor_read(const lum_gltf *gltf, const lum_accessor *accessor, lum_selection selection, uint32_t width,
                       float *numbers);
void *lum_accessor_keep(const lum_gltf *gltf, const lum_accessor *accessor, lum_selection selection, uint32_t width);

/* At most `most` of its elements, from `offset` on. */
lum_selection lum_selection_part(lum_selection whole, uint32_t offset, uint32_t most);

/* The first number of each element, as an unsigned integer. */
void lum_accessor_read_indices(const lum_accessor *accessor, uint32_t *indices);

/* gltf_primitive.c */
typedef struct lum_gltf_primitive {
    lum_gltf *gltf;
    const json_t *json;
    lum_mesh_data *mesh;

    const json_t *draco_attributes; /* NULL unless it is compressed */
    const lum_draco_driver *draco;
    lum_draco_mesh *decompressed;

    uint32_t vertex_count;  /* in each attribute */
    lum_selection vertices; /* those of them that the mesh has */
    uint32_t *corners;      /* the selection's indices, for the host's release */
    bool is_flat;           /* each triangle has vertices of its own, since there are no normals */
} lum_gltf_primitive;

/* Decompresses the primitive if need be, and sets the mesh's indices and counts. With nothing to draw, it has no
 * vertices. Close it even after a failure. */
bool lum_gltf_primitive_open(lum_gltf_primitive *primitive);
void lum_gltf_primitive_close(lum_gltf_primitive *primitive);
bool lum_gltf_has_attribute(const json_t *primitive, const char *name);
bool lum_gltf_attribute(const lum_gltf_primitive *primitive, const char *name, uint32_t least_width,
                        lum_accessor *accessor);

/* gltf_meshes.c, gltf_morph.c and gltf_skins.c */
bool lum_gltf_read_mesh(lum_gltf *gltf, uint32_t index);
bool lum_gltf_name_targets(const lum_gltf *gltf, const json_t *json, lum_gltf_mesh *mesh);
bool lum_gltf_read_targets(const lum_gltf_primitive *primitive, const lum_gltf_mesh *owner);
bool lum_gltf_read_influences(const lum_gltf_primitive *primitive, uint32_t joint_count);
bool lum_gltf_read_skin(lum_gltf *gltf, uint32_t index, uint32_t *model_index);

/* gltf_materials.c. LUM_NO_INDEX is the default material. The result has `unlit` if that is asked for. */
const lum_gltf_material *lum_gltf_read_material(lum_gltf *gltf, uint32_t index, bool unlit);

/* gltf_hierarchy.c. Gives the model its nodes, with their parents, names and transforms. `*origins` has each one's
 * index in the file, or LUM_NO_INDEX if it is not in the scene. */
bool lum_gltf_read_hierarchy(lum_gltf *gltf, const json_t *scene, const uint32_t **origins);

/* gltf_scene.c */
bool lum_gltf_read_scene(lum_gltf *gltf);

/* gltf_details.c. `*extras` is NULL if the object has none. */
bool lum_gltf_read_extras(const lum_gltf *gltf, const json_t *object, const lum_property_data **extras);
bool lum_gltf_read_details(const lum_gltf *gltf, const json_t *node, lum_node_details *details);
const json_t *lum_gltf_light_list(const lum_gltf *gltf);

/* gltf_animations.c */
bool lum_gltf_read_animations(lum_gltf *gltf);
