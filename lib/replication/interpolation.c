/* Interpolates between the samples on either side of the moment, and extrapolates when the next one is late.
 *
 * Extrapolation takes the lesser of the last two slopes, and none if they disagree (the minmod limiter), so a single
 * step never sets anything in motion. When the late sample shows the guess to be wrong, the error fades. */
#include "replication/interpolation.h"

#include "base/memory.h"

enum {
    MAX_WIDTH = 4 /* of an element: the numbers that are interpolated together */
};

static const double longest_extrapolation = 0.25, fade_seconds = 0.1;
static const double full_turn = 6.283185307179586;

/* The samples around the moment. Only `from` is always there, and `next` rules out the two earlier ones. */
typedef struct span {
    const lum_sample *oldest, *older, *from, *next;
    double time;
} span;

/* One element of one field. */
typedef struct element {
    const lum_wire_field *field;
    size_t code, first, width;
} element;

bool lum_samples_are_continuous(const lum_sample *first, const lum_sample *second)
{
    return first->state && second->state && first->handle == second->handle && !lum_sample_is_exact(first) &&
           !lum_sample_is_exact(second) && lum_sample_parent(first) == lum_sample_parent(second);
}

static bool moves_throughout(const lum_sample *first, const lum_sample *second)
{
    return lum_samples_are_continuous(first, second) && second->start <= first->tick && !second->is_at_rest;
}

/* An entity that is sent seldom is extrapolated for as long as its updates are apart. */
static span span_at(const lum_track *track, const lum_moment *moment)
{
    const lum_sample *from = &track->shown;
    const size_t count = lum_track_count_until(track, (double)from->tick);
    const lum_sample *next = count < lum_track_sample_count(track) ? lum_track_sample(track, count) : NULL;
    span found = { .from = from, .time = LUM_MAX(moment->time, (double)from->tick) };
    if (next && lum_samples_are_continuous(from, next)) {
        found.next = next;
    } else if (count >= 3 && lum_track_sample(track, count - 1)->tick == from->tick) {
        const lum_sample *older = lum_track_sample(track, count - 2), *oldest = older - 1;
        const double limit = LUM_MAX(longest_extrapolation * moment->tick_rate, 2 * (double)(from->tick - older->tick));
        if (moves_throughout(oldest, older) && moves_throughout(older, from) &&
            found.time - (double)from->tick <= limit)
            found = (span){ oldest, older, from, NULL, found.time };
    }
    return found;
}

/* Returns false if the sample is NULL, or lacks the type. */
static bool read_element(const lum_sample *sample, const element *which, double *numbers)
{
    const uint32_t *words = sample ? lum_entity_state_words(sample->state, which->code) : NULL;
    for (size_t i = 0; words && i < which->width; i++)
        numbers[i] = lum_wire_field_number(which->field, words + which->field->word, false, which->first + i);
    return words;
}

/* Takes the form of the same angle or rotation that is nearest to the reference. Returns false if they are so far apart
 * that the change is a teleport, or if one is not finite. */
static bool align(const element *which, double *numbers, const double *reference)
{
    const lum_wire_field *field = which->field;
    double agreement = 0;
    for (size_t i = 0; field->interpolation == LUM_INTERPOLATE_ROTATION && i < which->width; i++)
        agreement += numbers[i] * reference[i];
    bool is_near = true;
    for (size_t i = 0; i < which->width; i++) {
        numbers[i] = agreement < 0 ? -numbers[i] : numbers[i];
        if (field->interpolation == LUM_INTERPOLATE_ANGLE)
            numbers[i] -= full_turn * floor((numbers[i] - reference[i]) / full_turn + 0.5);
        const double distance = fabs(numbers[i] - reference[i]);
        is_near &= field->teleport_distance > 0 ? distance <= field->teleport_distance : isfinite(distance);
    }
    return is_near;
}

static double minmod(double a, double b)
{
    return a * b <= 0 ? 0 : fabs(a) < fabs(b) ? a : b;
}

/* Returns whether the numbers are other than those of a sample. */
static bool evaluate(const span *around, const element *which, double *numbers)
{
    double other[MAX_WIDTH], oldest[MAX_WIDTH];
    const lum_sample *from = around->from, *next = around->next, *older = around->older;
    bool is_between = false;
    read_element(from, which, numbers);
    if (read_element(next, which, other) && align(which, other, numbers)) {
        const double start = (double)LUM_MAX(from->tick, next->start);
        const double share = LUM_MIN(LUM_MAX(around->time - start, 0) / ((double)next->tick - start), 1);
        for (size_t i = 0; i < which->width; i++) {
            is_between |= other[i] != numbers[i] && share > 0;
            numbers[i] += (other[i] - numbers[i]) * share;
        }
    } else if (read_element(older, which, other) && align(which, other, numbers) &&
               read_element(around->oldest, which, oldest) && align(which, oldest, other)) {
        for (size_t i = 0; i < which->width; i++) {
            const double slope = minmod((numbers[i] - other[i]) / (double)(from->tick - older->tick),
                                        (other[i] - oldest[i]) / (double)(older->tick - around->oldest->tick));
            is_between |= slope != 0;
            numbers[i] += slope * (around->time - (double)from->tick);
        }
    }
    return is_between;
}

