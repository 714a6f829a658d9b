/* Passes a snapshot's memory on to the next snapshot, and has a job grow it with the world. */
#include "save/spare_pages.h"

#include "world/raw_access.h"

enum {
    LEAST_PREFAULTED = 256 << 10, /* less is not worth a job */
    MOST_PREFAULTED = 1 << 30,
};

lum_vector lum_spare_pages_take(lum_spare_pages *spare)
{
    pthread_mutex_lock(&spare->lock);
    const lum_vector pages = spare->pages;
    spare->pages = (lum_vector){ 0 };
    pthread_mutex_unlock(&spare->lock);
    return pages;
}

void lum_spare_pages_give(lum_spare_pages *spare, lum_vector *pages)
{
    pthread_mutex_lock(&spare->lock);
    if (pages->length > spare->pages.length) {
        const lum_vector smaller = spare->pages;
        spare->pages = *pages;
        *pages = smaller;
    }
    pthread_mutex_unlock(&spare->lock);
    lum_vector_free(pages);
}

static size_t size_of_pages(lum_spare_pages *spare)
{
    pthread_mutex_lock(&spare->lock);
    const size_t size = spare->pages.length;
    pthread_mutex_unlock(&spare->lock);
    return size;
}

typedef struct size_counter {
    lum_value_visitor visitor;
    size_t size;
} size_counter;

static bool wants_all(lum_value_visitor *visitor, const lum_type *type)
{
    (void)visitor, (void)type;
    return true;
}

static void add_size(lum_value_visitor *visitor, const lum_type *type, const char *values, size_t count)
{
    (void)values;
    LUM_CONTAINER_OF(visitor, size_counter, visitor)->size += count * type->packed_size;
}

/* The handles and the values, which are nearly all of a large snapshot. */
static size_t estimate_size(const lum_world *world)
{
    size_counter counter = { { wants_all, add_size }, lum_world_entity_end(world) * sizeof(lum_entity) };
    lum_world_visit_values(world, &counter.visitor);
    return counter.size;
}

static lum_status fault_in(void *data)
{
    lum_spare_pages *spare = data;
    lum_vector pages = lum_spare_pages_take(spare);
    const size_t missing = spare->wanted - LUM_MIN(pages.length, spare->wanted);
    char *fresh = missing ? lum_vector_push(&pages, missing, "a snapshot") : NULL;
    if (fresh)
        memset(fresh, 0, missing);
    lum_spare_pages_give(spare, &pages);
    return LUM_OK;
}

void lum_spare_pages_prefault(lum_spare_pages *spare, const lum_world *world)
{
    const size_t size = estimate_size(world) + estimate_size(world->local);
    if (size < LEAST_PREFAULTED || size > MOST_PREFAULTED || !lum_counter_done(&spare->prefaulting) ||
        size <= size_of_pages(spare))
        return;
    spare->wanted = size + size / 8; /* for what the estimate leaves out, and for growth */
    lum_job_submit(world->scheduler, LUM_JOB(.name = "prefault for a snapshot", .run = fault_in, .data = spare,
                                             .counter = &spare->prefaulting, .priority = LUM_PRIORITY_BACKGROUND));
}

void lum_spare_pages_free(lum_spare_pages *spare)
{
    lum_counter_wait(&spare->prefaulting);
    lum_vector_free(&spare->pages);
}
