/* Textures, meshes and materials that a game makes as it runs. See lum_texture_create(3).
 *
 * A handle is a hash of the name, so it is the same in every run and may be kept in a component; but a save holds only
 * the handle. Creating a name again replaces the thing. All that is given is copied. These calls work on any thread,
 * never park, and take effect with the frame. A creation returns the zero handle on failure. */
#ifndef LUMINA_RESOURCE_H
#define LUMINA_RESOURCE_H

#include <lumina/component.h>
#include <lumina/media.h>
#include <lumina/zeros.h>

LUM_BEGIN_DECLS

typedef struct lum_texture_desc {
    size_t size;
    const char *name;
    const lum_image_data *image;
    uint32_t width, height; /* or else these, for a render texture, which a camera's viewport can have as its target */
} lum_texture_desc;

#define LUM_TEXTURE(...) LUM_DESC(lum_texture_desc, __VA_ARGS__)

typedef struct lum_mesh_desc {
    size_t size;
    const char *name;
    size_t vertex_count, triangle_count;
    const lum_vec3 *positions;
    const uint32_t
        *indices; /* three for each triangle, anticlockwise from the front; NULL takes the vertices in order */
    const lum_vec3 *normals; /* NULL averages those of the triangles at each vertex */
    const lum_vec2 *uvs;     /* may be NULL */
    const lum_color *colors; /* may be NULL */
} lum_mesh_desc;

#define LUM_MESH(...) LUM_DESC(lum_mesh_desc, __VA_ARGS__)

/* An image asset, or else a texture, or neither. */
typedef struct lum_map {
    lum_asset image;
    lum_texture texture;
} lum_map;

enum {
    LUM_MAX_SHADER_MAPS = 4
};

/* A texture that a material's shader has as a sampler2D. */
typedef struct lum_shader_map {
    const char *name;
    lum_asset image;
    lum_texture texture; /* or else this */
    bool is_data;        /* it is read as it is, and not as sRGB */
    bool is_clamped;     /* it does not repeat */
    uint8_t reserved[6];
} lum_shader_map;

/* glTF's metallic-roughness material. Each number multiplies its map. */
typedef struct lum_material_desc {
    size_t size;
    const char *name;
    lum_color color;    /* default white */
    lum_color emissive; /* its alpha is a strength, which may pass 1 */
    float metallic;
    float roughness; /* default 1 */
    lum_map color_map, emissive_map, metallic_roughness_map, normal_map, occlusion_map;
    lum_vec2 repeat; /* of the maps, across the mesh's uvs; default 1 */
    lum_filter filter;
    lum_alpha_mode alpha_mode; /* a mask's cutoff is 0.5 */
    uint32_t flags;            /* lum_material_flags */
    uint64_t zeros;            /* with LUM_ZEROS_LITERAL, `color`, `emissive` and `roughness` have no defaults */

    /* See lumina-shaders(7). */
    lum_asset shader;
    lum_component parameters; /* a type, whose fields the shader can read; an entity that has it gives its own */
    const void *values;       /* of that type, for any other entity; default its initial value */
    lum_shader_map shader_maps[LUM_MAX_SHADER_MAPS];
    float bounds_margin; /* how far the shader may move a vertex, in the world */
} lum_material_desc;

#define LUM_MATERIAL(...) LUM_DESC(lum_material_desc, __VA_ARGS__)

LUM_API lum_texture lum_texture_create(lum_engine *engine, const lum_texture_desc *desc);
LUM_API lum_mesh lum_mesh_create(lum_engine *engine, const lum_mesh_desc *desc);
LUM_API lum_material lum_material_create(lum_engine *engine, const lum_material_desc *desc);

/* The memory goes after the last frame that has used it. One that does not exist is no error. */
LUM_API lum_status lum_texture_destroy(lum_engine *engine, lum_texture texture);
LUM_API lum_status lum_mesh_destroy(lum_engine *engine, lum_mesh mesh);
LUM_API lum_status lum_material_destroy(lum_engine *engine, lum_material material);

LUM_END_DECLS

#endif
