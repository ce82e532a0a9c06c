// Refusing at once what would exhaust the memory or overflow OpenSubdiv's counts.
#include "base/machine.h"
#include "geometry/subdivision/plan.h"

enum {
    MOST_AT_A_POINT = ENS_MAX_VALENCE / 2, // each face can bring two edges
    MOST_IN_A_FACE = 4096,                 // a face's tables grow as the square of its size
    // Roughly what a final face takes at the peak: for the points, and for each corner attribute.
    BYTES_A_FACE = 300,
    BYTES_A_FACE_A_CHANNEL = 150
};

static double faces_after(const ens_mesh *mesh, int levels) {
    return (ens_is_all_triangles(mesh) ? mesh->face_count : mesh->corner_count / 4.0) *
           pow(4, levels);
}

static ensue_status check_size(ensue_context *context, const ens_subdivision *plan) {
    const ens_mesh *mesh = &plan->coarse;
    double face_bytes = BYTES_A_FACE;
    for (uint32_t i = 0; i < mesh->attribute_count; i++)
        face_bytes += ens_has_wedges(mesh, &mesh->attributes[i]) ? BYTES_A_FACE_A_CHANNEL : 0;
    // Half of the memory, since the result has yet to be posed and written. OpenSubdiv's tables, of
    // up to eight entries a face, are indexed with int.
    const double most_faces = fmin(ens_machine_bytes() / 2 / face_bytes, INT32_MAX / 8.0);
    if (faces_after(mesh, plan->levels) <= most_faces)
        return ENSUE_OK;
    int most = 0;
    while (faces_after(mesh, most + 1) <= most_faces)
        most++;
    return ens_fail(context, ENSUE_BAD_SETTING,
                    "%s: %d levels of subdivision would make %.0f faces, which do not fit in "
                    "memory; use --subdivide %d or less",
                    plan->name, plan->levels, faces_after(mesh, plan->levels), most);
}

static ensue_status check_valences(ensue_context *context, const ens_subdivision *plan) {
    ENS_SCRATCH(scratch);
    const ens_mesh *mesh = &plan->coarse;
    uint32_t *uses = ENS_NEW(&scratch, uint32_t, mesh->point_count);
    if (!uses)
        return ENSUE_NO_MEMORY;
    bool crowded = false;
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
        crowded |= ++uses[mesh->corner_point[corner]] > MOST_AT_A_POINT;
    for (uint32_t face = 0; face < mesh->face_count; face++)
        crowded |= ens_face_size(mesh, face) > MOST_IN_A_FACE;
    if (crowded)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s: a face of over %d corners, or a point of over %d faces, cannot be "
                        "subdivided; remesh it or leave out --subdivide",
                        plan->name, MOST_IN_A_FACE, MOST_AT_A_POINT);
    return ENSUE_OK;
}

ensue_status ens_subdivision_check(ensue_context *context, const ens_subdivision *plan) {
    ENS_TRY(check_size(context, plan));
    return check_valences(context, plan);
}
