// A stage into a scene cache: which prims count, and what they are called.
#include "base/pool.h"
#include "formats/cache/cache.h"
#include "formats/system/file.h"
#include "formats/system/inputs.h"
#include "names.h"
#include "reader.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OBJECTS = 250000 };
static const double EARLIEST = -1e12; // a time code

typedef struct walk {
    usd_reader *reader;
    ens_scene *scene;
    size_t instances;
} walk;

float usd_number(const usd_reader *reader, const usd_prim *prim, const char *name, float fallback) {
    ENS_SCRATCH(scratch);
    const usd_values values = usd_get(&scratch, prim, name, reader->first);
    return !values.count ? fallback : values.floats ? values.floats[0] : (float)values.ints[0];
}

const char *usd_text(const usd_reader *reader, const usd_prim *prim, const char *name,
                     const char *fallback) {
    ENS_SCRATCH(scratch);
    const char *text = usd_get(&scratch, prim, name, reader->first).text;
    return text ? text : fallback;
}

static const char *name_of(const usd_reader *reader, const usd_prim *prim) {
    return usd_text(reader, prim, USD_TRUE_NAME, prim->name);
}

// An instance's objects have its id after their names. Any is also chosen by its prim's path.
static ensue_status name_object(usd_reader *reader, const usd_node *node, ens_object *object) {
    object->name = name_of(reader, node->prim);
    const char *ids = "";
    for (const usd_node *above = node->parent; above->parent && ids; above = above->parent)
        if (above->prim)
            ENS_TRY(ENS_PUSH(reader->arena, object->groups, name_of(reader, above->prim)));
        else
            ids = ens_format(reader->arena, ".%lld%s", (long long)above->id, ids);
    object->name = ids ? ens_format(reader->arena, "%s%s", object->name, ids) : NULL;
    return object->name ? ENS_PUSH(reader->arena, object->groups, node->prim->path)
                        : ENSUE_NO_MEMORY;
}

static ensue_status add_surface(walk *job, usd_node *node) {
    ens_object *object;
    ENS_TRY(usd_read_object(job->reader, node, &object));
    if (!object)
        return ENSUE_OK;
    const usd_skin *skin = ((const usd_shape *)node->prim->user)->skin;
    if (skin)
        ENS_TRY(usd_note_samples(job->reader, skin->animation));
    ENS_TRY(name_object(job->reader, node, object));
    return ENS_PUSH(job->reader->arena, job->scene->objects, object);
}

static ensue_status add_camera(walk *job, usd_node *node) {
    ens_camera *camera;
    for (const usd_node *above = node->parent; above; above = above->parent)
        if (above->instancer)
            return ENSUE_OK;
    ENS_TRY(usd_read_camera(job->reader, node, &camera));
    if (!camera)
        return ENSUE_OK;
    camera->name = name_of(job->reader, node->prim);
    return ENS_PUSH(job->reader->arena, job->scene->cameras, camera);
}

static ensue_status visit(walk *job, usd_node *parent, usd_prim *prim, bool is_stand_in);

static ensue_status add_instances(walk *job, usd_node *node, bool is_stand_in) {
    usd_reader *reader = job->reader;
    for (const usd_node *above = node->parent; above; above = above->parent)
        if (above->prim == node->prim)
            return usd_fail(reader, node->prim, "is within its own prototype; move it out");
    const usd_prims prototypes = usd_targets(reader->arena, node->prim, "prototypes");
    usd_nodes instances = {0};
    ENS_TRY(usd_instance_nodes(reader, node, &instances));
    job->instances += instances.count;
    if (job->instances > MOST_OBJECTS)
        return usd_fail(reader, node->prim,
                        "brings the number of instances over %d; deactivate it in a layer above",
                        MOST_OBJECTS);
    for (size_t i = 0; i < instances.count; i++) {
        const size_t number = (size_t)instances.at[i]->prototype;
        if (number >= prototypes.count || !prototypes.at[number])
            return usd_fail(reader, node->prim, "names a prototype that is not there; correct it");
        ENS_TRY(visit(job, instances.at[i], prototypes.at[number], is_stand_in));
    }
    return ENSUE_OK;
}

static bool is_always_hidden(const usd_reader *reader, const usd_prim *prim) {
    return !strcmp(usd_text(reader, prim, "visibility", ""), "invisible") &&
           !usd_varies(prim, "visibility");
}

