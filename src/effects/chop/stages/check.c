// Whether the pieces still fit together after an artist has been at them.
#include "base/sort.h"
#include "effects/chop/stages/shapes.h"
#include "geometry/measure.h"
#include "geometry/topology.h"
#include <string.h>

#define FLAT 1e-9 // a volume of less than this share of its size cubed is rounding

// Each edge must be run as often one way as the other. An editor may have welded a slit's two walls
// or split a seam, so only the points' places count.
static ensue_status count_open_edges(const ens_mesh *mesh, size_t *open) {
    ENS_SCRATCH(scratch);
    const uint32_t *same = ens_coincident_points(&scratch, mesh->points, mesh->point_count);
    uint64_t *forth = ENS_NEW_RAW(&scratch, uint64_t, mesh->corner_count);
    uint64_t *back = ENS_NEW_RAW(&scratch, uint64_t, mesh->corner_count);
    if (!same || !forth || !back)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            const uint32_t a = same[mesh->corner_point[c]];
            const uint32_t b = same[mesh->corner_point[ens_next_corner(mesh, f, c)]];
            forth[c] = ens_sort_pair(a, b);
            back[c] = ens_sort_pair(b, a);
        }
    ens_sort(forth, mesh->corner_count);
    ens_sort(back, mesh->corner_count);
    *open = 0;
    for (size_t c = 0, twin = 0; c < mesh->corner_count; c++) {
        while (twin < mesh->corner_count && back[twin] < forth[c])
            twin++;
        if (twin < mesh->corner_count && back[twin] == forth[c])
            twin++;
        else
            ++*open;
    }
    return ENSUE_OK;
}

static ensue_status check_solid(const ens_chop *chop, const ens_shape *shape) {
    size_t open;
    ENS_TRY(count_open_edges(&shape->mesh, &open));
    if (open)
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "%s is open along %zu edges; fill its holes, and make all its faces point "
                        "outwards",
                        shape->name, open);
    const double size = box_diagonal(ens_mesh_box(&shape->mesh));
    if (ens_mesh_solid(&shape->mesh).volume < -FLAT * size * size * size)
        return ens_fail(chop->context, ENSUE_BAD_INPUT, "%s is inside out; flip its faces",
                        shape->name);
    return ENSUE_OK;
}

// Each of a piece's shapes takes over as the one before it goes, and the last one stays.
static ensue_status check_succession(const ens_chop *chop, const ens_scene *input,
                                     const ens_shapes *shapes, const ens_shape *shape) {
    const ens_shape *next = shape + 1;
    const bool has_next =
        next < shapes->list.at + shapes->list.count && next->number == shape->number;
    const int gone = ens_shape_last_frame(shape) + 1;
    if (has_next && next->first_frame < gone)
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "%s and %s are both piece %d at frame %d; %s", shape->name, next->name,
                        shape->number, next->first_frame,
                        input->clips.count > 1 ? "remove or renumber one, or try --clip all"
                                               : "remove or renumber one");
    if (has_next ? next->first_frame > gone : shape->is_earlier_shape && gone <= shapes->last_frame)
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "%s_piece%d is missing from frame %d, where %s is cut; put back its shape "
                        "from then on, or cut again",
                        shape->food, shape->number, gone, shape->name);
    return ENSUE_OK;
}

static int32_t count_pieces(const ens_shapes *shapes, const char *food) {
    int32_t count = 0, latest = -1;
    for (const ens_shape *s = shapes->list.at; s < shapes->list.at + shapes->list.count; s++)
        if (s->number != latest && strcmp(s->food, food) == 0) {
            latest = s->number;
            count++;
        }
    return count;
}

static int32_t first_free_number(const ens_shapes *shapes) {
    int32_t number = 0;
    for (const ens_shape *s = shapes->list.at; s < shapes->list.at + shapes->list.count; s++)
        number += s->number == number;
    return number;
}

// A piece whose food's name has been changed would pass for a food of its own.
static ensue_status check_name(const ens_chop *chop, const ens_shape *shape) {
    const ens_names *groups = &shape->source->groups;
    for (size_t g = 0; g < groups->count; g++)
        if (strncmp(groups->at[g], shape->food, strlen(shape->food)) == 0)
            return ENSUE_OK;
    return ens_fail(chop->context, ENSUE_BAD_INPUT,
                    "%s is among the pieces of another food; give it back its name", shape->name);
}

static ensue_status check_roll(const ens_chop *chop, const ens_shapes *shapes) {
    const ens_shape *first = shapes->list.at, *end = first + shapes->list.count;
    const ens_shape *lacking = NULL; // one of a food that lacks a piece
    for (const ens_shape *s = first; s < end && !lacking; s++)
        if (s->notes.present && (s == first || strcmp(s->food, s[-1].food) != 0) &&
            count_pieces(shapes, s->food) < s->notes.piece_count)
            lacking = s;
    // With no notes only a gap in the numbers shows, and only those of one food have none.
    bool is_one_food = true;
    for (const ens_shape *s = first; s < end; s++)
        is_one_food &= strcmp(s->food, first->food) == 0;
    if (!first->notes.present && first_free_number(shapes) < end[-1].number && is_one_food)
        lacking = first;
    if (!lacking)
        return ENSUE_OK;
    return ens_fail(chop->context, ENSUE_BAD_INPUT,
                    "%s_piece%d is missing, or has been renamed; put it back, or cut again",
                    lacking->food, first_free_number(shapes));
}

ensue_status ens_shapes_check(const ens_chop *chop, const ens_scene *input,
                              const ens_shapes *shapes) {
    const ens_shape *end = shapes->list.at + shapes->list.count;
    for (const ens_shape *shape = shapes->list.at; shape < end; shape++) {
        if (shape->notes.present)
            ENS_TRY(check_name(chop, shape));
        ENS_TRY(check_solid(chop, shape));
        ENS_TRY(check_succession(chop, input, shapes, shape));
    }
    return check_roll(chop, shapes);
}
