// `ensue info`: what a scene holds at its first frame.
#include "cli/input.h"
#include "cli/json.h"
#include "cli/terminal.h"
#include "geometry/measure.h"
#include "geometry/topology.h"
#include <stdio.h>

static const char *const MOTIONS[] = {"still", "rigid", "deforming", "changing"};

typedef struct object_facts {
    const ens_object *object;
    bool visible;
    uint32_t points, faces, triangles, shells;
    bool closed;
    ens_box box; // in world space
    ens_names attributes, materials, joints;
} object_facts;

typedef struct scene_facts {
    ens_scene scene;
    ens_shot shot;
    ENS_LIST(object_facts) objects;
    ens_names cameras;
    ens_box box;
} scene_facts;

static ensue_status list_parts(ens_arena *arena, const ens_mesh *mesh, object_facts *facts) {
    const ens_object *object = facts->object;
    for (uint32_t i = 0; i < mesh->attribute_count; i++)
        ENS_TRY(
            ENS_PUSH(arena, facts->attributes, ens_format(arena, "%s", mesh->attributes[i].name)));
    for (size_t i = 0; i < object->materials.count; i++) {
        const char *name = ens_object_material(object, (int32_t)i)->name;
        ENS_TRY(ENS_PUSH(arena, facts->materials, name ? name : ""));
    }
    for (uint32_t j = 0; object->skin && j < object->skin->joint_count; j++)
        ENS_TRY(ENS_PUSH(arena, facts->joints, object->skin->joint_names[j]));
    return ens_arena_status(arena);
}

static ensue_status examine(ensue_context *context, ens_arena *arena, const ens_object *object,
                            double time, object_facts *facts) {
    ENS_SCRATCH(scratch);
    ens_pose pose;
    ENS_TRY(ens_object_world_pose(context, object, time, &scratch, &pose));
    const ens_mesh *mesh = &pose.mesh;
    *facts = (object_facts){object,
                            pose.visible,
                            mesh->point_count,
                            mesh->face_count,
                            mesh->corner_count - 2 * mesh->face_count,
                            .closed = mesh->face_count > 0,
                            .box = ens_mesh_box(mesh)};
    const uint32_t *twins = ens_corner_twins(&scratch, mesh);
    ens_point_shells(&scratch, mesh, &facts->shells);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        facts->closed &= twins[c] != ENS_NONE;
    return list_parts(arena, mesh, facts);
}

static ensue_status gather(ensue_context *context, ens_arena *arena, const cli_call *call,
                           scene_facts *facts) {
    ENS_TRY(
        cli_read_input(context, arena, &call->scenes, &call->options, &facts->scene, &facts->shot));
    facts->box = box_empty();
    for (size_t i = 0; i < facts->scene.objects.count; i++) {
        object_facts object;
        ENS_TRY(examine(context, arena, facts->scene.objects.at[i], facts->shot.start, &object));
        ENS_TRY(ENS_PUSH(arena, facts->objects, object));
        if (object.visible)
            facts->box = box_union(facts->box, object.box);
    }
    for (size_t i = 0; i < facts->scene.cameras.count; i++)
        ENS_TRY(ENS_PUSH(arena, facts->cameras, facts->scene.cameras.at[i]->name));
    return ENSUE_OK;
}

static void print_names(ens_arena *arena, const char *title, const ens_names *names) {
    if (!names->count)
        return;
    printf("%s: ", title);
    cli_put_text(stdout, ens_join_names(arena, names));
    putchar('\n');
}

static void print_size(ens_box box) {
    ens_v3 size = box_is_empty(box) ? v3(0, 0, 0) : v3_sub(box.high, box.low);
    printf("%.4g x %.4g x %.4g m\n", size.x, size.y, size.z);
}

