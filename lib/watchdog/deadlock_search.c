/* Searches the wait graph for deadlocks, and for what holds a thread up. Both searches keep their state in the nodes,
 * since a chain of waits may be longer than a stack is deep. */
#include "watchdog/deadlock_search.h"

typedef enum mark {
    UNSEEN,
    ON_PATH,
    DONE
} mark;

/* Follows `from` back from `last` to `first`, or to the start of the search. */
static void collect(lum_chain *chain, const lum_wait_node *first, const lum_wait_node *last)
{
    const lum_actor *reversed[LUM_MAX_CHAIN];
    chain->length = 0;
    for (const lum_wait_node *node = last; node; node = node == first ? NULL : node->from)
        if (node->actor && chain->length++ < LUM_MAX_CHAIN)
            reversed[chain->length - 1] = node->actor;
    const size_t kept = LUM_MIN(chain->length, LUM_MAX_CHAIN);
    for (size_t i = 0; i < kept; i++)
        chain->actors[i] = reversed[kept - 1 - i];
}

static lum_wait_node *enter(lum_wait_node *node, lum_wait_node *from)
{
    node->mark = ON_PATH;
    node->from = from;
    node->cursor = node->edges;
    return node;
}

size_t lum_waits_find_cycles(lum_dump *dump, lum_chain *cycles, size_t most)
{
    size_t count = 0;
    LUM_LIST_FOR_EACH(link, &dump->actors) {
        lum_wait_node *root = LUM_VIEW(lum_actor, link)->node;
        for (lum_wait_node *node = root->mark == UNSEEN ? enter(root, NULL) : NULL; node;) {
            const lum_edge *edge = node->cursor;
            if (!edge) {
                node->mark = DONE;
                node = node->from;
                continue;
            }
            node->cursor = edge->next;
            if (edge->firm && edge->to->mark == UNSEEN) {
                node = enter(edge->to, node);
            } else if (edge->firm && edge->to->mark == ON_PATH) {
                if (count < most)
                    collect(&cycles[count], edge->to, node);
                count += count >= most || cycles[count].length > 0;
            }
        }
    }
    return count;
}

/* Breadth first. Links what it reaches through `next_found`, and returns the farthest actor's node. */
static const lum_wait_node *reach(lum_wait_node *start)
{
    const lum_wait_node *farthest = start;
    lum_wait_node *last = start;
    start->reached = true;
    start->from = NULL;
    for (lum_wait_node *node = start; node; node = node->next_found) {
        farthest = node->actor ? node : farthest;
        for (const lum_edge *edge = node->edges; edge; edge = edge->next) {
            if (edge->to->reached)
                continue;
            edge->to->reached = true;
            edge->to->from = node;
            last = last->next_found = edge->to;
        }
    }
    return farthest;
}

static bool is_end(const lum_wait_node *node)
{
    for (const lum_edge *edge = node->edges; edge; edge = edge->next)
        if (edge->to->actor || edge->to->edges)
            return false;
    return node->actor != NULL;
}

static bool repeats(const lum_chain *chains, size_t count, const lum_actor *actor)
{
    for (size_t i = 0; i < count; i++)
        if (chains[i].actors[LUM_MIN(chains[i].length, LUM_MAX_CHAIN) - 1]->stack == actor->stack)
            return true;
    return false;
}

/* One that is running explains a hang best, and one that only waits for its turn worst. */
static int rank_of(const lum_actor *actor)
{
    return actor->subject ? 1 : actor->thread ? 0 : 2;
}

size_t lum_waits_find_causes(const lum_actor *start, lum_chain *chains, size_t most)
{
    const lum_wait_node *farthest = reach(start->node);
    size_t count = 0;
    for (int rank = 0; rank <= 2; rank++)
        for (const lum_wait_node *node = start->node; node && count < most; node = node->next_found)
            if (is_end(node) && rank_of(node->actor) == rank && !repeats(chains, count, node->actor))
                collect(&chains[count++], NULL, node);
    if (count == 0)
        collect(&chains[count++], NULL, farthest);
    return count;
}
