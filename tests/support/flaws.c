#include "support/flaws.h"

typedef struct spoiler {
    ens_random *random;
    unsigned flaws;
    ENS_LIST(ens_v3) points;
    ens_indices corners, starts;
} spoiler;

static bool sometimes(spoiler *s, unsigned flaw, uint32_t one_in) {
    return s->flaws & flaw && random_below(s->random, one_in) == 0;
}

static uint32_t add_point(spoiler *s, ens_v3 point) {
    CHECK_OK(ENS_PUSH(arena, s->points, point));
    return (uint32_t)s->points.count - 1;
}

static void add_face(spoiler *s, const uint32_t *points, uint32_t size, bool reversed) {
    const bool is_split = sometimes(s, FLAW_SEAMS, 4);
    for (uint32_t i = 0; i < size; i++) {
        const uint32_t own = points[reversed ? (size - i) % size : i];
        const uint32_t point = is_split ? add_point(s, s->points.at[own]) : own;
        CHECK_OK(ENS_PUSH(arena, s->corners, point));
    }
    CHECK_OK(ENS_PUSH(arena, s->starts, (uint32_t)s->corners.count));
}

static void add_empty_face(spoiler *s, uint32_t a, uint32_t b) {
    const uint32_t third = random_below(s->random, 2)
                               ? a
                               : add_point(s, v3_lerp(s->points.at[a], s->points.at[b], 0.5f));
    add_face(s, (const uint32_t[]){a, b, third}, 3, false);
}

ens_mesh with_flaws(ens_random *random, ens_mesh mesh, unsigned flaws) {
    spoiler s = {random, flaws};
    CHECK_OK(ENS_PUSH(arena, s.starts, 0));
    for (uint32_t p = 0; p < mesh.point_count; p++)
        add_point(&s, mesh.points[p]);
    for (uint32_t f = 0; f < mesh.face_count; f++) {
        const uint32_t *points = mesh.corner_point + mesh.face_start[f];
        const uint32_t size = ens_face_size(&mesh, f);
        const bool is_turned = sometimes(&s, FLAW_MIXED_WINDING, 3);
        add_face(&s, points, size, is_turned != ((flaws & FLAW_INSIDE_OUT) != 0));
        if (sometimes(&s, FLAW_REPEATED_FACES, 5))
            add_face(&s, points, size, random_below(random, 2));
        if (sometimes(&s, FLAW_EMPTY_FACES, 8))
            add_empty_face(&s, points[0], points[1]);
        if (sometimes(&s, FLAW_LOOSE_POINTS, 8))
            add_point(&s, v3_lerp(mesh.points[points[0]], mesh.points[points[2]], 0.4f));
    }
    return (ens_mesh){(uint32_t)s.points.count,
                      (uint32_t)s.starts.count - 1,
                      (uint32_t)s.corners.count,
                      s.points.at,
                      s.starts.at,
                      s.corners.at};
}
