// Sorts an OBJ file's faces into objects. Each `o` is one, and so is each group within it that has
// a range of points to itself. Groups whose points mingle stay together: nothing is torn, and the
// points keep the file's order, which a point cache relies on.
#include "formats/obj/obj.h"

#include "base/pixels.h"
#include "formats/fields.h"
#include "formats/frames.h"
#include "formats/obj/obj_parse.h"
#include "formats/sequence.h"
#include "geometry/normals.h"
#include "geometry/smoothing.h"
#include <stdlib.h>
#include <string.h>

// The runs that make one object.
typedef struct part {
    ens_obj_run *runs;
    size_t run_count;
    uint32_t first_point, end_point;
    bool has_siblings; // its `o` makes other objects too
} part;

typedef ENS_LIST(part) parts;

typedef struct builder {
    ensue_context *context;
    ens_arena *arena;
    const ens_obj_file *file;
    ens_library *library;
    const char *path, *stem;
    // Only where objects' points mingle, so that each takes just those it uses: scratch, one a
    // point.
    uint32_t *renumbered;
} builder;

static int order(uint32_t a, uint32_t b) { return (a > b) - (a < b); }

static int by_face(const void *a, const void *b) {
    return order(((const ens_obj_run *)a)->first_face, ((const ens_obj_run *)b)->first_face);
}

static int by_section_and_point(const void *left, const void *right) {
    const ens_obj_run *a = left, *b = right;
    return a->section != b->section             ? order(a->section, b->section)
           : a->lowest_point != b->lowest_point ? order(a->lowest_point, b->lowest_point)
                                                : by_face(a, b);
}

static int by_point(const void *left, const void *right) {
    const part *a = left, *b = right;
    return a->first_point != b->first_point ? order(a->first_point, b->first_point)
                                            : by_face(a->runs, b->runs);
}

static int by_value(const void *a, const void *b) {
    return order(*(const uint32_t *)a, *(const uint32_t *)b);
}

static bool same_name(const char *a, const char *b) { return a == b || (a && b && !strcmp(a, b)); }

static ensue_status find_parts(ens_arena *arena, ens_obj_file *file, parts *found) {
    qsort(file->runs.at, file->runs.count, sizeof *file->runs.at, by_section_and_point);
    for (size_t i = 0; i < file->runs.count; i++) {
        ens_obj_run *run = &file->runs.at[i];
        part *last = found->count ? &found->at[found->count - 1] : NULL;
        const bool same_section = last && run[-1].section == run->section;
        if (same_section &&
            (run->lowest_point < last->end_point || same_name(run[-1].group, run->group))) {
            last->run_count++;
            if (run->highest_point >= last->end_point)
                last->end_point = run->highest_point + 1;
            continue;
        }
        if (same_section)
            last->has_siblings = true;
        ENS_TRY(ENS_PUSH(arena, *found,
                         (part){run, 1, run->lowest_point, run->highest_point + 1, same_section}));
    }
    for (size_t i = 0; i < found->count; i++)
        qsort(found->at[i].runs, found->at[i].run_count, sizeof(ens_obj_run), by_face);
    if (found->count)
        qsort(found->at, found->count, sizeof *found->at, by_point);
    return ENSUE_OK;
}

// Widens the parts' ranges to take in the points that no face uses. False if the ranges overlap.
static bool share_out_points(const ens_obj_file *file, parts *all) {
    for (size_t i = 1; i < all->count; i++)
        if (all->at[i].first_point < all->at[i - 1].end_point)
            return false;
    for (size_t i = 0; i < all->count; i++) {
        part *next = &all->at[i];
        const uint32_t declared = file->sections.at[next->runs->section].first_point;
        if (i == 0)
            next->first_point = 0;
        else if (declared >= next[-1].end_point && declared < next->first_point)
            next->first_point = declared;
        if (i > 0)
            next[-1].end_point = next->first_point;
        if (i + 1 == all->count)
            next->end_point = file->points.count;
    }
    return true;
}

// The mesh

// Copies the part's entries of one of the file's corner arrays. NULL when memory runs out.
static uint32_t *gather_corners(ens_arena *arena, const ens_obj_file *file, const part *from,
                                const ens_indices *corners, size_t count) {
    uint32_t *gathered = ENS_NEW_RAW(arena, uint32_t, count), *to = gathered;
    for (const ens_obj_run *run = from->runs; to && run < from->runs + from->run_count; run++) {
        const uint32_t first = file->face_start.at[run->first_face];
        const size_t length = file->face_start.at[run->end_face] - first;
        memcpy(to, corners->at + first, length * sizeof *to);
        to += length;
    }
    return gathered;
}

