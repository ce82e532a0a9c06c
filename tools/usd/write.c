// A scene into a layer: its hierarchy, and each sample in turn.
#include "base/pool.h"
#include "formats/frames.h"
#include "formats/system/file.h"
#include "stage.h"
#include "writer.h"
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

static const float APERTURE = 24;                   // the height of 35 mm film
static const double NEAREST = 1e-3, FARTHEST = 1e4; // metres, that a camera sees
static const double DEFAULT_ASPECT = 16.0 / 9;
static const time_t PACKAGE_DATE = 946728000; // any, so long as it is always the same

// An object's prim, which is defined when it first shows.
typedef struct track {
    usd_surface surface;
    usd_mover mover;
    usd_attribute *visibility;
} track;

typedef struct job {
    usd_writer writer;
    const ens_scene *scene;
    bool shares_root; // the objects' outermost group is the root prim
    track *tracks;
    usd_mover *cameras;
} job;

// Groups that start with / are the paths of the prims that an object was read from.
static bool is_level(const char *group) { return *group != '/'; }

// The outermost group of all the objects that have one; NULL if they differ.
static const char *common_group(const ens_objects *objects) {
    const char *common = NULL;
    for (size_t i = 0; i < objects->count; i++) {
        const ens_names *groups = &objects->at[i]->groups;
        if (!groups->count)
            continue;
        const char *outermost = groups->at[groups->count - 1];
        if (!is_level(outermost) || (common && strcmp(common, outermost) != 0))
            return NULL;
        common = outermost;
    }
    return common;
}

static ensue_status add_root(job *j) {
    const char *name = common_group(&j->scene->objects);
    j->shares_root = name != NULL;
    usd_writer *writer = &j->writer;
    ENS_TRY(usd_add_prim(writer, &(usd_place){""}, name ? name : "World", "Xform", &writer->root));
    usd_note(writer->layer, writer->root->path, "kind", "token", "component");
    usd_note(writer->layer, "/", "defaultPrim", "token", writer->root->path + 1);
    return ENSUE_OK;
}

static void describe_stage(const job *j) {
    usd_layer *layer = j->writer.layer;
    usd_note(layer, "/", "metersPerUnit", "double", &j->writer.space.unit);
    usd_note(layer, "/", "upAxis", "token", j->writer.space.z_up ? "Z" : "Y");
    usd_note(layer, "/", "timeCodesPerSecond", "double", &j->writer.shot->fps);
    usd_note(layer, "/", "framesPerSecond", "double", &j->writer.shot->fps);
    usd_note(layer, "/", "startTimeCode", "double", &(double){j->writer.shot->first});
    usd_note(layer, "/", "endTimeCode", "double", &(double){j->writer.shot->last});
}

static ensue_status enter_group(usd_writer *writer, const char *name, usd_place **place) {
    usd_place *parent = *place;
    for (size_t i = parent->groups.count; i-- > 0;) {
        *place = parent->groups.at[i];
        if (strcmp((*place)->name, name) == 0)
            return ENSUE_OK;
    }
    ENS_TRY(usd_add_prim(writer, parent, name, "Xform", place));
    return ENS_PUSH(writer->arena, parent->groups, *place);
}

static ensue_status begin_track(job *j, const ens_object *object, size_t sample, track *own) {
    usd_writer *writer = &j->writer;
    usd_place *parent = writer->root;
    for (size_t i = object->groups.count; i-- > 0;)
        if (is_level(object->groups.at[i]) && !(j->shares_root && i + 1 == object->groups.count))
            ENS_TRY(enter_group(writer, object->groups.at[i], &parent));
    own->surface.object = object;
    ENS_TRY(usd_add_prim(writer, parent, object->name, "Mesh", &own->surface.place));
    own->mover.prim = own->surface.place->path;
    if (object->motion != ENS_STILL)
        own->visibility = usd_declare(writer->layer, own->mover.prim, "visibility", "token");
    if (sample > 0)
        usd_key(own->visibility, "invisible", 1, j->writer.shot->first);
    return ENSUE_OK;
}

