/* Looks up clips and nodes, and explains a name that is not found. */
#include "animation/names.h"

#include "base/status.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

lum_status lum_name_copy(char *to, size_t size, const char *name, const char *what)
{
    if (!name || !*name)
        return lum_fail(LUM_ERROR_INVALID, "%s needs a name", what);
    if (strlen(name) >= size)
        return lum_fail(LUM_ERROR_INVALID, "the name of %s is past the limit of %zu bytes", what, size - 1);
    memset(to, 0, size);
    memcpy(to, name, strlen(name) + 1);
    return LUM_OK;
}

static bool is_exact(const char *a, const char *b)
{
    return strncmp(a, b, LUM_NAME_SIZE) == 0;
}

uint32_t lum_clip_find(const lum_model_data *model, const char *name, uint32_t index)
{
    const bool is_known = index < model->animation_count;
    if (!*name || (is_known && is_exact(model->animations[index].name, name)))
        return is_known ? index : LUM_NO_INDEX;
    uint32_t found = LUM_NO_INDEX;
    for (uint32_t i = model->animation_count; i--;)
        if (lum_names_match(model->animations[i].name, name, LUM_NAME_SIZE) &&
            (found == LUM_NO_INDEX || is_exact(model->animations[i].name, name)))
            found = i;
    return found;
}

static bool is_joint(const lum_model_data *model, uint32_t node)
{
    for (const lum_skin_data *skin = model->skins; skin && skin < model->skins + model->skin_count; skin++)
        for (uint32_t i = 0; i < skin->joint_count; i++)
            if (skin->joints[i].node == node)
                return true;
    return false;
}

/* Blender lets a mesh and a bone share a name. The node of a skinned mesh does not even move that mesh. */
static int rank_of(const lum_model_data *model, uint32_t node, const char *name)
{
    return 4 * (model->nodes[node].skin == LUM_NO_INDEX) + 2 * is_exact(model->nodes[node].name, name) +
           is_joint(model, node);
}

uint32_t lum_node_find(const lum_model_data *model, const char *name)
{
    uint32_t found = LUM_NO_INDEX;
    for (uint32_t i = 0; i < model->node_count; i++)
        if (lum_names_match(model->nodes[i].name, name, LUM_NAME_SIZE) &&
            (found == LUM_NO_INDEX || rank_of(model, i, name) > rank_of(model, found, name)))
            found = i;
    return found;
}

static const char *clip_name(const lum_model_data *model, uint32_t index)
{
    return model->animations[index].name;
}

static const char *node_name(const lum_model_data *model, uint32_t index)
{
    return model->nodes[index].name;
}

/* Lists as many as fit, those that begin as `wanted` does first. */
static lum_status refuse_name(const lum_model_data *model, const char *kind, const char *wanted, uint32_t count,
                              const char *(*name_of)(const lum_model_data *model, uint32_t index))
{
    char buffer[224], rest[32] = "";
    lum_text names = LUM_TEXT_IN(buffer);
    uint32_t listed = 0;
    for (size_t i = 0; i < 2 * (size_t)count; i++) {
        const char *name = name_of(model, (uint32_t)(i % count));
        if ((strncasecmp(name, wanted, 3) == 0) != (i < count) || names.length + 2 + strlen(name) > names.capacity)
            continue;
        lum_text_add_string(&names, listed++ ? ", " : "");
        lum_text_add_string(&names, name);
    }
    if (listed < count)
        snprintf(rest, sizeof rest, " and %u more", count - listed);
    return lum_fail(LUM_ERROR_INVALID, "its model has no %s \"%.63s\", only %s%s", kind, wanted,
                    lum_text_string(&names), rest);
}

lum_status lum_clip_refuse(const lum_model_data *model, const char *name, uint32_t index)
{
    if (!*name || !model->animation_count)
        return lum_fail(LUM_ERROR_INVALID, "its model has %u clips, and so none of index %u", model->animation_count,
                        *name ? 0 : index);
    return refuse_name(model, "clip", name, model->animation_count, clip_name);
}

lum_status lum_node_require(const lum_model_data *model, const char *name, uint32_t *node)
{
    *node = lum_node_find(model, name);
    return *node != LUM_NO_INDEX ? LUM_OK : refuse_name(model, "bone", name, model->node_count, node_name);
}