static void print_object(ens_arena *arena, const object_facts *facts) {
    putchar('\n');
    cli_put_text(stdout, facts->object->name);
    printf(": %s%s\n  %u points, %u faces, %u shell%s, %s, ", MOTIONS[facts->object->motion],
           facts->visible ? "" : ", hidden at the first frame", facts->points, facts->faces,
           facts->shells, facts->shells == 1 ? "" : "s", facts->closed ? "closed" : "not closed");
    print_size(facts->box);
    print_names(arena, "  within", &facts->object->groups);
    print_names(arena, "  attributes", &facts->attributes);
    print_names(arena, "  materials", &facts->materials);
    print_names(arena, "  joints", &facts->joints);
}

static void print_text(ens_arena *arena, const scene_facts *facts) {
    const ens_shot *shot = &facts->shot;
    printf("frames %d-%d at %g a second\n%zu object%s, ", shot->first, shot->last, shot->fps,
           facts->objects.count, facts->objects.count == 1 ? "" : "s");
    print_size(facts->box);
    print_names(arena, "cameras", &facts->cameras);
    for (size_t i = 0; i < facts->scene.clips.count; i++) {
        const ens_clip *clip = &facts->scene.clips.at[i];
        printf("clip %zu: ", i);
        cli_put_text(stdout, clip->name ? clip->name : "");
        printf(", frames %.0f-%.0f\n", round(clip->start * shot->fps),
               round(clip->end * shot->fps));
    }
    for (size_t i = 0; i < facts->objects.count; i++)
        print_object(arena, &facts->objects.at[i]);
}

static void set_box(json_t **object, ens_box box) {
    ens_json_set(object, "min", cli_json_vector(to_d3(box.low)));
    ens_json_set(object, "max", cli_json_vector(to_d3(box.high)));
}

static json_t *object_json(const object_facts *facts) {
    json_t *object = json_pack(
        "{so ss sb sI sI sI sI sb}", "name", ens_json_text(facts->object->name), "motion",
        MOTIONS[facts->object->motion], "visible", facts->visible, "points",
        (json_int_t)facts->points, "faces", (json_int_t)facts->faces, "triangles",
        (json_int_t)facts->triangles, "shells", (json_int_t)facts->shells, "closed", facts->closed);
    set_box(&object, facts->box);
    ens_json_set(&object, "groups", cli_json_names(&facts->object->groups));
    ens_json_set(&object, "attributes", cli_json_names(&facts->attributes));
    ens_json_set(&object, "materials", cli_json_names(&facts->materials));
    ens_json_set(&object, "joints", cli_json_names(&facts->joints));
    return object;
}

static json_t *scene_json(const scene_facts *facts) {
    json_t *objects = json_array(), *clips = json_array();
    for (size_t i = 0; i < facts->objects.count; i++)
        ens_json_append(&objects, object_json(&facts->objects.at[i]));
    for (size_t i = 0; i < facts->scene.clips.count; i++) {
        const ens_clip *clip = &facts->scene.clips.at[i];
        ens_json_append(&clips, json_pack("{so sf sf}", "name", ens_json_text(clip->name), "start",
                                          clip->start, "end", clip->end));
    }
    json_t *scene = json_pack("{so si si}", "fps", cli_json_number(facts->shot.fps), "first_frame",
                              facts->shot.first, "last_frame", facts->shot.last);
    set_box(&scene, facts->box);
    ens_json_set(&scene, "clips", clips);
    ens_json_set(&scene, "cameras", cli_json_names(&facts->cameras));
    ens_json_set(&scene, "objects", objects);
    return scene;
}

ensue_status cli_run_info(ensue_context *context, ens_arena *arena, cli_call *call) {
    scene_facts facts = {0};
    ENS_TRY(gather(context, arena, call, &facts));
    if (!call->options.json) {
        print_text(arena, &facts);
        return ENSUE_OK;
    }
    const char *text = cli_json_finish(arena, scene_json(&facts));
    if (!text)
        return ENSUE_NO_MEMORY;
    fputs(text, stdout);
    return ENSUE_OK;
}
