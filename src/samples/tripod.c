#include "samples/tripod.h"

#include "scene/hierarchy.h"

ensue_status ens_add_still_camera(ens_arena *arena, ens_d3 position, ens_quat rotation,
                                  double field_of_view, double aspect, ens_scene *scene) {
    ens_node *node = ENS_NEW(arena, ens_node, 1);
    ens_hierarchy *hierarchy = ENS_NEW(arena, ens_hierarchy, 1);
    ens_camera *camera = ENS_NEW(arena, ens_camera, 1);
    ENS_TRY(ens_arena_status(arena));
    *node = ens_node_at("Camera", ENS_NONE, position);
    node->rest.rotation = rotation;
    *hierarchy = (ens_hierarchy){1, node};
    *camera = (ens_camera){"Camera", field_of_view, .aspect = aspect};
    ENS_TRY(ens_camera_mount(arena, hierarchy, 0, camera));
    return ENS_PUSH(arena, scene->cameras, camera);
}
