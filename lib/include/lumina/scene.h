/* What is drawn: the components that make an entity visible. See lumina-graphics(7).
 *
 * Each needs LUM_TRANSFORM, apart from LUM_ENVIRONMENT, LUM_SKY and LUM_POST_EFFECT. In every field of a new value zero
 * is the default. Once it is in the world, a colour, an intensity or an exposure of zero is just that; see
 * <lumina/zeros.h>. */
#ifndef LUMINA_SCENE_H
#define LUMINA_SCENE_H

#include <lumina/control.h>
#include <lumina/zeros.h>

LUM_BEGIN_DECLS

#define LUM_MODEL LUM_HANDLE_(lum_component, 48)           /* lum_model */
#define LUM_CAMERA LUM_HANDLE_(lum_component, 49)          /* lum_camera */
#define LUM_LIGHT LUM_HANDLE_(lum_component, 50)           /* lum_light */
#define LUM_ENVIRONMENT LUM_HANDLE_(lum_component, 51)     /* lum_environment */
#define LUM_SPRITE LUM_HANDLE_(lum_component, 52)          /* lum_sprite */
#define LUM_CAMERA_2D LUM_HANDLE_(lum_component, 53)       /* lum_camera_2d */
#define LUM_NODE_FILTER LUM_HANDLE_(lum_component, 58)     /* lum_node_filter; it hides nodes of LUM_MODEL */
#define LUM_VIEWPORT LUM_HANDLE_(lum_component, 59)        /* lum_viewport; it goes with a camera of either kind */
#define LUM_SKY LUM_HANDLE_(lum_component, 60)             /* lum_sky */
#define LUM_RENDER_LAYERS LUM_HANDLE_(lum_component, 61)   /* lum_render_layers */
#define LUM_SPRITE_MATERIAL LUM_HANDLE_(lum_component, 62) /* lum_sprite_material */
#define LUM_POST_EFFECT LUM_HANDLE_(lum_component, 63)     /* lum_post_effect */
#define LUM_PARTICLES LUM_HANDLE_(lum_component, 82)       /* lum_particles */

#define LUM_SCENE LUM_HANDLE_(lum_component, 54) /* lum_scene, of <lumina/level.h>: the root of a glTF scene */

/* Built-in meshes. Each is centred, and 1 across; the plane faces +Y, the cone points to it, and the capsule is 2 high.
 */
#define LUM_CUBE LUM_HANDLE_(lum_mesh, 1)
#define LUM_SPHERE LUM_HANDLE_(lum_mesh, 2)
#define LUM_PLANE LUM_HANDLE_(lum_mesh, 3)
#define LUM_CYLINDER LUM_HANDLE_(lum_mesh, 4)
#define LUM_CONE LUM_HANDLE_(lum_mesh, 5)
#define LUM_CAPSULE LUM_HANDLE_(lum_mesh, 6)

typedef enum lum_draw_flags {
    LUM_DRAW_HIDDEN = 1 << 0,
    LUM_DRAW_JUMPS = 1 << 1,     /* it is shown where the last tick left it, and not on its way there */
    LUM_DRAW_NO_SHADOW = 1 << 2, /* a model or a sun casts none */
    LUM_DRAW_PIXELATED = 1 << 3, /* a sprite's pixels keep their edges */
    LUM_DRAW_FLIP_X = 1 << 4,    /* a sprite's image is mirrored */
    LUM_DRAW_FLIP_Y = 1 << 5,
    LUM_DRAW_ADDITIVE = 1 << 6,    /* a sprite adds its light to what is behind it, and hides nothing */
    LUM_DRAW_LITERAL = 1 << 7,     /* a sprite's mark, in the place of `zeros`: a tint of all zeroes is a clear black */
    LUM_DRAW_SHADOW = 1 << 8,      /* a point or a spot light casts shadows */
    LUM_DRAW_OVERLAY = 1 << 9,     /* a camera draws over the one before it, with no background */
    LUM_DRAW_2D = 1 << 10,         /* particles are among the sprites */
    LUM_DRAW_SORT_Y = 1 << 11,     /* a sprite covers those of its layer and its Z that are at a greater Y */
    LUM_DRAW_BLEND_SRGB = 1 << 12, /* a 2D camera blends as Tiled and paint programs do, and not in linear space */
} lum_draw_flags;

typedef struct lum_model {
    lum_asset asset;       /* a model; it appears when it has loaded */
    lum_mesh mesh;         /* or else this */
    lum_material material; /* in the place of its own */
    lum_color tint;        /* multiplies the base colour; an alpha below 1 makes it transparent */
    uint32_t flags;        /* lum_draw_flags */
    uint32_t zeros;        /* LUM_ZEROS_LITERAL, or 0 */
    lum_node node;         /* if not zero, only this node of `asset` is drawn, with the entity in the node's place */
    uint32_t reserved[2];
} lum_model;