static double code_of(const ens_shot *shot, size_t sample) {
    return shot->first + (double)sample / shot->samples;
}

static ensue_status write_object(job *j, const ens_object *object, size_t sample, track *own) {
    ENS_SCRATCH(scratch);
    usd_writer *writer = &j->writer;
    const double time = ens_sample_time(j->writer.shot, sample),
                 code = code_of(j->writer.shot, sample);
    ens_pose pose;
    ENS_TRY(ens_object_pose(writer->context, object, time, &scratch, &pose));
    const bool shows = pose.visible && pose.mesh.face_count;
    if (shows && !own->surface.place)
        ENS_TRY(begin_track(j, object, sample, own));
    if (own->visibility)
        usd_key(own->visibility, shows ? "inherited" : "invisible", 1, code);
    if (!shows)
        return ENSUE_OK;
    const ens_affine from_own = affine_mul(&pose.to_world, &writer->space.to_world);
    const ens_affine to_stage = affine_mul(&writer->space.to_file, &from_own);
    usd_move(writer, &own->mover, &to_stage, object->motion == ENS_STILL ? USD_ALWAYS : code);
    const bool deforms = object->motion >= ENS_DEFORMING;
    if (!deforms && own->surface.sample)
        return ENSUE_OK;
    ens_v3 *velocities = NULL;
    if (deforms)
        ENS_TRY(usd_find_velocities(writer, object, time, &pose, &scratch, &velocities));
    ENS_TRY(ens_mesh_change_space(&scratch, &writer->space.to_file, &pose.mesh));
    return usd_write_surface(writer, &own->surface, &pose.mesh, velocities,
                             deforms ? code : USD_ALWAYS);
}

static ensue_status add_camera(usd_writer *writer, const ens_camera *camera, usd_mover *mover) {
    usd_place *place;
    ENS_TRY(usd_add_prim(writer, writer->root, camera->name, "Camera", &place));
    const char *prim = mover->prim = place->path;
    const double unit = writer->space.unit;
    const bool is_flat = camera->field_of_view == 0;
    // An orthographic camera's aperture is its view, in tenths of the stage's unit.
    const float height = is_flat ? (float)(10 * camera->height / unit) : APERTURE;
    const float width = (float)(height * (camera->aspect > 0 ? camera->aspect : DEFAULT_ASPECT));
    usd_put(writer, prim, "projection", "token", is_flat ? "orthographic" : "perspective");
    usd_put(writer, prim, "verticalAperture", "float", &height);
    usd_put(writer, prim, "horizontalAperture", "float", &width);
    if (!is_flat)
        usd_put(writer, prim, "focalLength", "float",
                &(float){(float)(height / 2 / tan(camera->field_of_view / 2))});
    usd_put(writer, prim, "clippingRange", "float2",
            (float[]){(float)(NEAREST / unit), (float)(FARTHEST / unit)});
    return ENSUE_OK;
}

static ensue_status write_sample(job *j, size_t sample) {
    const ens_scene *scene = j->scene;
    for (size_t i = 0; i < scene->objects.count; i++)
        if (sample == 0 || scene->objects.at[i]->motion != ENS_STILL)
            ENS_TRY(write_object(j, scene->objects.at[i], sample, &j->tracks[i]));
    for (size_t i = 0; i < scene->cameras.count; i++) {
        const ens_camera *camera = scene->cameras.at[i];
        if (sample == 0)
            ENS_TRY(add_camera(&j->writer, camera, &j->cameras[i]));
        const ens_affine to_world =
            camera->to_world(camera, ens_sample_time(j->writer.shot, sample));
        const ens_affine placed = affine_mul(&j->writer.space.to_file, &to_world);
        const ens_affine to_stage = affine_rigid(affine_to_trs(&placed).rotation, placed.origin);
        usd_move(&j->writer, &j->cameras[i], &to_stage, code_of(j->writer.shot, sample));
    }
    return ENSUE_OK;
}

