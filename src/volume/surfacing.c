// There is a point on each grid edge with one end inside, and it belongs to that end's line. Lines
// are gone through twice, to count and then to write, so threads never meet.
#include "volume/surfacing.h"

#include "base/pool.h"
#include "volume/grid.h"
#include <string.h>

enum { LINES_A_CHUNK = 128, DIRECTIONS = 6, MOST_TRIANGLES = 10, NO_EDGE = 0xff };
// Points stay this far from the samples, so that no two coincide.
static const float CLEARANCE = 0.01f;

// A cube's corners are numbered with a bit for each axis. A crossed edge is named by its inside
// corner and its axis, as 3 * corner + axis.
typedef struct cube_case {
    uint8_t count;
    uint8_t edges[MOST_TRIANGLES][3];
} cube_case;

static uint8_t edge_between(int inside, int outside) {
    return (uint8_t)(3 * inside + (inside ^ outside) / 2);
}

// On each face, joins the edge at which its rim goes inside to the next at which it comes out.
// That depends on the face alone, so the two cubes that share it agree.
static void link_edges(unsigned inside, uint8_t next[24]) {
    memset(next, NO_EDGE, 24);
    for (int face = 0; face < 6; face++) {
        const int axis = face / 2, side = face % 2, base = side << axis;
        const int u = 1 << (axis + 2 - side) % 3, v = 1 << (axis + 1 + side) % 3;
        const int rim[4] = {base, base | u, base | u | v, base | v}; // anticlockwise from outside
        for (int i = 0; i < 4; i++) {
            if (inside >> rim[i] & 1 || !(inside >> rim[(i + 1) % 4] & 1))
                continue;
            int last = i + 1;
            while (inside >> rim[(last + 1) % 4] & 1)
                last++;
            next[edge_between(rim[(i + 1) % 4], rim[i])] =
                edge_between(rim[last % 4], rim[(last + 1) % 4]);
        }
    }
}

static bool share_a_face(int a, int b) {
    const int same_side = ~(a / 3 ^ b / 3) & 7;
    return same_side & ~(1 << a % 3) & ~(1 << b % 3);
}

// A fan's diagonal must not lie in a face, where the next cube might use it too.
static int fan_apex(const uint8_t *loop, int length) {
    for (int apex = 0; apex < length; apex++) {
        bool is_clear = true;
        for (int i = 2; i < length - 1; i++)
            is_clear &= !share_a_face(loop[apex], loop[(apex + i) % length]);
        if (is_clear)
            return apex;
    }
    return 0;
}

static cube_case make_case(unsigned inside) {
    cube_case made = {0};
    uint8_t next[24];
    link_edges(inside, next);
    for (int first = 0; first < 24; first++) {
        uint8_t loop[12];
        int length = 0;
        for (int edge = first; next[edge] != NO_EDGE; length++) {
            loop[length] = (uint8_t)edge;
            edge = next[edge];
            next[loop[length]] = NO_EDGE;
        }
        const int apex = fan_apex(loop, length);
        for (int i = 1; i < length - 1; i++, made.count++) {
            made.edges[made.count][0] = loop[apex];
            made.edges[made.count][1] = loop[(apex + i) % length];
            made.edges[made.count][2] = loop[(apex + i + 1) % length];
        }
    }
    return made;
}

typedef struct marching marching;
// `around` holds the 3 x 3 lines about one, y fastest. Gives the number of points or triangles.
typedef uint32_t (*march_fn)(const marching *job, const uint32_t around[9]);

struct marching {
    const ens_rle *rle;
    cube_case cases[256];
    uint32_t *first_point, *first_triangle; // of each line; counts until `surface` has arrays
    int32_t *keys;                          // of each point, ascending within its line
    uint32_t (*around)[9];
    ens_surface *surface;
    march_fn march;
    uint32_t *counts; // where this pass puts what `march` gives, or NULL
};

// Directions are -x, +x, -y, +y, -z, +z.
static int32_t point_key(int32_t x, int direction) { return x * DIRECTIONS + direction; }

static int32_t least(int32_t a, int32_t b) { return a < b ? a : b; }

static void write_point(const marching *job, uint32_t point, const ens_line *line, int32_t x,
                        int direction, float inside, float outside) {
    const float part = (float)ens_clamp(inside / (inside - outside), CLEARANCE, 1 - CLEARANCE);
    float at[3] = {(float)x, (float)line->y, (float)line->z};
    at[direction / 2] += direction % 2 ? part : -part;
    job->surface->points[point] = v3(at[0], at[1], at[2]);
    job->keys[point] = point_key(x, direction);
}

static uint32_t march_points(const marching *job, const uint32_t around[9]) {
    const uint32_t number = around[4];
    const ens_line *line = &job->rle->lines.at[number];
    ens_cursor cursors[DIRECTIONS], own = ens_cursor_at(job->rle, number);
    const int sources[DIRECTIONS] = {4, 4, 3, 5, 1, 7}, shifts[DIRECTIONS] = {-1, 1};
    for (int d = 0; d < DIRECTIONS; d++)
        cursors[d] = ens_cursor_at(job->rle, around[sources[d]]);

    uint32_t count = 0;
    for (int32_t x = line->runs[1].start, next; x != INT32_MAX; x = next) {
        const float value = ens_cursor_read(&own, x);
        next = ens_cursor_next(&own, x);
        for (int d = 0; d < DIRECTIONS && value < 0; d++) {
            const float other = ens_cursor_read(&cursors[d], x + shifts[d]);
            const int32_t change = ens_cursor_next(&cursors[d], x + shifts[d]);
            if (other >= 0 && job->keys)
                write_point(job, job->first_point[number] + count, line, x, d, value, other);
            count += other >= 0;
            next = least(next, other >= 0 ? x + 1 : change - (change < INT32_MAX ? shifts[d] : 0));
        }
    }
    return count;
}