static void normalize(double *numbers)
{
    double squared = 0;
    for (size_t i = 0; i < MAX_WIDTH; i++)
        squared += numbers[i] * numbers[i];
    for (size_t i = 0; squared > 0 && i < MAX_WIDTH; i++)
        numbers[i] /= sqrt(squared);
}

/* The error is how far the guess, carried on for one more tick, is from the truth. */
static void note_error(const element *which, lum_channel *channels, const double *numbers)
{
    double guess[MAX_WIDTH] = { 0 };
    for (size_t i = 0; i < which->width; i++)
        guess[i] = channels[i].value + channels[i].change;
    const bool is_near = align(which, guess, numbers);
    for (size_t i = 0; i < which->width; i++)
        channels[i].error = is_near ? guess[i] - numbers[i] : 0;
}

typedef struct step {
    span around;
    lum_motion *motion;
    const lum_sample *before; /* NULL unless the replica goes on from it */
    bool is_starting, is_corrected;
} step;

static void move_element(const step *work, const element *which)
{
    lum_channel *channels = work->motion->channels + which->field->first_channel + which->first;
    const bool is_rotation = which->field->interpolation == LUM_INTERPOLATE_ROTATION;
    double numbers[MAX_WIDTH] = { 0 }, last[MAX_WIDTH] = { 0 };
    const bool goes_on = read_element(work->before, which, last);
    if (goes_on && work->is_starting && is_rotation && which->field->precision > 0)
        normalize(last);
    for (size_t i = 0; i < which->width; i++)
        if (!goes_on || work->is_starting)
            channels[i] = (lum_channel){ .value = last[i] };
    bool is_between = evaluate(&work->around, which, numbers);
    if (goes_on && work->is_corrected)
        note_error(which, channels, numbers);
    for (size_t i = 0; i < which->width; i++) {
        const bool has_error = work->motion->fade > 0 && channels[i].error != 0;
        numbers[i] += has_error ? channels[i].error * work->motion->fade : 0;
        is_between |= has_error;
        last[i] = channels[i].value;
    }
    if (is_rotation && (is_between || which->field->precision > 0))
        normalize(numbers);
    const bool is_near = goes_on && align(which, last, numbers);
    for (size_t i = 0; i < which->width; i++)
        channels[i] = (lum_channel){ numbers[i], is_near ? numbers[i] - last[i] : 0, channels[i].error,
                                     .has_changed = !goes_on || numbers[i] != channels[i].value };
}

/* A vector teleports as a whole, and the numbers of any other array each on their own. */
static size_t width_of(const lum_wire_field *field)
{
    const lum_extents *extents = &field->leaf->extents;
    const size_t row = extents->rank ? extents->sizes[extents->rank - 1] : 1;
    return field->interpolation == LUM_INTERPOLATE_ROTATION ? MAX_WIDTH : row <= MAX_WIDTH ? row : 1;
}

static void move_fields(const step *work, const lum_schema *schema)
{
    const lum_archetype *archetype = work->around.from->state->archetype;
    for (const uint8_t *code = archetype->codes; code < archetype->codes + archetype->code_count; code++) {
        if (!schema->types[*code].is_interpolated)
            continue;
        LUM_FOR_EACH_WIRE_FIELD(field, &schema->types[*code]) {
            element which = { field, *code, 0, width_of(field) };
            for (; lum_wire_field_is_interpolated(field) && which.first < field->leaf->count;
                 which.first += which.width)
                move_element(work, &which);
        }
    }
}

bool lum_track_interpolate(lum_track *track, const lum_schema *schema, const lum_sample *before,
                           const lum_moment *moment, bool *is_moving)
{
    step work = { span_at(track, moment), track->motion,
                  lum_samples_are_continuous(before, &track->shown) ? before : NULL, .is_starting = !track->motion };
    if (!work.motion && !(work.motion = track->motion = lum_allocate(
                              1, sizeof(lum_motion) + schema->channel_count * sizeof(lum_channel), "the replicas")))
        return false;
    const uint64_t guess = work.around.older ? track->shown.tick : 0;
    work.is_corrected = work.motion->guess && work.motion->guess != guess;
    work.motion->guess = guess;
    work.motion->fade = work.is_corrected ? 1 : LUM_MAX(work.motion->fade - moment->seconds / fade_seconds, 0);
    move_fields(&work, schema);
    *is_moving = work.around.next || guess || work.motion->fade > 0;
    return true;
}
