#include "preview/floor_map.h"

#include "base/pool.h"
#include "preview/rgb.h"

// The grid covers the whole floor, and is finest in the middle: the place x is at x / (1 + |x|)
// of the way from its centre to its edge.
enum { SIDE = 96 };

typedef struct ens_floor_map {
    ens_v3 shade[SIDE][SIDE];
} ens_floor_map;

static float to_grid(float place) {
    const float position = (place / (1 + fabsf(place)) + 1) * SIDE / 2 - 0.5f;
    return ens_minf(ens_maxf(position, 0), SIDE - 1.001f);
}

static float from_grid(size_t node) {
    const float share = ((float)node + 0.5f) * 2 / SIDE - 1;
    return share / (1 - fabsf(share));
}

typedef struct mapping_job {
    const ens_set *set;
    ens_floor_map *map;
} mapping_job;

static ensue_status map_rows(void *user, size_t begin, size_t end) {
    const mapping_job *job = user;
    const ens_ray_count rays =
        job->set->pattern->rays < ENS_FEW_RAYS ? ENS_FEW_RAYS : ENS_MANY_RAYS;
    for (size_t row = begin; row < end; row++)
        for (size_t column = 0; column < SIDE; column++) {
            const ens_probe probe = ens_floor_probe(job->set, from_grid(column), from_grid(row));
            ens_exposure exposure = {rgb_grey(1), rgb_grey(1)};
            if (ens_floor_may_be_shaded(job->set, probe.origin))
                exposure = ens_expose_alone(job->set, &probe, rays);
            job->map->shade[row][column] = ens_studio_floor_shade(exposure.key, exposure.sky);
        }
    return ENSUE_OK;
}

// Other glossy things reflect too faintly for the floor's shadows to show.
static bool shows_floor(const ens_part *part) {
    for (size_t i = 0; part->visible && part->looks && i < part->object->materials.count; i++)
        if (part->looks[i].material->metallic > 0)
            return true;
    return part->visible && part->lets_light_through;
}

ensue_status ens_map_floor(ensue_context *context, ens_arena *arena, ens_set *set) {
    bool is_needed = false;
    for (size_t i = 0; i < set->stage->part_count; i++)
        is_needed |= shows_floor(&set->stage->parts[i]);
    if (!is_needed)
        return ENSUE_OK;
    mapping_job job = {set, ENS_NEW_RAW(arena, ens_floor_map, 1)};
    set->floor_map = job.map;
    return job.map ? ens_parallel_for(context, SIDE, 4, map_rows, &job) : ENSUE_NO_MEMORY;
}

ens_v3 ens_floor_shade_along(const ens_set *set, ens_ray ray) {
    // Glass that hangs through the floor would show a line there unless its rays still found it.
    ray.origin.y = ens_maxf(ray.origin.y, set->stage->floor + ens_clearance(ray.origin));
    ens_probe probe;
    if (!set->floor_map || !ens_probe_floor(set, ray, &probe))
        return rgb_grey(1);
    const float x = to_grid(probe.origin.x), z = to_grid(probe.origin.z);
    const int column = (int)x, row = (int)z;
    const ens_v3 *near = &set->floor_map->shade[row][column];
    const ens_v3 *far = &set->floor_map->shade[row + 1][column];
    return v3_lerp(v3_lerp(near[0], near[1], x - (float)column),
                   v3_lerp(far[0], far[1], x - (float)column), z - (float)row);
}
