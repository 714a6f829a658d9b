/* Factors and solves a tree of joints, by Gaussian elimination from the leaves in.
 *
 * Each body has a 6 by 6 inverse inertia. Eliminating a joint changes that of its inner body into what it is with the
 * outer one, and all beyond, attached: the inverse of Featherstone's articulated inertia. A solve goes in, to find each
 * row's impulse as if no later row gave any, and then out, to allow for those that do. */
#include "physics/joint_tree.h"

static const char what[] = "a tree of joints";

/* Each row yields by this fraction, which the iterations make up for. A chain that is taut between two walls would
 * otherwise be singular. */
static const float regularization = 1e-4f;

typedef struct node {
    lum_solver_body *body;
    lum_velocity per_force[3], per_torque[3]; /* its inverse inertia */
    lum_velocity velocity, impulse;           /* within a solve */
    uint32_t root;                            /* for union-find */
    uint32_t degree, joints; /* how many of its joints are left, and the exclusive or of their indices */
} node;

typedef struct tree_row {
    lum_row *row;
    node *a, *b;
    lum_velocity response_a, response_b; /* to a unit impulse, while every earlier row holds */
    float mass, impulse;
} tree_row;

static LUM_INLINE void add_scaled(lum_velocity *sum, lum_velocity part, float scale)
{
    sum->linear += part.linear * scale;
    sum->angular += part.angular * scale;
}

static node *node_of(const lum_joint_tree *tree, const lum_solver_body *body)
{
    return &LUM_ITEMS(&tree->nodes, node)[body->node];
}

/* An index that another island or step has left leads to another body, or to none. */
static void add_node(lum_joint_tree *tree, lum_solver_body *body)
{
    const uint32_t count = (uint32_t)LUM_ITEM_COUNT(&tree->nodes, node);
    if (body->node < count && node_of(tree, body)->body == body)
        return;
    body->node = count;
    tree->nodes.length += sizeof(node);
    node *added = node_of(tree, body);
    *added = (node){ body, .root = count };
    for (int i = 0; i < 3; i++) {
        added->per_force[i].linear[i] = body->inverse_mass[i];
        added->per_torque[i].angular = body->inverse_inertia.axes[i];
    }
}

static node *find_root(node *nodes, uint32_t index)
{
    while (nodes[index].root != index)
        index = nodes[index].root = nodes[nodes[index].root].root;
    return &nodes[index];
}

static void add_unless_loop(lum_joint_tree *tree, const lum_constraint *joint, uint32_t index)
{
    add_node(tree, joint->a);
    add_node(tree, joint->b);
    node *nodes = LUM_ITEMS(&tree->nodes, node);
    node *root_a = find_root(nodes, joint->a->node), *root_b = find_root(nodes, joint->b->node);
    if (root_a == root_b)
        return;
    root_a->root = root_b->root;
    node *a = node_of(tree, joint->a), *b = node_of(tree, joint->b);
    a->degree++;
    b->degree++;
    a->joints ^= index;
    b->joints ^= index;
}

static LUM_INLINE lum_velocity response_of(const node *self, lum_vec3a force, lum_vec3a torque)
{
    lum_velocity response = { 0 };
    for (int i = 0; i < 3; i++) {
        add_scaled(&response, self->per_force[i], force[i]);
        add_scaled(&response, self->per_torque[i], torque[i]);
    }
    return response;
}

/* The speed along `row` that a unit impulse along `other` gives. */
static LUM_INLINE float coupling(const lum_row *row, const tree_row *other)
{
    return lum_sum(row->linear * (other->response_a.linear + other->response_b.linear) +
                   row->angular_a * other->response_a.angular + row->angular_b * other->response_b.angular);
}

/* The rows from `first` up to it are those of the same joint. */
static void factor_row(tree_row *self, const tree_row *first)
{
    const lum_row *row = self->row;
    self->response_a = response_of(self->a, row->linear, row->angular_a);
    self->response_b = response_of(self->b, row->linear, row->angular_b);
    for (const tree_row *earlier = first; earlier < self; earlier++) {
        const float part = coupling(row, earlier) * earlier->mass;
        add_scaled(&self->response_a, earlier->response_a, -part);
        add_scaled(&self->response_b, earlier->response_b, -part);
    }
    self->mass = 1 / (fabsf(coupling(row, self)) + regularization / row->mass);
}

static void attach(node *inner, const tree_row *row)
{
    const lum_velocity response = row->a == inner ? row->response_a : row->response_b;
    for (int i = 0; i < 3; i++) {
        add_scaled(&inner->per_force[i], response, -response.linear[i] * row->mass);
        add_scaled(&inner->per_torque[i], response, -response.angular[i] * row->mass);
    }
}

