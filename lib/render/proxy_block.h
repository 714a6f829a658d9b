/* Blocks of proxies, which are the renderer's copies of models and sprites. A block stands for one chunk of one of the
 * world's tables, which is also what the world tracks changes by. RENDER fills a new block for each chunk that has
 * changed, and from then on it is the render queue's. */
#pragma once

#include "animation/pose_inputs.h"
#include "base/list.h"
#include "base/spinlock.h"
#include "render/render_math.h"
#include "world/handle_table.h"
#include "world/table.h"

typedef enum lum_block_kind {
    LUM_MODELS,
    LUM_SPRITES,
    LUM_BLOCK_KINDS
} lum_block_kind;

enum {
    LUM_MAX_BLOCKS = 8192, /* of each kind; so many instances fill the largest buffer that every device can bind */

    /* In a key, beside lum_draw_flags. */
    LUM_KEY_FADED = 1 << 16,
    LUM_KEY_MIRRORED = 1 << 17,
    LUM_KEY_ANIMATED = 1 << 18,
    LUM_KEY_FILTER_SHIFT = 24, /* the bits from here up are of lum_node_filter_hash */
};

/* What those that are drawn together have in common. */
typedef struct lum_key {
    uint64_t source; /* the id of an asset, a mesh or a texture */
    uint64_t material;
    uint64_t flags;
    lum_node node;
    uint32_t layers; /* a mask */
    int32_t layer;   /* a sprite's */
} lum_key;

/* What tells whether some sprites need sorting. */
typedef struct lum_sprite_sequence {
    uint32_t first_rank, last_rank, z; /* the third is the first sprite's */
    bool is_ascending, has_one_z;      /* the first of their ranks */
} lum_sprite_sequence;

typedef struct lum_run {
    lum_key key;
    uint32_t first, count;
    lum_sprite_sequence sequence;
    uint32_t filter;      /* its index among the block's, if the key has one */
    uint32_t destination; /* the render queue's, as is the next: of its first sprite, within its batch */
    struct lum_draw_batch *batch;
} lum_run;

/* The bounding spheres of four instances. One whose radius is NaN fails every test. */
typedef struct lum_sphere_quad {
    float x[4], y[4], z[4], radius[4];
    uint32_t instances[4], batches[4]; /* an instance's number is its slot's first, and its place in the block */
} lum_sphere_quad;

typedef struct lum_block lum_block;
struct lum_block {
    union {
        lum_gpu_instance models[LUM_CHUNK_ROWS];
        struct {
            lum_gpu_sprite sprites[LUM_CHUNK_ROWS];
            uint32_t ranks[LUM_CHUNK_ROWS]; /* of lum_entity_rank */
            uint32_t zs[LUM_CHUNK_ROWS];    /* of lum_sortable_float; only for a run that has more than one */
        };
    };
    uint32_t count, run_count;
    lum_vector filters; /* of lum_node_filter */
    lum_vector parameter_sections;
    lum_block *next; /* in the pool */

    /* The render queue's, for models. */
    uint32_t slot;
    uint32_t frames_to_settle; /* at 0 it may go into the octree */
    bool is_measured, is_settled;
    lum_link link; /* among those that are not settled */
    lum_sphere bounds;
    uint64_t palette_frame, parameter_frame; /* for which the next two hold */
    uint32_t palettes[LUM_CHUNK_ROWS], first_parameter;
    lum_sphere_quad spheres[LUM_CHUNK_ROWS / 4];

    lum_run runs[LUM_CHUNK_ROWS];

    /* If its models are animated: a lum_pose_inputs for each, and then the copies of components that those point to. */
    lum_vector pose_inputs;
};

/* All zeroes is empty. Any thread. */
typedef struct lum_block_pool {
    lum_spinlock lock;
    lum_block *free;
    size_t free_count, taken_count;
} lum_block_pool;

/* Returns NULL after lum_fail. */
lum_block *lum_block_take(lum_block_pool *pool);

/* Accepts NULL. */
void lum_block_give_back(lum_block_pool *pool, lum_block *block);
void lum_block_pool_free(lum_block_pool *pool);

/* What breaks ties in the order of drawing. Saves and rewinds keep it, and no two entities share it. */
static LUM_INLINE uint32_t lum_entity_rank(uint64_t id)
{
    return (uint32_t)id | (id & LUM_LOCAL_HANDLE ? UINT32_C(1) << 31 : 0);
}

/* These are in the order of the floats, and equal for both zeroes. Only a NaN can give 0 or UINT32_MAX. */
static LUM_INLINE uint32_t lum_sortable_float(float value)
{
    uint32_t bits;
    value += 0.0f;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ (-(bits >> 31) | UINT32_C(1) << 31);
}

static inline bool lum_key_has_filter(const lum_key *key)
{
    return key->flags >> LUM_KEY_FILTER_SHIFT;
}

static LUM_INLINE bool lum_keys_equal(const lum_key *a, const lum_key *b)
{
    return !((a->source ^ b->source) | (a->material ^ b->material) | (a->flags ^ b->flags) | (a->node.id ^ b->node.id) |
             (a->layers ^ b->layers) | (uint32_t)(a->layer ^ b->layer));
}

static LUM_INLINE uint64_t lum_key_hash(const lum_key *key)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15), first = (key->source + key->node.id) * odd;
    const uint64_t second = (first ^ first >> 29 ^ key->material) * odd;
    const uint64_t third = (second ^ second >> 29 ^ key->flags) * odd;
    return (third ^ third >> 29 ^ ((uint64_t)key->layers << 32 | (uint32_t)key->layer)) * odd;
}