static ensue_status write_layer(job *j) {
    usd_writer *writer = &j->writer;
    describe_stage(j);
    ENS_TRY(add_root(j));
    for (size_t sample = 0; sample < ens_shot_sample_count(j->writer.shot) && !usd_error();
         sample++)
        ENS_TRY(write_sample(j, sample));
    for (size_t i = 0; i < j->scene->objects.count; i++) {
        if (!j->tracks[i].surface.place)
            continue;
        usd_mover_finish(writer, &j->tracks[i].mover);
        usd_surface_finish(writer, &j->tracks[i].surface);
    }
    for (size_t i = 0; i < j->scene->cameras.count; i++)
        usd_mover_finish(writer, &j->cameras[i]);
    for (size_t i = 0; i < writer->coats.count; i++)
        ENS_TRY(usd_write_coat(writer, writer->coats.at[i]));
    return ENSUE_OK;
}

static ensue_status check_usd(const usd_writer *writer, bool succeeded) {
    if (succeeded && !usd_error())
        return ENSUE_OK;
    return ens_fail(writer->context, ENSUE_FAILED,
                    "%s cannot be written: %s; check that TMPDIR has room",
                    ens_path_name(writer->path), usd_error() ? usd_error() : "USD gave no reason");
}

static ensue_status make_package(usd_writer *writer, const char *layer_name, const char *path) {
    ens_names names = {0}, files = {0};
    ENS_TRY(ENS_PUSH(writer->arena, names, layer_name));
    for (size_t i = 0; i < writer->textures.count; i++)
        ENS_TRY(ENS_PUSH(writer->arena, names, writer->textures.at[i]));
    for (size_t i = 0; i < names.count; i++) {
        const char *file = ens_path_beside(writer->arena, writer->path, names.at[i]);
        ENS_TRY(file ? ENS_PUSH(writer->arena, files, file) : ENSUE_NO_MEMORY);
        utimensat(AT_FDCWD, file, (struct timespec[]){{PACKAGE_DATE}, {PACKAGE_DATE}}, 0);
    }
    setenv("TZ", "UTC", true); // a package holds the files' dates, in local time
    tzset();
    return check_usd(writer, usd_package(path, files.at, names.at, names.count));
}

static void pass_warning(void *context, const char *text) { ens_warn(context, "USD: %s", text); }

ensue_status converter_write(ensue_context *context, ens_arena *arena, const char *path,
                             const ens_scene *scene, const ens_shot *shot) {
    job j = {{context, arena, path, shot, NULL,
              converter_space_of(scene->source_unit, scene->source_z_up)},
             scene,
             .tracks = ENS_NEW(arena, track, scene->objects.count),
             .cameras = ENS_NEW(arena, usd_mover, scene->cameras.count)};
    usd_writer *writer = &j.writer;
    const bool is_text = ens_path_has_extension(path, ".usda");
    const bool is_package = ens_path_has_extension(path, ".usdz");
    // USD reads a meaning into some names, and knows extensions only in lower case.
    const char *binary = ens_path_beside(arena, path, "scene.usdc");
    const char *whole = ens_path_beside(arena, path, is_text ? "scene.usda" : "scene.usdz");
    ENS_TRY(ens_arena_status(arena));
    usd_start(ens_thread_count(context), pass_warning, context);
    writer->layer = usd_layer_create(binary);
    ENS_TRY(check_usd(writer, writer->layer));
    ENS_TRY(write_layer(&j));
    ENS_TRY(check_usd(writer, usd_layer_finish(writer->layer, is_text ? whole : NULL)));
    if (is_package)
        ENS_TRY(make_package(writer, ens_path_name(binary), whole));
    for (size_t i = 0; !is_package && i < writer->textures.count; i++)
        converter_made(writer->textures.at[i]);
    return check_usd(writer, rename(is_text || is_package ? whole : binary, path) == 0);
}
