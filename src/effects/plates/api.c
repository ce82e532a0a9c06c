// The plain-array API.
#include "effects/plates/settings.h"
#include "effects/plates/shape.h"

struct ensue_plates {
    ens_arena arena;
    ens_plates *plates;
    ensue_plates_settings settings;
    ens_plates_shape shape;
    float *weights;
    int32_t *skin_corners;
};

// The size of the settings in the first release, which every caller has at least.
static const size_t FIRST_SIZE =
    offsetof(ensue_plates_settings, point_front) + sizeof(const float *);

bool ensue_plates_settings_init(ensue_plates_settings *settings, size_t size, const char *preset) {
    ENS_SCRATCH(scratch);
    ens_plates_flags flags;
    ens_assignment choice = {.parameter = ens_parameter_find(&ens_plates_parameters, "preset"),
                             .text = preset};
    const ens_settings given = {&ens_plates_parameters, &scratch, {&choice, preset != NULL, 1}};
    if (size < FIRST_SIZE ||
        !ens_parameters_default(&ens_plates_parameters, preset, &flags, sizeof flags) ||
        ens_plates_flags_at(&given, 0, &scratch, &flags) != ENSUE_OK)
        return false;
    flags.shared.struct_size = size;
    flags.shared.gravity[1] = -9.81;
    memset(settings, 0, size);
    memcpy(settings, &flags.shared, size < sizeof *settings ? size : sizeof *settings);
    return true;
}

// Checks a caller's settings, which may be of another release, and copies them over the defaults.
static ensue_status read_settings(ensue_context *context, const ensue_plates_settings *given,
                                  ensue_plates_settings *settings) {
    if (!given || given->struct_size < FIRST_SIZE)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "the settings are not filled in; call ensue_plates_settings_init");
    ensue_plates_settings read;
    if (!ensue_plates_settings_init(&read, sizeof read, NULL))
        return ENSUE_NO_MEMORY;
    memcpy(&read, given, given->struct_size < sizeof read ? given->struct_size : sizeof read);
    ENS_TRY(ens_parameters_check(context, &ens_plates_parameters, &read, sizeof read));
    if (!(read.rigidity >= 0 && read.rigidity <= 1))
        return ens_fail(context, ENSUE_BAD_SETTING, "rigidity %g is out of range; give from 0 to 1",
                        read.rigidity);
    if (!d3_finite(d3(read.gravity[0], read.gravity[1], read.gravity[2])))
        return ens_fail(context, ENSUE_BAD_SETTING, "gravity is not finite; give three numbers");
    *settings = read;
    return ENSUE_OK;
}

static ensue_status check_values(ensue_context *context, const char *name, const float *values,
                                 size_t count) {
    for (size_t i = 0; values && i < count; i++)
        if (!isfinite(values[i]))
            return ens_fail(context, ENSUE_BAD_INPUT, "%s[%zu] is not finite; give a number", name,
                            i);
    return ENSUE_OK;
}

static ensue_status create_arrays(ensue_plates *handle) {
    ens_arena *arena = &handle->arena;
    const ens_result_faces *result = &handle->plates->statue.result;
    const ens_mesh *mesh = &result->mesh;
    handle->shape = (ens_plates_shape){.points = ENS_NEW(arena, ens_v3, mesh->point_count),
                                       .point_normals = ENS_NEW(arena, ens_v3, mesh->point_count),
                                       .corner_normals = ENS_NEW(arena, ens_v3, mesh->corner_count),
                                       .separation = ENS_NEW(arena, float, mesh->point_count),
                                       .buckle = ENS_NEW(arena, float, mesh->point_count)};
    if (handle->plates->chips.all)
        handle->shape.pieces = ENS_NEW(arena, int32_t, mesh->face_count);
    handle->weights = ENS_NEW(arena, float, 3 * (size_t)mesh->corner_count);
    handle->skin_corners = ENS_NEW(arena, int32_t, 3 * (size_t)mesh->corner_count);
    ENS_TRY(ens_arena_status(arena));
    for (size_t i = 0; i < 3 * (size_t)mesh->corner_count; i++) {
        handle->weights[i] = result->origins.corners[i / 3].weight[i % 3];
        handle->skin_corners[i] = (int32_t)result->origins.corners[i / 3].corner[i % 3];
    }
    return ens_shape_plates(handle->plates, 1, &handle->shape);
}