// A stand-in is what a final render leaves out: a proxy or a guide.
static ensue_status visit(walk *job, usd_node *parent, usd_prim *prim, bool is_stand_in) {
    ENS_SCRATCH(scratch);
    usd_reader *reader = job->reader;
    const bool is_camera = usd_is_a(prim, "Camera");
    if (usd_is_a(prim, "NodeGraph") || usd_is_a(prim, "SkelAnimation") ||
        (!is_camera && is_always_hidden(reader, prim)))
        return ENSUE_OK;
    const usd_values purpose = usd_get(&scratch, prim, "purpose", reader->first);
    if (purpose.is_authored && purpose.text)
        is_stand_in = !strcmp(purpose.text, "proxy") || !strcmp(purpose.text, "guide");
    usd_node *node;
    ENS_TRY(usd_node_create(reader, parent, prim, &node));
    ENS_TRY(usd_note_samples(job->reader, prim));
    if (usd_is_a(prim, "PointInstancer"))
        return add_instances(job, node, is_stand_in);
    if (is_camera)
        ENS_TRY(add_camera(job, node));
    else if (!is_stand_in && (usd_is_a(prim, "Mesh") || usd_is_solid(prim)))
        ENS_TRY(add_surface(job, node));
    else if (!is_stand_in && usd_is_a(prim, "Gprim"))
        ens_warn(reader->context, "%s: %s prims are left out, as only surfaces are read",
                 reader->path, prim->type);
    const usd_prims children = usd_children(&scratch, prim);
    for (size_t i = 0; i < children.count; i++)
        ENS_TRY(visit(job, node, children.at[i], is_stand_in));
    return ENSUE_OK;
}

static void pass_warning(void *user, const char *text) {
    const usd_reader *reader = user;
    ens_warn(reader->context, "%s: %s", reader->path, text);
}

static ensue_status check_usd(const usd_reader *reader) {
    if (!usd_error())
        return ENSUE_OK;
    return ens_fail(reader->context, ENSUE_BAD_INPUT, "%s: %s; export it again", reader->path,
                    usd_error());
}

// USD opens a package only if its extension is in lower case, so another gets a link that has one.
static ensue_status name_for_usd(const usd_reader *reader, const char *cache, const char **path) {
    *path = reader->path;
    if (!ens_path_has_extension(*path, ".usdz") || strcmp(strrchr(*path, '.'), ".usdz") == 0)
        return ENSUE_OK;
    char target[PATH_MAX];
    const char *link = ens_path_beside(reader->arena, cache, "package.usdz");
    if (link && realpath(*path, target) && symlink(target, link) == 0)
        *path = link;
    return ens_arena_status(reader->arena);
}

static ensue_status open_stage(usd_reader *reader, const char *cache, usd_prim **root) {
    const char *path;
    ENS_TRY(name_for_usd(reader, cache, &path));
    usd_start(ens_thread_count(reader->context), pass_warning, reader);
    *root = usd_open(path, &reader->stage);
    ENS_TRY(check_usd(reader));
    const usd_stage_info *stage = &reader->stage;
    if (!*root || !(isnormal(stage->unit) && stage->unit > 0) ||
        !(isnormal(stage->codes_per_second) && stage->codes_per_second > 0))
        return ens_fail(reader->context, ENSUE_BAD_INPUT,
                        "%s has no usable metersPerUnit or timeCodesPerSecond; correct them",
                        reader->path);
    if (stage->ignores_metrics)
        ens_warn(reader->context,
                 "%s is read with metersPerUnit %g and %s up, though a layer within it says "
                 "otherwise; state both in the root layer",
                 reader->path, stage->unit, stage->z_up ? "Z" : "Y");
    reader->space = converter_space_of(stage->unit, stage->z_up);
    // With no range, any time before the first sample gives that sample.
    reader->first = stage->start <= stage->end ? stage->start : EARLIEST;
    for (const char **layer = usd_layer_files(reader->arena); *layer; layer++)
        ENS_TRY(ens_note_input(reader->context, *layer));
    return ENSUE_OK;
}

ensue_status converter_read(ensue_context *context, ens_arena *arena, const char *path,
                            const ens_read_options *options, const char *cache) {
    usd_reader *reader = ENS_NEW(arena, usd_reader, 1);
    if (!reader)
        return ENSUE_NO_MEMORY;
    *reader = (usd_reader){context, arena, path};
    usd_prim *root;
    ENS_TRY(open_stage(reader, cache, &root));
    ens_scene scene = {.fps = usd_fps_of(&reader->stage),
                       .source_unit = reader->space.unit,
                       .source_z_up = reader->space.z_up};
    walk job = {reader, &scene};
    ENS_TRY(visit(&job, NULL, root, false));
    ENS_TRY(check_usd(reader));
    if (!scene.objects.count && !scene.cameras.count)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s shows no surfaces; check its references, visibility and purposes",
                        path);
    ENS_TRY(usd_choose_samples(reader, options->fps, &scene));
    double *times = ENS_NEW(arena, double, reader->codes.count);
    ENS_TRY(ens_arena_status(arena));
    for (size_t i = 0; i < reader->codes.count; i++)
        times[i] = reader->codes.at[i] / reader->stage.codes_per_second;
    ENS_TRY(ens_cache_write_times(context, cache, &scene, times, reader->codes.count));
    return check_usd(reader);
}