enum {
    LUM_MAX_FILTERED_NODES = 63
};

/* A node that is listed stands for its descendants too, and for every other node of its name. */
typedef struct lum_node_filter {
    lum_node nodes[LUM_MAX_FILTERED_NODES]; /* up to the first zero */
    bool shows_only;                        /* those are drawn and the rest are hidden, rather than the reverse */
    uint8_t unused[3];
    uint32_t reserved[1];
} lum_node_filter;

/* A hash of the name, so it is the same in every run and every export, and needs no model to have loaded. NULL gives
 * the zero handle. Any thread. */
LUM_API lum_node lum_node_named(const char *name);

/* Adds a node to an entity's LUM_NODE_FILTER or takes it out, so that it is shown or hidden. It may be called wherever
 * lum_entity_set may, and is deferred as that is. Never parks. */
LUM_API lum_status lum_model_show_node(lum_world *world, lum_entity entity, const char *name, bool is_shown);

/* It looks along its -Z. Without one, the scene is framed whole. */
typedef struct lum_camera {
    float field_of_view; /* from top to bottom; zero is 60 degrees */
    float height;        /* if not zero, the view is orthographic, and this high */
    float near_plane;    /* zero is 0.1 */
    float far_plane;     /* zero is none, or 1,000 for an orthographic view */
    int32_t priority;    /* only the highest is used, or of several with viewports, each that has it */
    uint32_t flags;      /* lum_draw_flags */
    uint32_t reserved[10];
} lum_camera;

/* Where a camera draws, and what. Without one, that is all of the window and every layer. */
typedef struct lum_viewport {
    float x, y, width, height; /* in shares of the target, from its top left; a side of zero reaches its edge */
    lum_texture target;        /* a render texture; zero is the window */
    uint32_t layers;           /* a bit for each that it shows; zero is all */
    int32_t order;             /* a higher one is drawn later */
    uint32_t reserved[8];
} lum_viewport;

/* Which cameras show an entity's model, sprite, tile map, particles or effect. Without one, it is on the first layer.
 */
typedef struct lum_render_layers {
    uint32_t mask; /* a bit for each layer that it is on; zero is the first */
    uint32_t reserved[3];
} lum_render_layers;

typedef enum lum_light_kind {
    LUM_LIGHT_SUN = 0, /* it shines along its -Z */
    LUM_LIGHT_POINT = 1,
    LUM_LIGHT_SPOT = 2, /* it shines along its -Z */
} lum_light_kind;

/* Without one, there is a default sun. */
typedef struct lum_light {
    lum_light_kind kind;
    lum_color color;
    float intensity;   /* default 1, which makes white look white: anywhere for a sun, and 1 away for a point */
    float range;       /* of a point or a spot; zero is ten times the root of its intensity */
    uint32_t flags;    /* lum_draw_flags */
    uint32_t zeros;    /* LUM_ZEROS_LITERAL, or 0 */
    float outer_angle; /* of a spot, from its axis to where it is dark; zero is 45 degrees */
    float inner_angle; /* to where it begins to fade */
    uint32_t reserved[5];
} lum_light;

typedef enum lum_tone_mapping {
    LUM_TONE_MAPPING_NEUTRAL = 0, /* light up to 0.7 is unchanged, and brighter light is compressed toward white */
    LUM_TONE_MAPPING_FILMIC = 1,  /* more contrast, and a longer way to white */
    LUM_TONE_MAPPING_NONE = 2,    /* each channel is clipped */
} lum_tone_mapping;

typedef struct lum_environment {
    lum_color sky, horizon, ground; /* the background, from straight up to straight down */
    lum_color ambient;              /* the light from above; half as much comes from below */
    float fog_distance;             /* at which things are half hidden, in the horizon's colour; zero is no fog */
    float exposure;                 /* default 1 */
    float shadow_distance;          /* from the camera; zero is 40 */
    uint32_t zeros;                 /* LUM_ZEROS_LITERAL, or 0 */
    float bloom;                    /* how much of the light beyond white spreads around it; zero is none */
    lum_tone_mapping tone_mapping;
    uint32_t reserved[10];
} lum_environment;

/* A panorama that is the background and lights the scene, in the place of the environment's sky and ambient colours. */
typedef struct lum_sky {
    lum_asset image; /* equirectangular, and best a Radiance .hdr file */
    float intensity; /* default 1 */
    float rotation;  /* about +Y; at zero the middle of the image is toward -Z */
    uint32_t flags;  /* lum_draw_flags */
    uint32_t zeros;  /* LUM_ZEROS_LITERAL, or 0 */
    uint32_t reserved[10];
} lum_sky;

