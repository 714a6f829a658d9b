/* Keeps who holds each name, and who waits for one. */
#include "replication/replica_names.h"

static const char what[] = "the replicas";

/* 0 for none. */
static uint64_t name_hash(const lum_schema *schema, const lum_sample *sample)
{
    const uint32_t *words = lum_entity_state_words(sample->state, schema->name_code);
    return words ? lum_hash_bytes(words, sizeof(lum_name)) | 1 : 0;
}

bool lum_replica_names_note(lum_replica_names *names, const lum_schema *schema, lum_track *track,
                            const lum_sample *next)
{
    if (!schema->is_replicated[LUM_NAME.id])
        return true;
    const uint64_t old = name_hash(schema, &track->shown), wanted = name_hash(schema, next);
    if (old == wanted && track->shown.handle == next->handle)
        return true;
    if (old && lum_id_map_find(&names->holders, old) == track)
        lum_id_map_remove(&names->holders, old);
    return !wanted || track->awaits_name ||
           (track->awaits_name = lum_vector_append(&names->waiting, &track, sizeof(lum_track *), what));
}

void lum_replica_names_put(lum_replica_names *names, lum_change_writer *writer)
{
    const lum_schema *schema = writer->tracks->codec->schema;
    lum_track **waiting = LUM_ITEMS(&names->waiting, lum_track *);
    size_t kept = 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&names->waiting, lum_track *); i++) {
        lum_track *track = waiting[i];
        const uint64_t wanted = name_hash(schema, &track->shown);
        if ((track->awaits_name = wanted && lum_id_map_find(&names->holders, wanted))) {
            waiting[kept++] = track;
        } else if (wanted) {
            writer->out.failed |= !lum_id_map_add(&names->holders, wanted, track, what);
            lum_changes_put_whole(writer, track, schema->name_code);
        }
    }
    names->waiting.length = kept * sizeof(lum_track *);
}

void lum_replica_names_free(lum_replica_names *names)
{
    lum_id_map_free(&names->holders, NULL);
    lum_vector_free(&names->waiting);
}
