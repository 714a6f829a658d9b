/* Images, sounds, models and maps, decoded. See lumina-assets(7) and lum_asset_image(3).
 *
 * The structs that begin with their size grow at the end. The others come in arrays, so their size is fixed for
 * good, and their reserved fields are zero. In what Lumina decodes, every index is in range, every number is finite,
 * and no name is NULL. */
#ifndef LUMINA_MEDIA_H
#define LUMINA_MEDIA_H

#include <lumina/math.h>

LUM_BEGIN_DECLS

/* An index that refers to nothing. */
#define LUM_NO_INDEX UINT32_MAX

typedef enum lum_pixel_format {
    LUM_PIXEL_RGBA8 = 0, /* a byte each of red, green, blue and alpha, not premultiplied */
    LUM_PIXEL_RGBE8 = 1, /* linear red, green and blue, each to be multiplied by 2 to the fourth byte less 136 */
} lum_pixel_format;

typedef struct lum_image_data {
    size_t size;
    uint32_t width, height;
    const uint8_t *pixels; /* from the top left, row after row with no gap */
    lum_pixel_format format;
} lum_image_data;

#define LUM_IMAGE_DATA(...) LUM_DESC(lum_image_data, __VA_ARGS__)

/* The bits of a WAV file's channel mask. */
typedef enum lum_speaker {
    LUM_SPEAKER_FRONT_LEFT = 1 << 0,
    LUM_SPEAKER_FRONT_RIGHT = 1 << 1,
    LUM_SPEAKER_FRONT_CENTER = 1 << 2,
    LUM_SPEAKER_LOW_FREQUENCY = 1 << 3,
    LUM_SPEAKER_BACK_LEFT = 1 << 4,
    LUM_SPEAKER_BACK_RIGHT = 1 << 5,
    LUM_SPEAKER_FRONT_LEFT_OF_CENTER = 1 << 6,
    LUM_SPEAKER_FRONT_RIGHT_OF_CENTER = 1 << 7,
    LUM_SPEAKER_BACK_CENTER = 1 << 8,
    LUM_SPEAKER_SIDE_LEFT = 1 << 9,
    LUM_SPEAKER_SIDE_RIGHT = 1 << 10,
} lum_speaker;

typedef struct lum_sound_data {
    size_t size;
    uint32_t rate; /* frames a second */
    uint32_t channel_count;
    uint64_t frame_count;
    const float *samples; /* interleaved, with full scale at 1; NULL for a long file, which streams */
    uint32_t speakers;    /* a lum_speaker for each channel, the lowest bit for the first; 0 if unknown */
} lum_sound_data;

#define LUM_SOUND_DATA(...) LUM_DESC(lum_sound_data, __VA_ARGS__)

typedef struct lum_bounds {
    lum_vec3 min, max;
} lum_bounds;

/* The joints that move a vertex, as indices into a skin's. The weights add up to 1. */
typedef struct lum_influence {
    uint16_t joints[4];
    float weights[4];
} lum_influence;

/* What a morph target adds to each vertex of its mesh, times its weight. */
typedef struct lum_morph_target_data {
    const char *name;
    const lum_vec3 *positions;
    const lum_vec3 *normals;  /* or NULL */
    const lum_vec3 *tangents; /* or NULL */
    lum_bounds bounds;        /* of `positions` */
    uint32_t reserved[6];
} lum_morph_target_data;

/* Triangles of one material, anticlockwise from the front; or with no triangles, lines or points. */
typedef struct lum_mesh_data {
    const char *name;
    uint32_t vertex_count, triangle_count;
    const uint32_t *indices; /* three for each triangle, two for each line, or one for each point */
    const lum_vec3 *positions;
    const lum_vec3 *normals;         /* of length 1 */
    const lum_vec2 *uvs;             /* (0, 0) is an image's top left; or NULL */
    const lum_vec4 *tangents;        /* as in glTF, with the handedness in w; NULL without a normal map or uvs */
    const lum_vec4 *colors;          /* linear RGBA, which multiplies the base colour; or NULL */
    const lum_influence *influences; /* or NULL */
    lum_bounds bounds;
    uint32_t material;
    uint32_t target_count;
    const lum_morph_target_data *targets;
    const lum_vec2 *second_uvs; /* or NULL; only with `uvs` */
    uint32_t line_count, point_count;
    uint32_t reserved[2];
} lum_mesh_data;

/* An image that a model's materials use. Exactly one of `path` and `image` is set. */
typedef struct lum_texture_data {
    const char *path;            /* of another file, as the model spells it */
    const lum_image_data *image; /* from inside the model */
    uint32_t reserved[4];
} lum_texture_data;

