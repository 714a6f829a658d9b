/* Fits a ragdoll to a skeleton.
 *
 * Each vertex counts for the joint that moves it most, which gives every bone a box. The large ones become limbs, and
 * the rest, such as fingers, join the limb above them. Rigs that were made for IK often have feet that are not beneath
 * their legs, so a limb with none above it is joined to whichever is nearest. */
#include "animation/ragdoll_plan.h"

#include "animation/skeleton.h"
#include "base/memory.h"
#include "base/status.h"
#include "scene/node_transforms.h"

#include <stdlib.h>

enum {
    MOST_CHOSEN = 20
};

/* As shares of the model's longest side: the least thickness of a box, and the side of a cube that is too small. */
static const float least_thickness = 0.025f, least_side = 0.05f;

typedef struct bone {
    lum_transform rest; /* relative to the model */
    lum_bounds box;     /* in its own axes */
    bool has_box, is_limb;
    uint32_t limb; /* its own, or the nearest above it, or LUM_NO_INDEX */
} bone;

typedef struct fitting {
    const lum_model_data *model;
    bone *bones;
    float side; /* the model's longest */
} fitting;

static lum_vec3 clamp_to(lum_bounds box, lum_vec3 point)
{
    return lum_vec3_make(lum_clamp(point.x, box.min.x, box.max.x), lum_clamp(point.y, box.min.y, box.max.y),
                         lum_clamp(point.z, box.min.z, box.max.z));
}

static void add_point(bone *self, lum_vec3 p)
{
    const lum_vec3 min = self->has_box ? self->box.min : p, max = self->has_box ? self->box.max : p;
    self->box = (lum_bounds){ { lum_min(min.x, p.x), lum_min(min.y, p.y), lum_min(min.z, p.z) },
                              { lum_max(max.x, p.x), lum_max(max.y, p.y), lum_max(max.z, p.z) } };
    self->has_box = true;
}

/* `box` is in the axes of `from`. */
static void add_box(bone *self, const bone *from, lum_bounds box)
{
    for (int i = 0; i < 8; i++) {
        const lum_vec3 corner = { i & 1 ? box.max.x : box.min.x, i & 2 ? box.max.y : box.min.y,
                                  i & 4 ? box.max.z : box.min.z };
        add_point(self, lum_point_within(&self->rest, lum_transform_point(&from->rest, corner)));
    }
}

static void add_skinned_mesh(const fitting *work, const lum_mesh_data *mesh, const lum_skin_data *skin)
{
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const lum_influence *influence = &mesh->influences[i];
        int most = 0;
        for (int k = 1; k < 4; k++)
            most = influence->weights[k] > influence->weights[most] ? k : most;
        const lum_joint_data *joint = &skin->joints[influence->joints[most]];
        const lum_affine unbind = lum_joint_unbind(joint);
        add_point(&work->bones[joint->node], lum_affine_point(&unbind, mesh->positions[i]));
    }
}

/* In a skinned model one counts only if it is centred within its parent's box, as a helmet is and a sword is not. */
static void add_rigid_mesh(const fitting *work, const lum_mesh_data *mesh, uint32_t node)
{
    bone *own = &work->bones[node];
    const uint32_t above = work->model->nodes[node].parent;
    if (!work->model->skin_count)
        add_box(own, own, mesh->bounds);
    if (!work->model->skin_count || above == LUM_NO_INDEX || !work->bones[above].has_box)
        return;
    bone *parent = &work->bones[above];
    const lum_vec3 center = lum_transform_point(&work->model->nodes[node].transform,
                                                lum_vec3_lerp(mesh->bounds.min, mesh->bounds.max, 0.5f));
    if (lum_vec3_distance(center, clamp_to(parent->box, center)) == 0)
        add_box(parent, own, mesh->bounds);
}

static void measure_bones(const fitting *work)
{
    const lum_model_data *model = work->model;
    for (uint32_t i = 0; i < model->node_count; i++) {
        const lum_node_data *node = &model->nodes[i];
        work->bones[i].rest = node->parent == LUM_NO_INDEX
                                  ? node->transform
                                  : lum_transform_combine(&work->bones[node->parent].rest, &node->transform);
        for (uint32_t k = 0; node->skin != LUM_NO_INDEX && k < node->mesh_count; k++)
            add_skinned_mesh(work, &model->meshes[node->first_mesh + k], &model->skins[node->skin]);
    }
    for (uint32_t i = 0; i < model->node_count; i++)
        for (uint32_t k = 0; model->nodes[i].skin == LUM_NO_INDEX && k < model->nodes[i].mesh_count; k++)
            add_rigid_mesh(work, &model->meshes[model->nodes[i].first_mesh + k], i);
}

static lum_vec3 size_of(const fitting *work, const bone *self)
{
    const lum_vec3 size = lum_vec3_subtract(self->box.max, self->box.min);
    const float least = least_thickness * work->side / lum_max(lum_vec3_largest(self->rest.scale), 1e-20f);
    return lum_vec3_make(lum_max(size.x, least), lum_max(size.y, least), lum_max(size.z, least));
}