static ensue_status build_faces(const builder *build, const part *from, ens_mesh *mesh) {
    const uint32_t *start = build->file->face_start.at;
    for (size_t i = 0; i < from->run_count; i++)
        mesh->face_count += from->runs[i].end_face - from->runs[i].first_face;
    mesh->face_start = ENS_NEW(build->arena, uint32_t, (size_t)mesh->face_count + 1);
    if (!mesh->face_start)
        return ENSUE_NO_MEMORY;
    uint32_t *to = mesh->face_start;
    for (const ens_obj_run *run = from->runs; run < from->runs + from->run_count; run++)
        for (uint32_t face = run->first_face; face < run->end_face; face++, to++)
            to[1] = to[0] + start[face + 1] - start[face];
    mesh->corner_count = *to;
    mesh->corner_point = gather_corners(build->arena, build->file, from, &build->file->corner_point,
                                        mesh->corner_count);
    return mesh->corner_point ? ENSUE_OK : ENSUE_NO_MEMORY;
}

// Lists the file's points that the mesh takes, and renumbers its corners to match.
static ensue_status choose_points(const builder *build, ens_arena *scratch, const part *from,
                                  ens_mesh *mesh, ens_indices *chosen) {
    uint32_t *renumbered = build->renumbered, *corners = mesh->corner_point;
    if (!renumbered) {
        for (uint32_t point = from->first_point; point < from->end_point; point++)
            ENS_TRY(ENS_PUSH(scratch, *chosen, point));
        for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
            corners[corner] -= from->first_point;
        return ENSUE_OK;
    }
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++) {
        if (renumbered[corners[corner]] == ENS_NONE)
            ENS_TRY(ENS_PUSH(scratch, *chosen, corners[corner]));
        renumbered[corners[corner]] = 0;
    }
    if (chosen->count)
        qsort(chosen->at, chosen->count, sizeof *chosen->at, by_value);
    for (size_t i = 0; i < chosen->count; i++)
        renumbered[chosen->at[i]] = i;
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
        corners[corner] = renumbered[corners[corner]];
    for (size_t i = 0; i < chosen->count; i++)
        renumbered[chosen->at[i]] = ENS_NONE;
    return ENSUE_OK;
}

static bool has_color(const ens_obj_file *file, uint32_t point) {
    return point < file->colors.count && !isnan(file->colors.at[point].x);
}

static ensue_status build_points(const builder *build, const part *from, ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const ens_obj_file *file = build->file;
    ens_indices chosen = {0};
    ENS_TRY(choose_points(build, &scratch, from, mesh, &chosen));
    mesh->point_count = chosen.count;
    mesh->points = ENS_NEW_RAW(build->arena, ens_v3, chosen.count);
    if (!mesh->points)
        return ENSUE_NO_MEMORY;
    bool colored = false;
    for (size_t i = 0; i < chosen.count; i++) {
        mesh->points[i] = file->points.at[chosen.at[i]];
        colored |= has_color(file, chosen.at[i]);
    }
    if (!colored)
        return ENSUE_OK;

    float *colors =
        ens_mesh_add_values(build->arena, mesh, ENS_COLOR, ENS_ON_POINTS, ENS_ROLE_COLOR, 4);
    for (size_t i = 0; colors && i < chosen.count; i++)
        for (int channel = 0; channel < 4; channel++)
            colors[4 * i + channel] =
                channel < 3 && has_color(file, chosen.at[i])
                    ? ens_srgb_to_linear(v3_at(file->colors.at[chosen.at[i]], channel))
                    : 1;
    return colors ? ENSUE_OK : ENSUE_NO_MEMORY;
}

static ensue_status build_uvs(const builder *build, const part *from, ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const ens_obj_file *file = build->file;
    const uint32_t *picks =
        gather_corners(&scratch, file, from, &file->corner_uv, mesh->corner_count);
    if (!picks)
        return ENSUE_NO_MEMORY;
    ens_obj_uv *uvs = NULL;
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++) {
        if (picks[corner] == ENS_NONE)
            continue;
        if (!uvs)
            uvs = (ens_obj_uv *)ens_mesh_add_values(build->arena, mesh, ENS_UV, ENS_ON_CORNERS,
                                                    ENS_ROLE_UV, 2);
        if (!uvs)
            return ENSUE_NO_MEMORY;
        uvs[corner] = file->uvs.at[picks[corner]];
    }
    return ENSUE_OK;
}