typedef enum lum_wrap {
    LUM_WRAP_REPEAT = 0,
    LUM_WRAP_CLAMP = 1,
    LUM_WRAP_MIRROR = 2,
} lum_wrap;

typedef enum lum_filter {
    LUM_FILTER_LINEAR = 0,
    LUM_FILTER_NEAREST = 1,
} lum_filter;

/* One use of a texture. A vertex's uv is scaled, turned and then offset, as in KHR_texture_transform. */
typedef struct lum_material_map {
    uint32_t texture; /* or LUM_NO_INDEX */
    lum_wrap wrap_u, wrap_v;
    lum_filter filter;
    lum_vec2 scale, offset;
    float rotation;
    uint32_t uv_set; /* 0 for a mesh's `uvs`, or 1 for its `second_uvs` */
    uint32_t reserved[2];
} lum_material_map;

typedef enum lum_alpha_mode {
    LUM_ALPHA_OPAQUE = 0,
    LUM_ALPHA_MASK = 1, /* drawn where alpha is at least the cutoff */
    LUM_ALPHA_BLEND = 2,
} lum_alpha_mode;

typedef enum lum_material_flags {
    LUM_MATERIAL_DOUBLE_SIDED = 1 << 0,
    LUM_MATERIAL_UNLIT = 1 << 1,
    LUM_MATERIAL_SPECULAR_GLOSSINESS = 1 << 2, /* the base colour is diffuse, and glossiness is 1 - roughness */
} lum_material_flags;

/* glTF's metallic-roughness material. Factors are linear, and each multiplies its map. */
typedef struct lum_material_data {
    const char *name;
    lum_vec4 base_color;
    lum_vec3 emissive; /* may exceed 1 */
    float metallic, roughness;
    float normal_scale, occlusion_strength;
    float alpha_cutoff;
    lum_alpha_mode alpha_mode;
    uint32_t flags;                          /* lum_material_flags */
    lum_material_map base_color_map;         /* sRGB */
    lum_material_map emissive_map;           /* sRGB */
    lum_material_map metallic_roughness_map; /* roughness in green, metallic in blue */
    lum_material_map normal_map;
    lum_material_map occlusion_map; /* in red */
    lum_vec3 specular;              /* with LUM_MATERIAL_SPECULAR_GLOSSINESS */
    float transmission;             /* the share of light that passes through, as through glass */
    lum_material_map extension_map; /* with that flag sRGB specular, and glossiness in alpha; or transmission in red */
    uint32_t reserved[4];
} lum_material_data;

typedef enum lum_property_kind {
    LUM_PROPERTY_NULL = 0,
    LUM_PROPERTY_BOOL = 1,
    LUM_PROPERTY_NUMBER = 2,
    LUM_PROPERTY_TEXT = 3,
    LUM_PROPERTY_ARRAY = 4,
    LUM_PROPERTY_OBJECT = 5,
} lum_property_kind;

/* A JSON value from a glTF's "extras", which is where Blender puts custom properties. */
typedef struct lum_property_data {
    const char *name;                      /* its key in an object, or "" */
    const char *text;                      /* "" for any other kind */
    const struct lum_property_data *items; /* of an array or an object, in the file's order */
    double number;                         /* 0 or 1 for a bool */
    uint32_t item_count;
    lum_property_kind kind;
} lum_property_data;

typedef enum lum_punctual_kind {
    LUM_PUNCTUAL_DIRECTIONAL = 0,
    LUM_PUNCTUAL_POINT = 1,
    LUM_PUNCTUAL_SPOT = 2,
} lum_punctual_kind;

/* A light of KHR_lights_punctual. It shines along its node's -Z. */
typedef struct lum_light_data {
    size_t size;
    const char *name;
    const lum_property_data *extras; /* or NULL */
    lum_punctual_kind kind;
    lum_vec3 color;                           /* linear */
    float intensity;                          /* in lux if it is directional, and otherwise in candela */
    float range;                              /* 0 for no limit */
    float inner_cone_angle, outer_cone_angle; /* of a spot, in radians from its axis */
} lum_light_data;

/* It looks along its node's -Z. */
typedef struct lum_camera_data {
    size_t size;
    const char *name;
    const lum_property_data *extras; /* or NULL */
    float field_of_view;             /* in radians from top to bottom; 0 if it is orthographic */
    float height;                    /* of the whole view if it is orthographic, and otherwise 0 */
    float aspect_ratio;              /* width over height; 0 to follow the window */
    float near_plane, far_plane;     /* the second is 0 for none */
} lum_camera_data;