static float volume_of(const fitting *work, const bone *self)
{
    const lum_vec3 size = lum_vec3_multiply(size_of(work, self), self->rest.scale);
    return fabsf(size.x * size.y * size.z);
}

static void choose_largest(const fitting *work)
{
    const float side = least_side * work->side;
    for (int count = 0; count < MOST_CHOSEN; count++) {
        bone *largest = NULL;
        float most = side * side * side;
        for (bone *each = work->bones; each < work->bones + work->model->node_count; each++) {
            if (each->has_box && !each->is_limb && volume_of(work, each) > most) {
                most = volume_of(work, each);
                largest = each;
            }
        }
        if (!largest)
            return;
        largest->is_limb = true;
    }
}

/* With `covers_all`, a small bone with no limb above it becomes one too, or its vertices would be left behind. */
static void list_limbs(const fitting *work, lum_ragdoll_plan *plan, bool covers_all)
{
    uint32_t spare = covers_all ? LUM_MAX_RAGDOLL_BONES - MOST_CHOSEN : 0;
    for (uint32_t i = 0; i < work->model->node_count; i++) {
        bone *self = &work->bones[i];
        const uint32_t parent = work->model->nodes[i].parent;
        const uint32_t above = self->limb = parent == LUM_NO_INDEX ? LUM_NO_INDEX : work->bones[parent].limb;
        if (!self->is_limb && self->has_box && above == LUM_NO_INDEX && spare) {
            self->is_limb = true;
            spare--;
        }
        if (self->is_limb)
            plan->limbs[self->limb = plan->count++] = (lum_limb){ i, above, above != LUM_NO_INDEX, .rest = self->rest };
        else if (self->has_box && above != LUM_NO_INDEX)
            add_box(&work->bones[plan->limbs[above].node], self, self->box);
    }
    for (lum_limb *limb = plan->limbs; limb < plan->limbs + plan->count; limb++) {
        const bone *self = &work->bones[limb->node];
        limb->center = lum_vec3_lerp(self->box.min, self->box.max, 0.5f);
        limb->size = size_of(work, self);
        limb->volume = volume_of(work, self);
    }
}

static uint32_t top_of(const lum_ragdoll_plan *plan, uint32_t limb)
{
    while (plan->limbs[limb].parent != LUM_NO_INDEX)
        limb = plan->limbs[limb].parent;
    return limb;
}

static uint32_t top_of_largest_tree(const lum_ragdoll_plan *plan)
{
    float volumes[LUM_MAX_RAGDOLL_BONES] = { 0 };
    uint32_t largest = 0;
    for (uint32_t i = 0; i < plan->count; i++) {
        const uint32_t top = top_of(plan, i);
        volumes[top] += plan->limbs[i].volume;
        largest = volumes[top] > volumes[largest] ? top : largest;
    }
    return largest;
}

/* From the origin of one to the box of the other. */
static float gap_between(const fitting *work, const lum_limb *limb, const lum_limb *other)
{
    const lum_vec3 nearest =
        clamp_to(work->bones[other->node].box, lum_point_within(&other->rest, limb->rest.position));
    return lum_vec3_distance(lum_transform_point(&other->rest, nearest), limb->rest.position);
}

/* A step of Prim's algorithm. Returns false once all are joined to the root. */
static bool join_nearest(const fitting *work, lum_ragdoll_plan *plan)
{
    lum_limb *loose = NULL;
    uint32_t parent = 0;
    float least = INFINITY;
    for (uint32_t i = 0; i < plan->count; i++) {
        for (uint32_t k = 0; i != plan->root && plan->limbs[i].parent == LUM_NO_INDEX && k < plan->count; k++) {
            const float gap = gap_between(work, &plan->limbs[i], &plan->limbs[k]);
            if (gap < least && top_of(plan, k) == plan->root) {
                loose = &plan->limbs[i];
                parent = k;
                least = gap;
            }
        }
    }
    if (loose)
        loose->parent = parent;
    return loose;
}

lum_status lum_ragdoll_plan_make(lum_ragdoll_plan *plan, const lum_model_data *model, const uint32_t *nodes,
                                 size_t node_count)
{
    const fitting work = { model, lum_allocate(model->node_count + 1, sizeof(bone), "a ragdoll"),
                           lum_vec3_largest(lum_vec3_subtract(model->bounds.max, model->bounds.min)) };
    if (!work.bones)
        return lum_error_status();
    measure_bones(&work);
    for (size_t i = 0; i < node_count; i++)
        work.bones[nodes[i]].is_limb = true;
    if (!node_count)
        choose_largest(&work);
    plan->count = 0;
    list_limbs(&work, plan, !node_count);
    plan->root = top_of_largest_tree(plan);
    while (join_nearest(&work, plan)) {
    }
    free(work.bones);
    return plan->count ? LUM_OK : lum_fail(LUM_ERROR_INVALID, "its model has no meshes to fit bodies to");
}