static ensue_status smooth_by_groups(const builder *build, const part *from, ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    uint64_t *keys = ENS_NEW_RAW(&scratch, uint64_t, mesh->corner_count);
    if (!keys)
        return ENSUE_NO_MEMORY;
    uint32_t face = 0;
    for (const ens_obj_run *run = from->runs; run < from->runs + from->run_count; run++) {
        const bool flat = run->smoothing == 0 || run->smoothing == ENS_NONE;
        for (uint32_t i = run->first_face; i < run->end_face; i++, face++)
            for (uint32_t c = mesh->face_start[face]; c < mesh->face_start[face + 1]; c++)
                keys[c] = flat ? (uint64_t)1 << 32 | face : run->smoothing;
    }
    ens_smoothing smoothing;
    ENS_TRY(ens_smoothing_create(&scratch, mesh, keys, sizeof *keys, &smoothing));
    return ens_smoothing_apply(build->context, build->arena, &smoothing, mesh);
}

static bool has_normal(const ens_obj_file *file, uint32_t index) {
    return index != ENS_NONE && !v3_equal(file->normals.at[index], v3(0, 0, 0));
}

// The file's normals where it has them; elsewhere those that its smoothing groups imply.
static ensue_status build_normals(const builder *build, const part *from, ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const ens_obj_file *file = build->file;
    const uint32_t *picks =
        gather_corners(&scratch, file, from, &file->corner_normal, mesh->corner_count);
    if (!picks)
        return ENSUE_NO_MEMORY;
    uint32_t given = 0;
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
        given += has_normal(file, picks[corner]);

    if (given == mesh->corner_count)
        ens_mesh_add_values(build->arena, mesh, ENS_NORMAL, ENS_ON_CORNERS, ENS_ROLE_NORMAL, 3);
    else if (from->runs[from->run_count - 1].smoothing != ENS_NONE)
        ENS_TRY(smooth_by_groups(build, from, mesh));
    else if (given)
        ENS_TRY(ens_mesh_compute_normals(build->arena, mesh, ENS_CREASE_ANGLE));
    if (!given)
        return ENSUE_OK;
    const ens_attribute *normals = ens_mesh_find(mesh, ENS_NORMAL);
    if (!normals)
        return ENSUE_NO_MEMORY;
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
        if (has_normal(file, picks[corner]))
            ((ens_v3 *)normals->values)[corner] = file->normals.at[picks[corner]];
    return ENSUE_OK;
}

static ensue_status build_fields(const builder *build, const part *from, ens_mesh *mesh) {
    const ens_obj_section *section = &build->file->sections.at[from->runs->section];
    for (size_t i = 0; i < section->fields.count; i++) {
        const ens_obj_field *field = &section->fields.at[i];
        ens_attribute attribute = field->attribute;
        const size_t count = (size_t)ens_domain_size(mesh, attribute.domain) * attribute.width;
        if (field->numbers.count != count) {
            ens_warn(build->context, "%s: the field %s no longer fits its mesh, and was left out",
                     build->path, attribute.name);
            continue;
        }
        attribute.values = ENS_NEW_RAW(build->arena, float, count);
        if (!attribute.values)
            return ENSUE_NO_MEMORY;
        for (size_t k = 0; k < count; k++) {
            const double number = field->numbers.at[k];
            if (attribute.role == ENS_ROLE_LABEL)
                attribute.labels[k] = (int32_t)fmin(fmax(number, INT32_MIN), INT32_MAX);
            else
                attribute.values[k] = (float)number;
        }
        ENS_TRY(ens_field_add(build->context, build->arena, build->path, attribute, mesh));
    }
    return ENSUE_OK;
}

// The object