/* Takes away a leaf's one joint, and returns the node at its other end. */
static node *eliminate(lum_joint_tree *tree, node *leaf, lum_constraint *joint)
{
    node *a = node_of(tree, joint->a), *b = node_of(tree, joint->b), *inner = a == leaf ? b : a;
    tree_row *first = LUM_ITEMS(&tree->rows, tree_row) + LUM_ITEM_COUNT(&tree->rows, tree_row), *end = first;
    for (lum_row *row = joint->rows; row < joint->rows + joint->row_count && lum_row_is_lock(row); row++) {
        if (row->mass == 0)
            continue;
        *end = (tree_row){ row, a, .b = b };
        factor_row(end++, first);
    }
    for (const tree_row *row = first; row < end; row++)
        attach(inner, row);
    tree->rows.length += (size_t)(end - first) * sizeof *first;
    inner->joints ^= leaf->joints;
    inner->degree--;
    leaf->degree--;
    return inner;
}

/* One pass of the iterations solves a joint that is alone. */
bool lum_joint_tree_factor(lum_joint_tree *tree, lum_constraint *joints, size_t count)
{
    tree->nodes.length = tree->rows.length = 0;
    if (count < 2)
        return true;
    if (!lum_vector_reserve(&tree->nodes, 2 * count * sizeof(node), what) ||
        !lum_vector_reserve(&tree->rows, count * LUM_JOINT_LOCKS * sizeof(tree_row), what))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (joints[i].row_count && lum_row_is_lock(joints[i].rows))
            add_unless_loop(tree, &joints[i], i);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&tree->nodes, node); i++)
        for (node *leaf = &LUM_ITEMS(&tree->nodes, node)[i]; leaf->degree == 1;)
            leaf = eliminate(tree, leaf, &joints[leaf->joints]);
    return true;
}

static LUM_INLINE void solve_inward(tree_row *self, float target)
{
    self->impulse = (target - lum_row_speed(self->row, &self->a->velocity, &self->b->velocity)) * self->mass;
    add_scaled(&self->a->velocity, self->response_a, self->impulse);
    add_scaled(&self->b->velocity, self->response_b, -self->impulse);
}

static LUM_INLINE void solve_outward(tree_row *self)
{
    const lum_row *row = self->row;
    lum_velocity *a = &self->a->impulse, *b = &self->b->impulse;
    self->impulse -= self->mass * lum_sum(self->response_a.linear * a->linear + self->response_a.angular * a->angular -
                                          self->response_b.linear * b->linear - self->response_b.angular * b->angular);
    add_scaled(a, (lum_velocity){ row->linear, row->angular_a }, self->impulse);
    add_scaled(b, (lum_velocity){ row->linear, row->angular_b }, -self->impulse);
}

/* Leaves each row's impulse, and in each node's velocity the change that these make. */
static void find_impulses(const lum_joint_tree *tree, bool is_correction)
{
    node *nodes = LUM_ITEMS(&tree->nodes, node);
    tree_row *rows = LUM_ITEMS(&tree->rows, tree_row);
    const size_t node_count = LUM_ITEM_COUNT(&tree->nodes, node), row_count = LUM_ITEM_COUNT(&tree->rows, tree_row);
    for (size_t i = 0; i < node_count; i++) {
        nodes[i].velocity = is_correction ? nodes[i].body->correction : nodes[i].body->velocity;
        nodes[i].impulse = (lum_velocity){ 0 };
    }
    for (size_t i = 0; i < row_count; i++)
        solve_inward(&rows[i], is_correction ? rows[i].row->correction_target : rows[i].row->target);
    for (size_t i = row_count; i--;)
        solve_outward(&rows[i]);
    for (size_t i = 0; i < node_count; i++)
        nodes[i].velocity =
            (lum_velocity){ nodes[i].impulse.linear * nodes[i].body->inverse_mass,
                            lum_mat34_vector(&nodes[i].body->inverse_inertia, nodes[i].impulse.angular) };
}

void lum_joint_tree_solve_velocities(const lum_joint_tree *tree)
{
    if (!tree->rows.length)
        return;
    find_impulses(tree, false);
    node *nodes = LUM_ITEMS(&tree->nodes, node);
    tree_row *rows = LUM_ITEMS(&tree->rows, tree_row);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&tree->nodes, node); i++)
        add_scaled(&nodes[i].body->velocity, nodes[i].velocity, 1);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&tree->rows, tree_row); i++)
        rows[i].row->impulse += rows[i].impulse;
}

/* A chain that is nearly straight can shorten only by turning its links far, and the rows are true of small turns. */
void lum_joint_tree_solve_positions(const lum_joint_tree *tree, float most_spin)
{
    if (!tree->rows.length)
        return;
    find_impulses(tree, true);
    node *nodes = LUM_ITEMS(&tree->nodes, node);
    float spin = most_spin;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&tree->nodes, node); i++)
        spin = lum_max(lum_length(nodes[i].velocity.angular), spin);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&tree->nodes, node); i++)
        add_scaled(&nodes[i].body->correction, nodes[i].velocity, most_spin / spin);
}

void lum_joint_tree_free(lum_joint_tree *tree)
{
    lum_vector_free(&tree->nodes);
    lum_vector_free(&tree->rows);
}
