/* One voice, as the mixer has it. A player only ever goes forward: to pause or seek is to stop one and start another.
 */
#pragma once

#include "audio/mixer/command.h"
#include "audio/mixer/context.h"
#include "audio/mixer/ramp.h"

typedef struct lum_player {
    lum_source_clip clip;
    int64_t frame, end; /* counted on through the repetitions of a loop */
    uint32_t fraction;
    float gains[2]; /* all told, as the last quantum ended */
    lum_ramp fade;
    lum_ramp jump; /* added to `fade`, so that it can jump while the sum does not */
    lum_ramp gate; /* opens as it starts in mid-sound, and closes as it stops */
    lum_ramp sides[2];
    lum_ramp pitch;
    double time; /* of its start */
    uint8_t bus;
    bool band_limited, folded;
    bool begun, stopping, starving;
} lum_player;

typedef enum lum_player_state {
    LUM_PLAYER_GOES_ON,
    LUM_PLAYER_STARVES, /* its stream has just run dry */
    LUM_PLAYER_IS_DONE,
} lum_player_state;

void lum_player_start(lum_player *player, const lum_start *start, uint32_t rate);
void lum_player_change(lum_player *player, const lum_change_of_voice *change, uint32_t rate);
void lum_player_stop(lum_player *player, uint32_t rate);

/* Adds the next quantum to `out`. */
lum_player_state lum_player_play(lum_player *player, lum_mix_context *mix_context, lum_stereo *out);