// `unpassed` holds, for each of the cube's four lines, the first point that may still be needed.
static void write_cube(const marching *job, const cube_case *cube, int32_t x, uint32_t unpassed[4],
                       uint32_t triangle) {
    for (int t = 0; t < cube->count; t++)
        for (int i = 0; i < 3; i++) {
            const int corner = cube->edges[t][i] / 3, axis = cube->edges[t][i] % 3;
            const int32_t key = point_key(x + (corner & 1), 2 * axis + !(corner >> axis & 1));
            uint32_t *first = &unpassed[corner / 2];
            while (job->keys[*first] < point_key(x, 0))
                ++*first;
            uint32_t point = *first;
            while (job->keys[point] != key)
                point++;
            job->surface->triangles[triangle + t][i] = point;
        }
}

// The cubes between four lines. Gives the number of triangles.
static uint32_t march_cubes(const marching *job, const uint32_t lines[4], uint32_t triangle) {
    ens_cursor cursors[4];
    uint32_t unpassed[4], count = 0;
    int32_t x = INT32_MAX;
    for (int i = 0; i < 4; i++) {
        cursors[i] = ens_cursor_at(job->rle, lines[i]);
        unpassed[i] = lines[i] == ENS_NONE ? 0 : job->first_point[lines[i]];
        x = least(x, ens_cursor_next(&cursors[i], 0));
    }
    for (unsigned left = 0; x != INT32_MAX;) {
        unsigned right = 0;
        int32_t change = INT32_MAX;
        for (int i = 0; i < 4; i++) {
            right |= (unsigned)(ens_cursor_read(&cursors[i], x) < 0) << 2 * i;
            change = least(change, ens_cursor_next(&cursors[i], x));
        }
        const cube_case *cube = &job->cases[left | right << 1];
        if (job->keys)
            write_cube(job, cube, x - 1, unpassed, triangle + count);
        count += cube->count;
        left = right;
        x = right == 0 || right == 0x55 ? change : x + 1;
    }
    return count;
}

// A row of cubes belongs to the first of its four lines that is there.
static uint32_t march_triangles(const marching *job, const uint32_t around[9]) {
    uint32_t count = 0;
    for (int own = 0; own < 4; own++) {
        const uint32_t *low = around + 4 - own % 2 - 3 * (own / 2);
        const uint32_t lines[4] = {low[0], low[1], low[3], low[4]};
        int first = 0;
        while (first < own && lines[first] == ENS_NONE)
            first++;
        if (first == own)
            count += march_cubes(job, lines, job->first_triangle[around[4]] + count);
    }
    return count;
}

static void find_around(const ens_rle *rle, size_t number, uint32_t around[9]) {
    const ens_line *line = &rle->lines.at[number];
    for (int i = 0; i < 9; i++) {
        const int32_t y = line->y + i % 3 - 1, z = line->z + i / 3 - 1;
        const size_t guess = i % 3 && around[i - 1] != ENS_NONE ? around[i - 1] + 1 : number;
        const bool is_right =
            guess < rle->lines.count && rle->lines.at[guess].y == y && rle->lines.at[guess].z == z;
        around[i] = is_right ? (uint32_t)guess : ens_rle_find(rle, y, z);
    }
}

static ensue_status march_lines(void *user, size_t begin, size_t end) {
    const marching *job = user;
    for (size_t line = begin; line < end; line++) {
        if (job->counts == job->first_point) // the first pass
            find_around(job->rle, line, job->around[line]);
        const uint32_t count = job->march(job, job->around[line]);
        if (job->counts)
            job->counts[line] = count;
    }
    return ENSUE_OK;
}

static ensue_status run(ensue_context *context, marching *job, march_fn march, uint32_t *counts) {
    job->march = march;
    job->counts = counts;
    return ens_parallel_for(context, job->rle->lines.count, LINES_A_CHUNK, march_lines, job);
}

ensue_status ens_surface_of(ensue_context *context, ens_arena *arena, const ens_rle *rle,
                            ens_surface *surface) {
    ENS_SCRATCH(scratch);
    const size_t lines = rle->lines.count;
    marching job = {.rle = rle,
                    .first_point = ENS_NEW(&scratch, uint32_t, lines + 1),
                    .first_triangle = ENS_NEW(&scratch, uint32_t, lines + 1),
                    .around = ens_alloc_raw(&scratch, lines, sizeof *job.around),
                    .surface = surface};
    ENS_TRY(ens_arena_status(&scratch));
    for (unsigned inside = 0; inside < 256; inside++)
        job.cases[inside] = make_case(inside);

    ENS_TRY(run(context, &job, march_points, job.first_point));
    ENS_TRY(run(context, &job, march_triangles, job.first_triangle));
    surface->point_count = ens_counts_to_starts(job.first_point, lines);
    surface->triangle_count = ens_counts_to_starts(job.first_triangle, lines);
    surface->points = ENS_NEW_RAW(arena, ens_v3, surface->point_count);
    surface->triangles = ens_alloc_raw(arena, surface->triangle_count, sizeof *surface->triangles);
    job.keys = ENS_NEW_RAW(&scratch, int32_t, surface->point_count);
    if (!surface->points || !surface->triangles || !job.keys)
        return ENSUE_NO_MEMORY;
    ENS_TRY(run(context, &job, march_points, NULL));
    return run(context, &job, march_triangles, NULL);
}
