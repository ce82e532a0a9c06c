#include "support/kitchen.h"

#include "geometry/combine.h"
#include "geometry/shapes.h"
#include "support/check.h"
#include <string.h>

extern const ens_effect ens_chop_effect;

ens_mesh test_moved(ens_mesh mesh, ens_affine by) {
    CHECK_OK(ens_mesh_transform(arena, &mesh, &by, &mesh));
    return mesh;
}

ens_affine test_shift(double x, double y, double z) {
    return affine_rigid(quat_identity(), d3(x, y, z));
}

ens_mesh test_box(ens_d3 size, ens_d3 centre) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_box(arena, size, &mesh));
    return test_moved(mesh, test_shift(centre.x, centre.y, centre.z));
}

static ens_d3 sheet_point(const void *user, double u, double v) {
    const ens_d2 *size = user;
    return d3(0, v * size->y, (u - 0.5) * size->x);
}

ens_mesh test_sheet_blade(double length, double height) {
    ens_mesh mesh;
    const ens_d2 size = {length, height};
    CHECK_OK(ens_shape_surface(arena, sheet_point, &size, ENS_WRAP_SHEET, 1, 1, &mesh));
    return mesh;
}

static ensue_status follow_path(ensue_context *unused, const ens_object *object, double time,
                                ens_arena *memory, ens_pose *pose) {
    (void)unused, (void)memory;
    pose->to_world = (*(const test_path *)object->state)(fmax(time, 0));
    return ENSUE_OK;
}

void test_add(ens_scene *scene, const char *name, ens_mesh mesh, test_path path, double seconds) {
    ens_object *object = ens_object_create(arena, name, &mesh);
    CHECK(object);
    if (path) {
        object->motion = ENS_RIGID;
        object->pose = follow_path;
        object->state = ens_copy(arena, &path, 1, sizeof path);
        CHECK(object->state);
        ens_scene_span(scene, 0, seconds);
    }
    CHECK_OK(ENS_PUSH(arena, scene->objects, object));
}

ensue_status test_chop(const ens_scene *scene, const ens_shot *shot, const char *const *flags,
                       ens_scene *result) {
    const ens_shot usual = ens_shot_default(0, (int)lround(24 * scene->end));
    ens_settings *settings = ENS_NEW(arena, ens_settings, 1);
    shot = ens_copy(arena, shot ? shot : &usual, 1, sizeof usual);
    CHECK(settings && shot);
    *settings = (ens_settings){.table = ens_chop_effect.parameters, .arena = arena};
    CHECK_OK(ens_settings_set(context, settings, "food", "Food*"));
    for (; *flags; flags += 2)
        ENS_TRY(ens_settings_set(context, settings, flags[0], flags[1]));
    *result = (ens_scene){0};
    return ens_chop_effect.apply(context, arena, scene, settings, shot, result);
}

test_pieces test_pieces_at(const ens_scene *result, double time) {
    test_pieces pieces = {.at = ENS_NEW(arena, ens_mesh, result->objects.count)};
    CHECK(pieces.at);
    for (size_t k = 0; k < result->objects.count; k++) {
        ens_pose pose;
        if (!result->objects.at[k]->is_result)
            continue;
        CHECK_OK(ens_object_world_pose(context, result->objects.at[k], time, arena, &pose));
        if (!pose.visible)
            continue;
        const size_t number = (size_t)ens_mesh_find(&pose.mesh, "piece")->labels[0];
        CHECK(number < result->objects.count && !pieces.at[number].face_count);
        pieces.at[number] = pose.mesh;
        pieces.count++;
    }
    for (size_t k = 0; k < pieces.count; k++)
        CHECK(pieces.at[k].face_count);
    return pieces;
}

size_t test_stroke_count(void) { return ens_context_record(context)->rows.count; }

double test_stroke_cell(size_t stroke, const char *name) {
    CHECK(stroke < test_stroke_count());
    const ens_row *row = &ens_context_record(context)->rows.at[stroke];
    size_t k = 0;
    while (row->cells[k].name && strcmp(row->cells[k].name, name) != 0)
        k++;
    CHECK(row->cells[k].name);
    return row->cells[k].value;
}
