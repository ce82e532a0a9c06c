// What the examples share: a ball to work on, and stopping at an error.
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <ensue/context.h>
#include <ensue/mesh.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { RINGS = 31, AROUND = 64, POINTS = RINGS * AROUND + 2, TRIANGLES = 2 * RINGS * AROUND };

typedef struct ball {
    float points[POINTS][3];
    uint32_t triangles[TRIANGLES][3];
} ball;

// Ring -1 is the north pole, and ring RINGS the south.
static uint32_t ball_point(int ring, int step) {
    return ring < 0 ? 0 : ring == RINGS ? POINTS - 1 : 1 + ring * AROUND + step % AROUND;
}

// A ball of radius 1 about the origin. The mesh borrows `arrays`.
static ensue_mesh make_ball(ball *arrays) {
    const float pi = acosf(-1);
    uint32_t *corner = arrays->triangles[0];
    for (int ring = -1; ring <= RINGS; ring++)
        for (int step = 0; step < AROUND; step++) {
            const float down = pi * (float)(ring + 1) / (RINGS + 1);
            float *point = arrays->points[ball_point(ring, step)];
            point[0] = sinf(down) * cosf(2 * pi * (float)step / AROUND);
            point[1] = cosf(down);
            point[2] = sinf(down) * sinf(2 * pi * (float)step / AROUND);
            for (int side = -1; side <= 1 && ring >= 0 && ring < RINGS; side += 2) {
                *corner++ = ball_point(ring, step + (side < 0));
                *corner++ = ball_point(ring, step + (side > 0));
                *corner++ = ball_point(ring + side, step + (side > 0));
            }
        }
    return (ensue_mesh){POINTS, arrays->points[0], TRIANGLES, NULL, arrays->triangles[0]};
}

static void check(const ensue_context *context, ensue_status status) {
    if (status == ENSUE_OK)
        return;
    fprintf(stderr, "%s\n", context ? ensue_context_message(context, status) : "out of memory");
    exit(EXIT_FAILURE);
}

static ensue_context *make_context(void) {
    ensue_context *context = ensue_context_create(0);
    check(context, context ? ENSUE_OK : ENSUE_NO_MEMORY);
    return context;
}

#endif
