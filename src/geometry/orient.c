#include "geometry/orient.h"

#include "geometry/measure.h"
#include <string.h>

// A shell has an inside if its holes, seen from one side, are less than this share of its area.
static const double ENCLOSING = 0.3;
enum { SAMPLES = 256 };

typedef struct face_sums {
    ens_box box;
    double area;
    ens_d3 area_vector, centre;
    double volume, unsigned_volume; // of the cones from the centre
} face_sums;

static ens_d3 place_of(const ens_mesh *mesh, uint32_t face) {
    return to_d3(mesh->points[mesh->corner_point[mesh->face_start[face]]]);
}

static face_sums sum_faces(const ens_mesh *mesh, const uint32_t *faces, uint32_t count) {
    face_sums sums = {box_empty()};
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t c = mesh->face_start[faces[i]]; c < mesh->face_start[faces[i] + 1]; c++)
            sums.box = box_with(sums.box, mesh->points[mesh->corner_point[c]]);
        const ens_d3 area = ens_face_area_vector(mesh, faces[i]);
        sums.area += d3_length(area);
        sums.area_vector = d3_add(sums.area_vector, area);
        sums.centre = d3_madd(sums.centre, place_of(mesh, faces[i]), d3_length(area));
    }
    sums.centre = d3_scale(sums.centre, sums.area > 0 ? 1 / sums.area : 0);
    for (uint32_t i = 0; i < count; i++) {
        const ens_d3 out = d3_sub(place_of(mesh, faces[i]), sums.centre);
        const double cone = d3_dot(ens_face_area_vector(mesh, faces[i]), out) / 3;
        sums.volume += cone;
        sums.unsigned_volume += fabs(cone);
    }
    return sums;
}

static bool encloses(const face_sums *sums) {
    return d3_length(sums->area_vector) < ENCLOSING * sums->area;
}

static bool lies_within(ens_box inner, ens_box outer) {
    const ens_box both = box_union(inner, outer);
    return v3_equal(both.low, outer.low) && v3_equal(both.high, outer.high);
}

ensue_status ens_orient(ens_arena *arena, const ens_mesh *mesh, bool keep_cavities,
                        ens_stitched *oriented) {
    ENS_SCRATCH(scratch);
    ens_groups shells;
    ENS_TRY(ens_stitch(arena, mesh, 0, oriented));
    ENS_TRY(ens_stitched_shells(&scratch, oriented, &shells));
    face_sums *sums = ENS_NEW(&scratch, face_sums, shells.count), *largest = sums;
    bool *turns = ENS_NEW(&scratch, bool, oriented->mesh.face_count), any_turns = false;
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t s = 0; s < shells.count; s++) {
        sums[s] = sum_faces(&oriented->mesh, shells.items + shells.start[s],
                            shells.start[s + 1] - shells.start[s]);
        largest = fabs(sums[s].volume) > fabs(largest->volume) ? &sums[s] : largest;
    }
    for (uint32_t s = 0; s < shells.count; s++) {
        const bool follows =
            keep_cavities && encloses(largest) && lies_within(sums[s].box, largest->box);
        const face_sums *leader = follows ? largest : &sums[s];
        if (!(leader->volume < 0 && encloses(leader)))
            continue;
        any_turns = true;
        for (uint32_t i = shells.start[s]; i < shells.start[s + 1]; i++)
            turns[shells.items[i]] = true;
    }
    return any_turns ? ens_stitched_reverse(oriented, turns) : ENSUE_OK;
}

ensue_status ens_sample_triangles(ens_arena *arena, ens_v3 *points, uint32_t (*triangles)[3],
                                  uint32_t count, ens_mesh *sample) {
    const double golden = 0.6180339887498949; // its multiples fall in step with no grid
    const size_t taken = count < SAMPLES ? count : SAMPLES;
    ENS_TRY(ens_mesh_create(arena, 0, taken, 3 * taken, sample));
    sample->points = points;
    for (uint32_t i = 0; i < taken; i++) {
        const uint32_t triangle = taken == count ? i : (uint32_t)(fmod(i * golden, 1) * count);
        memcpy(sample->corner_point + 3 * (size_t)i, triangles[triangle], sizeof *triangles);
        sample->face_start[i + 1] = 3 * (i + 1);
    }
    return ENSUE_OK;
}

// Near 1 for a body, near -1 for one that is inside out, and 0 for what has no inside.
static double outwardness(const ens_mesh *sample) {
    uint32_t faces[SAMPLES];
    for (uint32_t i = 0; i < SAMPLES; i++)
        faces[i] = i;
    const face_sums sums = sum_faces(sample, faces, sample->face_count);
    return sums.unsigned_volume > 0 && encloses(&sums) ? sums.volume / sums.unsigned_volume : 0;
}

bool ens_is_mirrored(const ens_mesh *sample, const ens_v3 *posed) {
    const double clearly = 0.3;
    ens_mesh now = *sample;
    now.points = (ens_v3 *)posed;
    return outwardness(&now) < -clearly && outwardness(sample) > clearly;
}
