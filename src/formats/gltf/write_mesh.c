// A mesh's faces, as triangles for viewers and as notes from which Ensue gets the polygons back.
#include "formats/gltf/mesh_job.h"
#include "geometry/normals.h"
#include "geometry/topology.h"
#include "geometry/triangulate.h"
#include <string.h>

// Labels past the object's materials all become one more, the default.
static ensue_status sort_out_materials(ens_glb_mesh_job *job) {
    const ens_attribute *labels = ens_mesh_find(&job->mesh, ENS_MATERIAL);
    const uint32_t listed = (uint32_t)job->object->materials.count;
    job->face_material = ENS_NEW(job->scratch, uint32_t, job->mesh.face_count);
    if (!job->face_material)
        return ENSUE_NO_MEMORY;
    job->material_count = listed ? listed : 1;
    if (!labels || labels->domain != ENS_ON_FACES || labels->role != ENS_ROLE_LABEL)
        return ENSUE_OK;
    for (uint32_t face = 0; face < job->mesh.face_count; face++) {
        const uint32_t label = (uint32_t)labels->labels[face];
        job->face_material[face] = label < listed ? label : listed;
        if (label >= listed)
            job->material_count = listed + 1;
    }
    return ens_mesh_remove(job->scratch, &job->mesh, ENS_MATERIAL);
}

static ensue_status put_primitives(const ens_glb_mesh_job *job) {
    ens_glb_writer *writer = job->writer;
    ens_triangles triangles;
    ENS_TRY(ens_triangulate(job->scratch, &job->mesh, &triangles));
    uint32_t *labels = ENS_NEW_RAW(job->scratch, uint32_t, triangles.count);
    uint32_t *indices = ens_alloc_raw(job->scratch, triangles.count, 3 * sizeof(uint32_t));
    if (!labels || !indices)
        return ENSUE_NO_MEMORY;
    for (uint32_t triangle = 0; triangle < triangles.count; triangle++)
        labels[triangle] = job->face_material[triangles.face[triangle]];
    ens_groups groups;
    ENS_TRY(ens_group_by(job->scratch, labels, triangles.count, job->material_count, &groups));
    for (size_t i = 0; i < 3 * (size_t)triangles.count; i++)
        indices[i] = job->seams.corner_vertex[triangles.corners[groups.items[i / 3]][i % 3]];

    for (uint32_t label = 0; label < job->material_count; label++) {
        const uint32_t material =
            ens_glb_material(writer, ens_object_material(job->object, (int32_t)label));
        ens_glb_append(writer, job->notes, "materials", json_integer(material));
        const size_t first = groups.start[label], count = groups.start[label + 1] - first;
        if (!count)
            continue;
        json_t *primitive = json_copy(job->shared);
        ens_glb_put(writer, primitive, "material", json_integer(material));
        ens_glb_put(writer, primitive, "indices",
                    json_integer(ens_glb_integers(writer, indices + 3 * first, 3 * count, 1,
                                                  ENS_GLB_TRIANGLES)));
        ens_glb_append(writer, job->json, "primitives", primitive);
    }
    if (triangles.count != job->mesh.face_count ||
        memcmp(indices, job->seams.corner_vertex, job->mesh.corner_count * sizeof *indices) != 0)
        ens_glb_note_indices(job, "corners", job->seams.corner_vertex, job->mesh.corner_count);
    return ENSUE_OK;
}

static ensue_status note_topology(const ens_glb_mesh_job *job) {
    const ens_mesh *mesh = &job->mesh;
    const size_t seam_count = job->vertex_count - mesh->point_count;
    uint32_t *seam_points = ENS_NEW_RAW(job->scratch, uint32_t, seam_count);
    uint32_t *sizes = ENS_NEW_RAW(job->scratch, uint32_t, mesh->face_count);
    if (!seam_points || !sizes)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < seam_count; i++)
        seam_points[i] = job->seams.vertices.at[mesh->point_count + i].point;
    for (uint32_t face = 0; face < mesh->face_count; face++)
        sizes[face] = ens_face_size(mesh, face);
    ens_glb_put(job->writer, job->notes, "points", json_integer(mesh->point_count));
    ens_glb_note_indices(job, "seams", seam_points, seam_count);
    if (mesh->corner_count != 3 * (size_t)mesh->face_count)
        ens_glb_note_indices(job, "faceSizes", sizes, mesh->face_count);
    if (job->material_count > 1)
        ens_glb_note_indices(job, "faceMaterials", job->face_material, mesh->face_count);
    return ENSUE_OK;
}

ensue_status ens_glb_check_points(const ens_glb_writer *writer, const ens_object *object,
                                  const ens_mesh *mesh) {
    for (uint32_t point = 0; point < mesh->point_count; point++)
        if (!v3_finite(mesh->points[point]))
            return ens_fail(writer->context, ENSUE_FAILED,
                            "%s: point %u of %s is NaN or infinite, which glTF cannot hold; check "
                            "the object's scale and the effect's settings",
                            writer->path, point, object->name);
    return ENSUE_OK;
}

ensue_status ens_glb_mesh(ens_glb_writer *writer, const ens_object *object,
                          const ens_rigging *rigging, const ens_glb_packing *packing,
                          uint32_t *index) {
    ENS_SCRATCH(scratch);
    ens_glb_mesh_job job = {
        writer, &scratch, object, rigging, packing, rigging->mesh, .shared = json_object()};
    ENS_TRY(ens_json_keep(&scratch, job.shared));
    job.corner_face = ens_corner_faces(&scratch, &job.mesh);
    if (!job.corner_face)
        return ENSUE_NO_MEMORY;
    // Without normals a viewer shades every face flat. Only a glTF that had none meant that.
    if (!rigging->is_from_gltf && !ens_mesh_find(&job.mesh, ENS_NORMAL))
        ENS_TRY(ens_mesh_compute_normals(&scratch, &job.mesh, ENS_CREASE_ANGLE));
    ENS_TRY(sort_out_materials(&job));
    ENS_TRY(ens_glb_split_vertices(&job));

    job.json = ens_glb_add(writer, "meshes", index);
    ens_glb_put(writer, job.json, "name", ens_json_text(object->name));
    job.notes = ens_glb_notes(writer, job.json);
    ENS_TRY(ens_glb_put_vertices(&job));
    ENS_TRY(put_primitives(&job));
    ENS_TRY(note_topology(&job));
    return writer->status;
}
