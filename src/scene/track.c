#include "scene/track.h"

#include <stddef.h>

// A time as a share of the way from one key to the next.
typedef struct key_span {
    size_t key;
    double share; // 0 when the key's own value applies
    double seconds;
} key_span;

static key_span find_span(const ens_track *track, double time) {
    // Compared as floats, or a key on frame 1, rounded up from 1/24 s, would come a frame late.
    const float rounded = (float)time;
    size_t low = 0, high = track->key_count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        if (track->times[middle] <= rounded)
            low = middle;
        else
            high = middle;
    }
    if (high == track->key_count || rounded <= track->times[low] ||
        track->interpolation == ENS_KEYS_STEP)
        return (key_span){.key = low};
    const double seconds = (double)track->times[high] - track->times[low];
    return (key_span){low, (time - track->times[low]) / seconds, seconds};
}

static const float *key_value(const ens_track *track, uint32_t width, size_t key) {
    return track->values + width * (track->interpolation == ENS_KEYS_CUBIC ? 3 * key + 1 : key);
}

static void sample_span(const ens_track *track, uint32_t width, key_span span, double *values) {
    const float *from = key_value(track, width, span.key);
    if (span.share == 0) {
        for (uint32_t i = 0; i < width; i++)
            values[i] = from[i];
        return;
    }
    const float *to = key_value(track, width, span.key + 1);
    const double t = span.share;
    if (track->interpolation == ENS_KEYS_LINEAR) {
        for (uint32_t i = 0; i < width; i++)
            values[i] = ens_lerp(from[i], to[i], t);
        return;
    }
    const float *slope_out = from + width, *slope_in = to - width;
    for (uint32_t i = 0; i < width; i++)
        values[i] = ens_lerp(from[i], to[i], t * t * (3 - 2 * t)) +
                    span.seconds * t * (1 - t) * ((1 - t) * slope_out[i] - t * slope_in[i]);
}

void ens_track_sample(const ens_track *track, uint32_t width, double time, double *values) {
    if (track->key_count)
        sample_span(track, width, find_span(track, time), values);
}

void ens_track_vector(const ens_track *track, double time, ens_d3 *vector) {
    double values[3] = {vector->x, vector->y, vector->z};
    ens_track_sample(track, 3, time, values);
    *vector = d3(values[0], values[1], values[2]);
}

static ens_quat rotation_at(const ens_track *track, key_span span) {
    double values[4];
    sample_span(track, 4, span, values);
    return quat_unit((ens_quat){values[0], values[1], values[2], values[3]});
}

void ens_track_rotation(const ens_track *track, double time, ens_quat *rotation) {
    if (!track->key_count)
        return;
    const key_span span = find_span(track, time);
    if (span.share == 0 || track->interpolation == ENS_KEYS_CUBIC)
        *rotation = rotation_at(track, span);
    else
        *rotation = quat_slerp(rotation_at(track, (key_span){.key = span.key}),
                               rotation_at(track, (key_span){.key = span.key + 1}), span.share);
}

bool ens_track_moves(const ens_track *track, uint32_t width) {
    for (size_t key = 1; key < track->key_count; key++) {
        const float *from = key_value(track, width, key - 1), *to = key_value(track, width, key);
        for (uint32_t i = 0; i < width; i++)
            if (from[i] != to[i] || (track->interpolation == ENS_KEYS_CUBIC &&
                                     ((from + width)[i] != 0 || (to - width)[i] != 0)))
                return true;
    }
    return false;
}
