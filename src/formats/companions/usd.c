#include "formats/companions/usd.h"

const ens_converter ens_usd_converter = {"ensue-usd", "USD", "./run setup usd"};

ensue_status ens_usd_read(ensue_context *context, ens_arena *arena, const char *path,
                          const ens_read_options *options, ens_scene *scene) {
    return ens_converter_read(context, arena, &ens_usd_converter, path, options, scene);
}

// A deforming mesh's velocities come from the samples on either side, which a lone frame lacks.
static bool needs_neighbours(const ens_scene *scene, const ens_shot *shot) {
    bool deforms = false;
    for (size_t i = 0; i < scene->objects.count; i++) {
        if (scene->objects.at[i]->forward_only)
            return false;
        deforms |= scene->objects.at[i]->motion == ENS_DEFORMING;
    }
    return deforms && shot->first == shot->last;
}

ensue_status ens_usd_write(ensue_context *context, const char *path, const ens_scene *scene,
                           const ens_shot *shot) {
    return ens_converter_write(context, &ens_usd_converter, path, scene, shot,
                               needs_neighbours(scene, shot));
}