/* What only some nodes have. Each pointer may be NULL. */
typedef struct lum_node_details {
    size_t size;
    const lum_property_data *extras;
    const lum_property_data *mesh_extras; /* of the glTF mesh that it draws */
    const lum_light_data *light;
    const lum_camera_data *camera;

    /* With EXT_mesh_gpu_instancing a node draws nothing itself. Each instance is a child of it with no name, which has
     * its meshes, weights and mesh extras. Those nodes follow all the others. */
    uint32_t first_instance, instance_count;
} lum_node_details;

typedef struct lum_node_data {
    const char *name;
    lum_transform transform;         /* at rest, relative to the parent */
    uint32_t parent;                 /* lower than the node's own index, or LUM_NO_INDEX */
    uint32_t first_mesh, mesh_count; /* several nodes may draw the same meshes */
    uint32_t skin;                   /* or LUM_NO_INDEX; with one, each of the meshes has influences */
    uint32_t first_weight;           /* among the model's `weights` */
    uint32_t weight_count;           /* the `target_count` of each of its meshes */
    const lum_node_details *details; /* or NULL */
    uint32_t reserved[2];
} lum_node_data;

typedef struct lum_joint_data {
    float inverse_bind[16]; /* column after column */
    uint32_t node;
    uint32_t reserved[3];
} lum_joint_data;

/* Each joint takes a vertex through its inverse bind matrix and then its node's pose in the model. The pose of the node
 * that draws the mesh plays no part. */
typedef struct lum_skin_data {
    const lum_joint_data *joints;
    uint32_t joint_count;
    uint32_t reserved[5];
} lum_skin_data;

typedef enum lum_track_target {
    LUM_TRACK_POSITION = 0,
    LUM_TRACK_ROTATION = 1,
    LUM_TRACK_SCALE = 2,
} lum_track_target;

typedef enum lum_interpolation {
    LUM_INTERPOLATION_LINEAR = 0, /* spherical, by the shorter way, for a rotation */
    LUM_INTERPOLATION_STEP = 1,
    LUM_INTERPOLATION_CUBIC = 2, /* glTF's Hermite spline, with `tangents`; a rotation is normalized afterward */
} lum_interpolation;

/* Replaces one part of a node's transform. The first key holds before it, and the last after it. */
typedef struct lum_track_data {
    const float *times;     /* in seconds, from 0 or later, each greater than the one before */
    const lum_vec4 *values; /* a quaternion of length 1, or a vector with w at 0 */
    uint32_t key_count;     /* at least 1 */
    uint32_t node;
    lum_track_target target;
    lum_interpolation interpolation;
    const lum_vec4 *tangents; /* if cubic, two for each key: the change a second into it, and out of it; else NULL */
    uint32_t reserved[2];
} lum_track_data;

/* Replaces all the morph weights of a node that has some, as lum_track_data does a part of its transform. */
typedef struct lum_weight_track_data {
    const float *times;
    const float *values;   /* for each key, the node's `weight_count` */
    const float *tangents; /* if cubic, for each key that many into it, and then that many out of it; else NULL */
    uint32_t key_count;    /* at least 1 */
    uint32_t node;
    lum_interpolation interpolation;
    uint32_t reserved[3];
} lum_weight_track_data;

typedef struct lum_animation_data {
    const char *name;
    const lum_track_data *tracks;
    uint32_t track_count;
    float duration; /* the time of the last key, which may be 0 */
    const lum_weight_track_data *weight_tracks;
    uint32_t weight_track_count;
    uint32_t reserved[3];
} lum_animation_data;

typedef struct lum_model_data {
    size_t size;
    const lum_mesh_data *meshes;
    const lum_material_data *materials;
    const lum_texture_data *textures;
    const lum_node_data *nodes;
    const lum_skin_data *skins;
    const lum_animation_data *animations;
    uint32_t mesh_count, material_count, texture_count, node_count, skin_count, animation_count;
    uint64_t triangle_count;         /* that the nodes draw, counting a mesh each time */
    lum_bounds bounds;               /* of those and of lines and points, at rest */
    const lum_property_data *extras; /* of the scene; or NULL */
    const float *weights;            /* the morph weights of all nodes, at rest */
    uint32_t weight_count;
} lum_model_data;

#define LUM_MODEL_DATA(...) LUM_DESC(lum_model_data, __VA_ARGS__)

/* A map of Tiled's. See lumina-tiled(7). */
typedef struct lum_map_data {
    size_t size;
    uint32_t width, height;          /* of each tile layer, in cells */
    int32_t first_column, first_row; /* what Tiled calls cell (0, 0); zero unless the map is infinite */
    lum_vec2 tile_size;              /* in pixels */
    lum_bounds bounds;               /* of the cells, in the axes of the root that it is spawned at */
    lum_color background;            /* all zeroes if it has none */
    uint32_t layer_count, object_count;
} lum_map_data;

LUM_END_DECLS

#endif
