/* Limits the mass ratio that the solver sees.
 *
 * In each iteration a body passes on only the impulse that its own mass gives. A light one under a heavy one is
 * therefore pressed into its support, while the impulses on its two sides grow, and is shot out when they no longer
 * cancel. So a body that bore many times its own weight in the last substep is solved as a heavier one. */
#include "physics/step.h"
#include "world/defaults.h"

static const float greatest_ratio = 20;

/* Turns a load into the mass that has this weight, whatever the world's gravity. */
static const float standard_gravity = 9.81f;

static float own_mass(const lum_step_body *body)
{
    return lum_or_default(body->update.proxy->state.mass, 1);
}

static void bear(lum_step_body *body, float mass)
{
    if (body)
        body->mass = lum_max(mass, body->mass);
}

/* No load counts as more than the heaviest body, so an island of similar masses is left as it is, whatever hits it. */
void lum_island_choose_masses(const lum_step *step, const uint32_t *members, size_t count)
{
    float lightest = INFINITY, heaviest = 0;
    for (size_t i = 0; i < count; i++) {
        lum_step_body *body = lum_step_body_at(step, members[i]);
        body->mass = own_mass(body);
        lightest = lum_min(body->mass, lightest);
        heaviest = lum_max(body->mass, heaviest);
    }
    for (size_t i = 0; i < count && heaviest > greatest_ratio * lightest; i++) {
        lum_step_body *body = lum_step_body_at(step, members[i]);
        LUM_FOR_EACH_PAIR(entry, &body->update.pairs) {
            if (entry->pair.kind != LUM_PAIR_CONTACT)
                continue;
            float impulse = 0;
            for (uint32_t j = 0; j < entry->pair.point_count; j++)
                impulse += entry->pair.impulses[j];
            const float load = lum_min(impulse / (standard_gravity * step->plan.seconds), heaviest);
            bear(body, load / greatest_ratio);
            bear(lum_step_body_of(step, entry->other), load / greatest_ratio);
        }
    }
}
