/* Faceted, coloured shapes, each an outline that is turned about an axis. They gather until they are made a mesh. */
#pragma once

#include <lumina/math.h>

typedef struct ring {
    float radius, y;
    uint32_t color; /* 0xRRGGBB, of the band between it and the next */
} ring;

typedef struct shape {
    ring rings[8]; /* from the top down, as far as the first with no colour */
    int sides;
    lum_vec3 position;
    lum_vec3 scale; /* zero is 1 */
    float tilt;     /* about X */
    float rough;    /* how much facets differ in shade */
} shape;

void add_shape(const shape *outline);
void add_ball(lum_vec3 position, lum_vec3 radii, uint32_t color);

/* Returns the index of a mesh of the shapes since the last one. */
int finish_mesh(void);