static ensue_status assign_materials(const builder *build, const part *from, ens_object *object) {
    size_t bare_runs = 0;
    for (size_t i = 0; i < from->run_count; i++)
        bare_runs += !from->runs[i].material;
    if (bare_runs == from->run_count)
        return ENSUE_OK;
    ens_material *plain = NULL;
    bool is_new = false;
    if (bare_runs)
        ENS_TRY(ens_library_material(build->context, build->library, build->path, "default", &plain,
                                     &is_new));

    int32_t *labels = ens_mesh_add_labels(build->arena, &object->mesh, ENS_MATERIAL, ENS_ON_FACES);
    if (!labels)
        return ENSUE_NO_MEMORY;
    for (const ens_obj_run *run = from->runs; run < from->runs + from->run_count; run++) {
        const ens_material *material = run->material ? run->material : plain;
        const size_t label = ens_material_position(&object->materials, material);
        if (label == object->materials.count)
            ENS_TRY(ENS_PUSH(build->arena, object->materials, material));
        for (uint32_t face = run->first_face; face < run->end_face; face++)
            *labels++ = (int32_t)label;
    }
    return ENSUE_OK;
}

static ensue_status add_group(ens_arena *arena, ens_object *object, const char *name,
                              size_t length) {
    enum { MOST_GROUPS = 1024 }; // some scanners give every face a group of its own
    const char *copy = ens_text_copy(arena, name, length);
    if (!copy)
        return ENSUE_NO_MEMORY;
    bool known = object->groups.count >= MOST_GROUPS || !strcmp(object->name, copy);
    for (size_t i = 0; !known && i < object->groups.count; i++)
        known = !strcmp(object->groups.at[i], copy);
    if (!known)
        return ENS_PUSH(arena, object->groups, copy);
    ens_release(arena, (void *)copy);
    return ENSUE_OK;
}

// "g arm left" names two groups by the standard, and one in many exporters; both readings select.
static ensue_status add_groups(const builder *build, const part *from, ens_object *object) {
    for (size_t i = 0; i < from->run_count; i++) {
        const char *names = from->runs[i].group;
        if (!names || (i > 0 && names == from->runs[i - 1].group))
            continue;
        ENS_TRY(add_group(build->arena, object, names, strlen(names)));
        for (const char *word = names; *word; word += strspn(word, " \t")) {
            const size_t length = strcspn(word, " \t");
            ENS_TRY(add_group(build->arena, object, word, length));
            word += length;
        }
    }
    const char *section = build->file->sections.at[from->runs->section].name;
    return section ? add_group(build->arena, object, section, strlen(section)) : ENSUE_OK;
}

static const char *name_of(const builder *build, const part *from) {
    const char *section = build->file->sections.at[from->runs->section].name;
    const char *group = from->runs->group;
    if (from->has_siblings && group)
        return group;
    for (size_t i = 1; i < from->run_count; i++)
        if (!same_name(from->runs[i].group, group))
            return section ? section : build->stem;
    return section ? section : group ? group : build->stem;
}

static ensue_status build_object(const builder *build, const part *from,
                                 ens_frame_objects *objects) {
    ens_mesh mesh = {0};
    ENS_TRY(build_faces(build, from, &mesh));
    ENS_TRY(build_points(build, from, &mesh));
    if (build->file->uvs.count)
        ENS_TRY(build_uvs(build, from, &mesh));
    ENS_TRY(build_normals(build, from, &mesh));
    ENS_TRY(build_fields(build, from, &mesh));
    ens_object *object = ens_object_create(build->arena, name_of(build, from), &mesh);
    if (!object)
        return ENSUE_NO_MEMORY;
    ENS_TRY(assign_materials(build, from, object));
    ENS_TRY(add_groups(build, from, object));
    return ENS_PUSH(build->arena, *objects, object);
}

static ensue_status read_frame(ensue_context *context, ens_arena *arena, const char *path,
                               const char *stem, ens_library *library, ens_frame_objects *objects) {
    ENS_SCRATCH(scratch);
    ens_obj_file file = {0};
    ENS_TRY(ens_obj_parse(context, &scratch, path, library, &file));
    if (!file.runs.count)
        return ENSUE_OK;
    parts all = {0};
    ENS_TRY(find_parts(&scratch, &file, &all));
    builder build = {context, arena, &file, library, path, stem};
    if (!share_out_points(&file, &all))
        build.renumbered = ens_alloc_none(&scratch, file.points.count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < all.count; i++)
        ENS_TRY(build_object(&build, &all.at[i], objects));
    return ENSUE_OK;
}

ensue_status ens_obj_read(ensue_context *context, ens_arena *arena, const char *path,
                          const ens_read_options *options, ens_scene *scene) {
    return ens_read_frames(context, arena, path, options, read_frame, scene);
}