typedef enum lum_effect_stage {
    LUM_EFFECT_HDR = 0,     /* on each camera's 3D scene, before bloom and tone mapping */
    LUM_EFFECT_DISPLAY = 1, /* on the whole window with its sprites, before the HUD */
} lum_effect_stage;

/* A full-screen pass. See lumina-shaders(7). */
typedef struct lum_post_effect {
    lum_material material; /* whose shader has the function `effect` */
    lum_effect_stage stage;
    int32_t order;  /* within its stage, a higher one runs later */
    uint32_t flags; /* lum_draw_flags */
    uint32_t reserved[3];
} lum_post_effect;

/* An emitter. Its particles are the renderer's, and no part of the world. See lumina-particles(7). */
typedef struct lum_particles {
    lum_asset image;
    lum_texture texture;        /* or else this; with neither, each is a soft dot */
    lum_material material;      /* whose shader has the function `sprite`; may be zero */
    float rate;                 /* particles a second */
    uint32_t burst;             /* a running total: what is added to it is emitted at once */
    float lifetime;             /* in seconds; zero is 1 */
    float speed;                /* along its +Y */
    float spread;               /* the greatest angle from that */
    lum_vec3 extent;            /* they start within this of the entity, along each of its axes */
    lum_vec3 acceleration;      /* in the world's axes */
    float drag;                 /* the share of its speed that each loses in a short while, for each second */
    float size, end_size;       /* the defaults are 0.1, and the same as the first */
    lum_color color, end_color; /* the defaults are white, and the first with no alpha */
    float intensity;            /* multiplies the light; default 1 */
    float spin;                 /* the most radians a second, either way */
    float variation;            /* the share by which each one's lifetime, speed and size may be less */
    int32_t layer;              /* with LUM_DRAW_2D, as a sprite's */
    uint32_t flags;             /* lum_draw_flags */
    uint32_t zeros;             /* LUM_ZEROS_LITERAL, or 0 */
    uint32_t reserved[14];
} lum_particles;

/* Pixels of an image, from its top left. With no width it is the whole. */
typedef struct lum_rectangle {
    uint16_t x, y, width, height;
} lum_rectangle;

/* It lies in the X-Y plane, with +Y up, and is drawn over the models.
 *
 * A higher layer covers a lower, and within a layer a greater Z in the world covers a lesser. At one Z, tile maps are
 * at the bottom, then come the sprites without LUM_DRAW_SORT_Y, and then those with it, the lowest Y on top. Sprites
 * that still tie are grouped by image, and then go by the low 32 bits of their entities' handles. */
typedef struct lum_sprite {
    lum_asset image;
    lum_texture texture; /* or else this; with neither it is a plain rectangle */
    lum_color tint;
    lum_rectangle region;
    lum_vec2 size;  /* in units; zero is one for each pixel of the region */
    lum_vec2 pivot; /* the point that is at its position, from its centre, in sizes: (0, -0.5) is its feet */
    int32_t layer;  /* a higher one covers a lower */
    uint32_t flags; /* lum_draw_flags */
} lum_sprite;

typedef struct lum_sprite_material {
    lum_material material; /* whose shader has the function `sprite` */
    uint32_t reserved[2];
} lum_sprite_material;

/* What the sprites are seen through. Without one, the origin is in the middle and a unit is a point of the window. */
typedef struct lum_camera_2d {
    float zoom;            /* points for a unit; zero is 1 */
    float height;          /* if not zero, the zoom is such that the view is this many units high */
    lum_color background;  /* where there is no 3D scene */
    int32_t priority;      /* as that of a lum_camera */
    uint32_t flags;        /* lum_draw_flags */
    uint32_t zeros;        /* LUM_ZEROS_LITERAL, or 0 */
    float width;           /* the same as `height`, across. With both, the view keeps that shape, between black bars */
    float pixels_per_unit; /* of the art. If not zero, the zoom is rounded down to a whole multiple of it */
    uint32_t reserved[5];
} lum_camera_2d;

typedef struct lum_ray {
    lum_vec3 origin;
    lum_vec3 direction; /* of length 1 */
} lum_ray;

/* What is under the pointer, for a camera whose transform in the world is `eye`. Without a window it is what is in the
 * middle. Any thread. */
LUM_API lum_ray lum_camera_ray(const lum_camera *camera, const lum_transform *eye, lum_pointer pointer);
LUM_API lum_vec3 lum_camera_2d_point(const lum_camera_2d *camera, const lum_transform *eye, lum_pointer pointer);

/* The pointer as those two need it for a camera with a viewport: as if that were the whole window. Any thread. */
LUM_API lum_pointer lum_viewport_pointer(const lum_viewport *viewport, lum_pointer pointer);

LUM_END_DECLS

#endif
