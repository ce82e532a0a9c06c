// A stage into a scene cache: which prims count, what they are called, and when they are sampled.
#include "base/pool.h"
#include "formats/cache/cache.h"
#include "formats/frames.h"
#include "formats/system/file.h"
#include "formats/system/inputs.h"
#include "names.h"
#include "reader.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OBJECTS = 250000, MOST_SAMPLES = 1000000, SLOWEST_FPS = 10, FASTEST_FPS = 120 };
static const double SAME_SAMPLE = 1e-3; // frames
static const double EARLIEST = -1e12;   // a time code

typedef struct walk {
    usd_reader *reader;
    ens_scene *scene;
    usd_code_list authored; // the times of samples, in order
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

// The first of the ordered codes that is not below `code`.
static size_t place_of(const double *codes, size_t count, double code) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (codes[middle] < code)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Multiplying back could fall just short of a sample, and so get the one before's faces.
double usd_code_at(const usd_reader *reader, double time) {
    const double code = time * reader->stage.codes_per_second;
    const size_t at = place_of(reader->codes.at, reader->codes.count, code - 1e-12 * fabs(code));
    return time == ENS_BIND_TIME || at == reader->codes.count ? reader->first
                                                              : reader->codes.at[at];
}

static int compare_codes(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

// Adds the codes that are farther than `tolerance` from all others, and keeps the list in order.
static ensue_status merge_codes(ens_arena *arena, const double *codes, size_t count,
                                double tolerance, usd_code_list *list) {
    const size_t known = list->count;
    for (size_t i = 0; i < count; i++) {
        const size_t at = place_of(list->at, known, codes[i] - tolerance);
        const bool is_known =
            (at < known && list->at[at] <= codes[i] + tolerance) ||
            (list->count > known && list->at[list->count - 1] >= codes[i] - tolerance);
        if (!is_known && isfinite(codes[i]))
            ENS_TRY(ENS_PUSH(arena, *list, codes[i]));
    }
    if (list->count > known)
        qsort(list->at, list->count, sizeof *list->at, compare_codes);
    return ENSUE_OK;
}

static ensue_status note_samples(walk *job, const usd_prim *prim) {
    ENS_SCRATCH(scratch);
    const usd_codes codes = prim ? usd_sample_codes(&scratch, prim) : (usd_codes){0};
    return merge_codes(job->reader->arena, codes.at, codes.count, 0, &job->authored);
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
        ENS_TRY(note_samples(job, skin->animation));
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
    ENS_TRY(note_samples(job, prim));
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

// Time codes are usually frames, but some files count seconds or ticks in them.
static double fps_of(const usd_stage_info *stage) {
    const double codes = stage->codes_per_second;
    if (stage->fps > 0 && isfinite(stage->fps))
        return stage->fps;
    return codes >= SLOWEST_FPS && codes <= FASTEST_FPS ? codes : ENS_DEFAULT_FPS;
}

static ensue_status add_frames(usd_reader *reader, double fps, double start, double end,
                               usd_code_list *codes) {
    ENS_SCRATCH(scratch);
    const double step = reader->stage.codes_per_second / fps;
    const double first = ceil(start / step - SAME_SAMPLE), last = floor(end / step + SAME_SAMPLE);
    if (!(last - first < MOST_SAMPLES))
        return ens_fail(reader->context, ENSUE_BAD_INPUT,
                        "%s runs from frame %g to %g, which is too long; correct its startTimeCode "
                        "and endTimeCode",
                        reader->path, first, last);
    usd_code_list frames = {0};
    for (int i = 0; i <= last - first; i++)
        ENS_TRY(ENS_PUSH(&scratch, frames, (first + i) * reader->stage.codes_per_second / fps));
    return merge_codes(reader->arena, frames.at, frames.count, SAME_SAMPLE * step, codes);
}

// Every frame, at the file's rate and at the shot's, and every sample between them.
static ensue_status choose_samples(walk *job, double shot_fps) {
    usd_reader *reader = job->reader;
    const usd_code_list *authored = &job->authored;
    const double rate = reader->stage.codes_per_second, fps = job->scene->fps;
    double start = reader->stage.start, end = reader->stage.end;
    if (!(start <= end) && authored->count) {
        start = authored->at[0];
        end = authored->at[authored->count - 1];
    }
    usd_code_list codes = {0};
    if (start < end || (start == end && (start != 0 || authored->count))) {
        const ens_clip clip = {ens_path_stem(reader->arena, reader->path), start / rate,
                               end / rate};
        ens_scene_span(job->scene, clip.start, clip.end);
        ENS_TRY(ENS_PUSH(reader->arena, job->scene->clips, clip));
        ENS_TRY(add_frames(reader, fps, start, end, &codes));
        ENS_TRY(add_frames(reader, shot_fps > 0 ? shot_fps : fps, start, end, &codes));
        const size_t from = place_of(authored->at, authored->count, start);
        const size_t to = place_of(authored->at, authored->count, end);
        const double tolerance = SAME_SAMPLE * rate / fps;
        ENS_TRY(merge_codes(reader->arena, (double[]){start, end}, 2, tolerance, &codes));
        if (to > from)
            ENS_TRY(merge_codes(reader->arena, authored->at + from, to - from, tolerance, &codes));
    } else {
        ENS_TRY(ENS_PUSH(reader->arena, codes, 0));
    }
    reader->codes = codes;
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
    ens_scene scene = {.fps = fps_of(&reader->stage),
                       .source_unit = reader->space.unit,
                       .source_z_up = reader->space.z_up};
    walk job = {reader, &scene};
    ENS_TRY(visit(&job, NULL, root, false));
    ENS_TRY(check_usd(reader));
    if (!scene.objects.count && !scene.cameras.count)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s shows no surfaces; check its references, visibility and purposes",
                        path);
    ENS_TRY(choose_samples(&job, options->fps));
    double *times = ENS_NEW(arena, double, reader->codes.count);
    ENS_TRY(ens_arena_status(arena));
    for (size_t i = 0; i < reader->codes.count; i++)
        times[i] = reader->codes.at[i] / reader->stage.codes_per_second;
    ENS_TRY(ens_cache_write_times(context, cache, &scene, times, reader->codes.count));
    return check_usd(reader);
}
