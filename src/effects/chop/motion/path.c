#include "effects/chop/motion/path.h"

static ens_piece_key key_at(const ens_piece *piece, double time) {
    const ens_piece_key *keys = piece->keys.at;
    size_t low = 0, high = piece->keys.count - 1;
    if (time >= keys[high].time)
        return keys[high];
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(keys[middle].time <= time ? &low : &high) = middle;
    }
    if (time == keys[low].time || ens_piece_keys_agree(&keys[low], &keys[high]))
        return keys[low];
    const double share = (time - keys[low].time) / (keys[high].time - keys[low].time);
    return (ens_piece_key){time, d3_lerp(keys[low].position, keys[high].position, share),
                           quat_slerp(keys[low].rotation, keys[high].rotation, share)};
}

ensue_status ens_piece_path(const ens_food *food, const ens_piece *piece, double time,
                            ens_affine *motion) {
    if (!piece->keys.count || time < piece->keys.at[0].time)
        return ens_piece_motion(food, piece, time, motion);
    const ens_piece_key key = key_at(piece, time);
    const ens_d3 centre = affine_point(&piece->release, piece->centroid);
    const ens_affine flight =
        affine_rigid(key.rotation, d3_sub(key.position, quat_rotate(key.rotation, centre)));
    *motion = affine_mul(&flight, &piece->release);
    return ENSUE_OK;
}