ensue_status ensue_plates_create(ensue_context *context, const ensue_mesh *skin,
                                 const ensue_plates_settings *settings, ensue_plates **plates) {
    ENS_SCRATCH(scratch);
    ENS_SCRATCH(arena);
    *plates = NULL;
    ensue_plates *handle = ENS_NEW(&arena, ensue_plates, 1);
    ENS_TRY(ens_arena_status(&arena));
    ens_mesh mesh;
    const ensue_plates_settings *own = &handle->settings;
    ENS_TRY(read_settings(context, settings, &handle->settings));
    ENS_TRY(ens_mesh_import(context, &scratch, skin, "the skin", &mesh));
    ENS_TRY(check_values(context, "point_density", own->point_density, mesh.point_count));
    ENS_TRY(check_values(context, "point_rigidity", own->point_rigidity, mesh.point_count));
    ENS_TRY(check_values(context, "point_front", own->point_front, mesh.point_count));

    // The plates keep a pointer to their arena, so it has to be in its last place.
    ens_arena_adopt(&handle->arena, &arena);
    const ens_pattern_setup setup = {.name = "the skin", .skin = &mesh, .settings = own};
    ensue_status status = ens_plates_create(context, &handle->arena, &setup, &handle->plates);
    if (status == ENSUE_OK)
        status = create_arrays(handle);
    if (status == ENSUE_OK)
        *plates = handle;
    else
        ensue_plates_destroy(handle);
    return status;
}

void ensue_plates_destroy(ensue_plates *plates) {
    if (plates)
        ens_arena_free(&plates->arena);
}

ensue_status ensue_plates_step(ensue_plates *plates, const float *points, size_t point_count,
                               double seconds, const ensue_plates_settings *settings) {
    ensue_context *context = plates->plates->context;
    const uint32_t expected = plates->plates->surface.mesh.point_count;
    if (!points || point_count != expected)
        return ens_fail(
            context, ENSUE_BAD_INPUT,
            "the skin has changed its topology from %u points to %zu; create new plates for it",
            expected, points ? point_count : 0);
    if (!(seconds >= 0 && isfinite(seconds)))
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "a step of %g seconds is out of range; give at least 0", seconds);
    ENS_TRY(check_values(context, "points", points, 3 * point_count));
    if (settings)
        ENS_TRY(read_settings(context, settings, &plates->settings));
    ENS_TRY(
        ens_plates_step(plates->plates, (const ens_v3 *)points, &plates->settings, seconds, NAN));
    return ens_shape_plates(plates->plates, 1, &plates->shape);
}

ensue_mesh ensue_plates_mesh(const ensue_plates *plates) {
    ens_mesh mesh = plates->plates->statue.result.mesh;
    mesh.points = plates->shape.points;
    return ens_mesh_export(&mesh);
}

const float *ensue_plates_values(const ensue_plates *plates, ensue_plates_field field) {
    const float *const fields[] = {[ENSUE_PLATES_SEPARATION] = plates->shape.separation,
                                   [ENSUE_PLATES_BUCKLE] = plates->shape.buckle,
                                   [ENSUE_PLATES_NORMAL] =
                                       (const float *)plates->shape.corner_normals,
                                   [ENSUE_PLATES_WEIGHTS] = plates->weights};
    return (size_t)field < ENS_COUNT(fields) ? fields[field] : NULL;
}

const int32_t *ensue_plates_labels(const ensue_plates *plates, ensue_plates_label label) {
    const ens_result_faces *result = &plates->plates->statue.result;
    const int32_t *const labels[] = {
        [ENSUE_PLATES_PIECE] = plates->shape.pieces ? plates->shape.pieces : result->pieces,
        [ENSUE_PLATES_SIDE] = result->sides,
        [ENSUE_PLATES_SKIN_FACE] = (const int32_t *)result->origins.faces,
        [ENSUE_PLATES_SKIN_CORNERS] = plates->skin_corners};
    return (size_t)label < ENS_COUNT(labels) ? labels[label] : NULL;
}
