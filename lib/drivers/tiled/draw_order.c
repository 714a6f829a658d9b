/* Makes the sprites of an object layer cover each other as they do in Tiled.
 *
 * They all have the layer's number, so that a game's own sprites can join them. A layer that is drawn top down sorts by
 * Y. Tiled draws objects of equal Y in the file's order and the renderer does not, so where those overlap, the later
 * one is moved down by too little to see. A layer in manual order goes by Z. */
#include "drivers/tiled/reader.h"

#include <stdlib.h>

enum {
    MOST_COMPARED = 256 /* earlier objects of the same Y, for each */
};

static const float y_step = 1.0f / 256, z_step = 1.0f / 65536;

typedef struct extent {
    float y, left, right;
    uint32_t node;
    uint32_t steps;
} extent;

static int from_the_top(const void *first, const void *second)
{
    const extent *a = first, *b = second;
    return a->y != b->y ? (a->y < b->y) - (a->y > b->y) : (a->node > b->node) - (a->node < b->node);
}

/* That of one which is turned is only a bound. */
static extent extent_of(const lum_tiled *tiled, uint32_t node)
{
    const lum_transform *transform = &tiled->nodes[node].transform;
    const lum_map_object *object = &tiled->contents[node].object->component;
    const bool is_turned = transform->rotation.z != 0;
    const float middle = transform->position.x + (is_turned ? 0 : object->center.x);
    const float reach = fabsf(object->size.x) / 2 +
                        (is_turned ? fabsf(object->size.y) / 2 + fabsf(object->center.x) + fabsf(object->center.y) : 0);
    return (extent){ transform->position.y, middle - reach, middle + reach, .node = node };
}

void lum_tiled_order_by_y(lum_tiled *tiled, uint32_t first, uint32_t end)
{
    extent *extents = lum_tiled_scratch(&tiled->in, end - first, sizeof *extents);
    size_t count = 0;
    if (!extents)
        return;
    for (uint32_t node = first; node < end; node++)
        if (tiled->contents[node].sprite)
            extents[count++] = extent_of(tiled, node);
    qsort(extents, count, sizeof *extents, from_the_top);
    for (size_t i = 0; i < count; i++) {
        extent *own = &extents[i];
        for (size_t k = i; k-- && i - k <= MOST_COMPARED && extents[k].y == own->y;)
            if (extents[k].left < own->right && own->left < extents[k].right)
                own->steps = LUM_MIN(LUM_MAX(own->steps, extents[k].steps + 1), MOST_COMPARED / 4);
        tiled->nodes[own->node].transform.position.y -= (float)own->steps * y_step;
    }
}

/* IDs ascend unless the artist has changed the order. Following them leaves the rest in place when one is deleted. */
void lum_tiled_order_by_index(lum_tiled *tiled, uint32_t first, uint32_t end)
{
    for (uint32_t node = first, rank = 0; node < end; node++) {
        const lum_map_node *contents = &tiled->contents[node];
        const uint32_t id = contents->object->component.id;
        if (!contents->sprite && !contents->grid)
            continue;
        rank = LUM_MAX(rank + 1, id < LUM_TILED_MAX_NODES ? id : 0);
        tiled->nodes[node].transform.position.z = (float)rank * z_step;
    }
}
