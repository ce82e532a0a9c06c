#include "formats/companions/vdb.h"

#include "formats/system/file.h"

const ens_converter ens_vdb_converter = {"ensue-vdb", "VDB", "./run build"};

ensue_status ens_vdb_read(ensue_context *context, ens_arena *arena, const char *path,
                          const ens_read_options *options, ens_scene *scene) {
    return ens_converter_read(context, arena, &ens_vdb_converter, path, options, scene);
}

static int interest(const ens_object *object) {
    return object->is_result ? 1 + (object->voxel > 0) : 0;
}

static ensue_status choose_subjects(ens_arena *arena, const ens_scene *scene, ens_scene *subjects) {
    *subjects = *scene;
    subjects->objects = (ens_objects){0};
    subjects->cameras.count = 0;
    int most = 0;
    for (size_t i = 0; i < scene->objects.count; i++) {
        const ens_object *object = scene->objects.at[i];
        if (interest(object) > most) {
            most = interest(object);
            subjects->objects.count = 0;
        }
        if (interest(object) == most)
            ENS_TRY(ENS_PUSH(arena, subjects->objects, object));
    }
    return ENSUE_OK;
}

ensue_status ens_vdb_write(ensue_context *context, const char *path, const ens_scene *scene,
                           const ens_shot *shot) {
    ENS_SCRATCH(scratch);
    ens_scene subjects;
    ENS_TRY(choose_subjects(&scratch, scene, &subjects));
    for (int number = shot->first; number <= shot->last; number++) {
        ens_shot frame = *shot;
        frame.first = frame.last = number;
        const char *numbered = ens_path_for_frame(&scratch, path, number);
        ENS_TRY(ens_arena_status(&scratch));
        ENS_TRY(ens_converter_write(context, &ens_vdb_converter, numbered, &subjects, &frame, 0));
    }
    return ENSUE_OK;
}
