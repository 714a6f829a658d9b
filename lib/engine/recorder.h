/* Everything that a replay needs, as it happens. It goes to the black box, and to each output: the file of --record,
 * and the other runs of --check-determinism. A tick's entry is out before the tick runs. All of this is for the main
 * thread. */
#pragma once

#include "engine/black_box.h"

#include <lumina/api.h>

enum {
    LUM_MAX_OUTPUTS = 3
};

typedef struct lum_replay_output {
    int descriptor;
    const char *path; /* NULL if its loss is somebody else's to notice */
} lum_replay_output;

/* All zeroes is ready for lum_recorder_start. */
typedef struct lum_recorder {
    lum_black_box box;
    lum_replay_output outputs[LUM_MAX_OUTPUTS];
    size_t output_count;
    lum_vector entries;           /* on their way */
    uint64_t restores, snapshots; /* the world's, as far as they have been noted */
} lum_recorder;

/* Once the game has begun. */
lum_status lum_recorder_start(lum_engine *engine);

/* Takes the descriptor over. Without a snapshot, its reader has to have reached the same state by itself. */
void lum_recorder_add_outlet(lum_engine *engine, lum_replay_output output, bool with_snapshot);

/* Notes the snapshots and restores since the last call, and has the physics rebuilt for them. Before each step. */
void lum_recorder_catch_up(lum_engine *engine);

/* Once the tick's record has been applied; and once the tick has ended. */
void lum_recorder_begin_tick(lum_engine *engine, const void *record, size_t size);
void lum_recorder_end_tick(lum_engine *engine);

/* Closes the outputs. The black box lasts until it is freed. */
void lum_recorder_close(lum_engine *engine);
void lum_recorder_free(lum_recorder *recorder);
