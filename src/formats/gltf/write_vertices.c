// A mesh's attributes, morphs and skin weights. All its primitives share one set of vertices: its
// points, in order, and then the copies that seams need.
#include "formats/fields.h"
#include "formats/gltf/mesh_job.h"
#include <string.h>

enum { WIDEST = 4, INFLUENCES_A_SET = 4 };

static const char *set_name(ens_arena *arena, const char *name, uint32_t set) {
    return set ? ens_format(arena, "%s%u", name, set) : name;
}

// glTF wants every UV set that a material uses, and no gaps in their numbers.
static ensue_status fill_uv_sets(ens_glb_mesh_job *job) {
    uint32_t needed = 0;
    for (uint32_t label = 0; label < job->material_count; label++) {
        const uint32_t sets = ens_glb_uv_sets(ens_object_material(job->object, (int32_t)label));
        needed = sets > needed ? sets : needed;
    }
    for (uint32_t set = ENS_GLB_MOST_UV_SETS; set-- > 0;) {
        const char *name = set_name(job->scratch, ENS_UV, set);
        if (!name)
            return ENSUE_NO_MEMORY;
        const ens_attribute *found = ens_mesh_find(&job->mesh, name);
        if (found && found->role == ENS_ROLE_UV)
            needed = needed > set ? needed : set;
        else if (set < needed)
            ens_mesh_add_values(job->scratch, &job->mesh, name, ENS_ON_POINTS, ENS_ROLE_UV, 2);
    }
    return ens_arena_status(job->scratch);
}

static const ens_attribute_morphs *morphs_of(const ens_glb_mesh_job *job, const char *name) {
    for (uint32_t i = 0; i < job->rigging->morphed_attribute_count; i++)
        if (strcmp(job->rigging->morphed_attributes[i].name, name) == 0)
            return &job->rigging->morphed_attributes[i];
    return NULL;
}

ensue_status ens_glb_split_vertices(ens_glb_mesh_job *job) {
    ENS_TRY(fill_uv_sets(job));
    ENS_TRY(ens_seams_create(job->scratch, &job->mesh, &job->seams));
    for (uint32_t i = 0; i < job->mesh.attribute_count; i++) {
        const ens_attribute *attribute = &job->mesh.attributes[i];
        if (attribute->domain != ENS_ON_CORNERS && attribute->domain != ENS_ON_FACES)
            continue;
        const uint32_t *corner_rows = attribute->domain == ENS_ON_FACES ? job->corner_face : NULL;
        ENS_TRY(ens_seams_split(job->scratch, &job->seams, attribute->values,
                                attribute->width * sizeof(float), corner_rows));
        const ens_attribute_morphs *morphs = morphs_of(job, attribute->name);
        if (morphs)
            ENS_TRY(ens_seams_split(job->scratch, &job->seams, morphs->element_rows,
                                    sizeof(uint32_t), corner_rows));
    }
    job->vertex_count = job->seams.vertices.count;
    return ENSUE_OK;
}

// ENS_NONE where a point that no face uses has no value.
static uint32_t element_of(const ens_glb_mesh_job *job, ens_domain domain, size_t vertex) {
    const ens_vertex *at = &job->seams.vertices.at[vertex];
    return domain == ENS_ON_POINTS                              ? at->point
           : domain == ENS_ON_CORNERS || at->corner == ENS_NONE ? at->corner
                                                                : job->corner_face[at->corner];
}

// Brings a value into glTF's conventions and within its limits.
static void conform(ens_role role, float *value) {
    if (role == ENS_ROLE_UV)
        value[1] = 1 - value[1];
    for (int k = 0; role == ENS_ROLE_COLOR && k < 4; k++)
        value[k] = (float)ens_clamp(value[k], 0, 1);
    if (role == ENS_ROLE_TANGENT)
        value[3] = value[3] < 0 ? -1 : 1;
    if ((role == ENS_ROLE_NORMAL || role == ENS_ROLE_TANGENT) && !ens_make_unit((ens_v3 *)value))
        value[role == ENS_ROLE_NORMAL ? 1 : 0] = 1;
}

static float float_at(const ens_attribute *attribute, size_t index) {
    if (attribute->role == ENS_ROLE_LABEL)
        return (float)attribute->labels[index];
    return isfinite(attribute->values[index]) ? attribute->values[index] : 0;
}

// What an attribute's values are multiplied by in the file.
static float scale_of(const ens_glb_mesh_job *job, const ens_attribute *attribute) {
    return !attribute->name || attribute->role == ENS_ROLE_VECTOR ? 1 / job->packing->unit : 1;
}

// Where each vertex's offsets are among a morph's, and what is done to them on the way.
typedef struct offset_source {
    const uint32_t *vertex_rows; // ENS_NONE for zeros
    size_t vertex_count, from_width, width;
    float shift[WIDEST], scale[WIDEST];
} offset_source;

static void gather_offsets(const offset_source *source, const float *rows, float *values) {
    for (size_t k = 0; k < source->width; k++) {
        const float shift = source->shift[k], scale = source->scale[k];
        for (size_t vertex = 0; vertex < source->vertex_count; vertex++) {
            const size_t row = source->vertex_rows[vertex];
            const float offset = row == ENS_NONE ? 0 : rows[row * source->from_width + k] - shift;
            values[vertex * source->width + k] = isfinite(offset) ? scale * offset : 0;
        }
    }
}

static bool is_bias(const ens_glb_mesh_job *job, uint32_t morph) {
    return job->packing->has_bias && morph + 1 == job->rigging->morph_count;
}

// A morph's offsets, less the bias, with none left out. `room` is used if need be.
static const float *all_rows(const ens_glb_mesh_job *job, const ens_attribute_morphs *morphs,
                             uint32_t morph, uint32_t width, float *room) {
    const ens_offsets *offsets = &morphs->offsets[morph];
    const ens_offsets *last = &morphs->offsets[job->rigging->morph_count - 1];
    const bool is_biased = job->packing->has_bias && offsets != last && last->count;
    if (!offsets->rows && offsets->count == morphs->row_count && !is_biased)
        return offsets->values;
    memset(room, 0, (size_t)morphs->row_count * width * sizeof *room);
    ens_offsets_add(offsets, width, 1, room);
    if (is_biased)
        ens_offsets_add(last, width, -1, room);
    return room;
}

// One accessor for each morph. `morphs` has no element_rows when its rows are the points.
static ensue_status put_targets(const ens_glb_mesh_job *job, const char *semantic,
                                const ens_attribute *attribute,
                                const ens_attribute_morphs *morphs) {
    if (!job->rigging->morph_count)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    const uint32_t width = strcmp(semantic, "TANGENT") == 0 ? 3 : attribute->width;
    uint32_t *vertex_rows = ENS_NEW_RAW(&scratch, uint32_t, job->vertex_count);
    float *rows = ens_alloc_raw(&scratch, morphs->row_count, attribute->width * sizeof(float));
    float *values = ens_alloc_raw(&scratch, job->vertex_count, width * sizeof(float));
    if (!vertex_rows || !rows || !values)
        return ENSUE_NO_MEMORY;
    const bool is_points = !morphs->element_rows;
    for (size_t vertex = 0; vertex < job->vertex_count; vertex++) {
        const uint32_t element = element_of(job, attribute->domain, vertex);
        vertex_rows[vertex] =
            is_points || element == ENS_NONE ? element : morphs->element_rows[element];
    }
    const float scale = scale_of(job, attribute);
    offset_source source = {
        vertex_rows, job->vertex_count, attribute->width, width,
        .scale = {scale, attribute->role == ENS_ROLE_UV ? -scale : scale, scale, scale}};
    const unsigned use = ENS_GLB_VERTICES | ENS_GLB_SPARSE | (is_points ? ENS_GLB_BOUNDED : 0);
    for (uint32_t morph = 0; morph < job->rigging->morph_count; morph++) {
        if (is_points && job->packing->shifts)
            memcpy(source.shift, &job->packing->shifts[morph], sizeof(ens_v3));
        gather_offsets(&source, all_rows(job, morphs, morph, attribute->width, rows), values);
        const ens_glb_rounding rounding = is_bias(job, morph)
                                              ? (ens_glb_rounding){0}
                                              : ens_glb_rounding_for(job->packing, attribute, true);
        const uint32_t accessor =
            ens_glb_rounded(job->writer, values, job->vertex_count, width, use, rounding);
        ens_glb_put(job->writer, json_array_get(json_object_get(job->shared, "targets"), morph),
                    semantic, json_integer(accessor));
    }
    return job->writer->status;
}

static ensue_status put_values(const ens_glb_mesh_job *job, const char *semantic,
                               const ens_attribute *attribute, unsigned use) {
    ENS_SCRATCH(scratch);
    const size_t width = attribute->width;
    const float scale = scale_of(job, attribute);
    float *values = ens_alloc_raw(&scratch, job->vertex_count, width * sizeof(float));
    if (!values)
        return ENSUE_NO_MEMORY;
    for (size_t vertex = 0; vertex < job->vertex_count; vertex++) {
        const uint32_t element = element_of(job, attribute->domain, vertex);
        for (size_t k = 0; k < width; k++)
            values[vertex * width + k] =
                element == ENS_NONE ? 0 : scale * float_at(attribute, element * width + k);
    }
    const bool is_field = attribute->role == ENS_ROLE_VALUE && attribute->name;
    for (size_t vertex = 0; attribute->role != ENS_ROLE_VALUE && vertex < job->vertex_count;
         vertex++)
        conform(attribute->role, values + vertex * width);
    const ens_glb_rounding rounding = ens_glb_rounding_for(job->packing, attribute, false);
    use |= ENS_GLB_VERTICES | (is_field && rounding.allowed ? ENS_GLB_SPARSE : 0);
    const uint32_t accessor =
        ens_glb_rounded(job->writer, values, job->vertex_count, attribute->width, use, rounding);
    ens_glb_put(job->writer, ens_glb_member(job->writer, job->shared, "attributes"), semantic,
                json_integer(accessor));
    return ENSUE_OK;
}

static ensue_status put_positions(const ens_glb_mesh_job *job) {
    const ens_rigging *rigging = job->rigging;
    const ens_attribute points = {.width = 3, .values = (float *)job->mesh.points};
    ENS_TRY(ens_glb_check_points(job->writer, job->object, &job->mesh));
    ENS_TRY(put_values(job, "POSITION", &points, ENS_GLB_BOUNDED));
    ens_offsets *offsets = ENS_NEW(job->scratch, ens_offsets, rigging->morph_count);
    if (!offsets)
        return ENSUE_NO_MEMORY;
    json_t *extras = ens_glb_member(job->writer, job->json, "extras");
    for (uint32_t morph = 0; morph < rigging->morph_count; morph++) {
        offsets[morph] = rigging->morphs[morph].points;
        ens_glb_append(job->writer, job->shared, "targets", json_object());
        ens_glb_append(job->writer, job->json, "weights",
                       ens_glb_number(rigging->morphs[morph].weight));
        ens_glb_append(job->writer, extras, "targetNames",
                       ens_json_text(rigging->morphs[morph].name));
    }
    const ens_attribute_morphs morphs = {.row_count = job->mesh.point_count, .offsets = offsets};
    return put_targets(job, "POSITION", &points, &morphs);
}

// The number of a set that follows an unbroken run of them from the first, or ENS_NONE.
static uint32_t set_of(const ens_glb_mesh_job *job, const ens_attribute *attribute,
                       const char *first) {
    for (uint32_t set = 0;; set++) {
        const char *name = set_name(job->scratch, first, set);
        const ens_attribute *found = name ? ens_mesh_find(&job->mesh, name) : NULL;
        if (!found || found->role != attribute->role)
            return ENS_NONE;
        if (found == attribute)
            return set;
    }
}

// NULL when memory runs out.
static const char *semantic_of(const ens_glb_mesh_job *job, const ens_attribute *attribute) {
    const ens_role role = attribute->role;
    if (role == ENS_ROLE_NORMAL && strcmp(attribute->name, ENS_NORMAL) == 0)
        return "NORMAL";
    if (role == ENS_ROLE_TANGENT && strcmp(attribute->name, ENS_TANGENT) == 0)
        return "TANGENT";
    const uint32_t set = role == ENS_ROLE_UV      ? set_of(job, attribute, ENS_UV)
                         : role == ENS_ROLE_COLOR ? set_of(job, attribute, ENS_COLOR)
                                                  : ENS_NONE;
    if (set != ENS_NONE)
        return ens_format(job->scratch, role == ENS_ROLE_UV ? "TEXCOORD_%u" : "COLOR_%u", set);
    char *semantic = ens_format(job->scratch, "_%s", attribute->name);
    for (char *letter = semantic; semantic && *letter; letter++)
        if (*letter >= 'a' && *letter <= 'z')
            *letter -= 'a' - 'A';
        else if (*letter < ' ' || *letter > '~')
            *letter = '_';
    while (semantic && json_object_get(json_object_get(job->shared, "attributes"), semantic))
        semantic = ens_format(job->scratch, "%s_", semantic);
    return semantic;
}

void ens_glb_note_indices(const ens_glb_mesh_job *job, const char *key, const uint32_t *values,
                          size_t count) {
    if (count)
        ens_glb_put(job->writer, job->notes, key,
                    json_integer(ens_glb_integers(job->writer, values, count, 1, ENS_GLB_PLAIN)));
}

static ensue_status note_edge_attribute(const ens_glb_mesh_job *job,
                                        const ens_attribute *attribute) {
    const size_t edge_count = job->mesh.edge_count, count = edge_count * attribute->width;
    if (!count)
        return ENSUE_OK;
    float *values = ENS_NEW_RAW(job->scratch, float, count);
    if (!values)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        values[i] = float_at(attribute, i);
    if (!json_object_get(job->notes, "edges"))
        ens_glb_note_indices(job, "edges", (const uint32_t *)job->mesh.edges, 2 * edge_count);
    const uint32_t accessor =
        ens_glb_floats(job->writer, values, edge_count, attribute->width, ENS_GLB_PLAIN);
    ens_glb_append(
        job->writer, job->notes, "edgeAttributes",
        json_pack("{s:o, s:i}", "name", ens_json_text(attribute->name), "values", accessor));
    return ENSUE_OK;
}

static ensue_status put_attribute(const ens_glb_mesh_job *job, const ens_attribute *attribute) {
    ens_glb_writer *writer = job->writer;
    if (attribute->width > WIDEST) {
        ens_warn(writer->context,
                 "%s: the attribute %s is wider than glTF allows, so it is left out", writer->path,
                 attribute->name);
        return ENSUE_OK;
    }
    if (attribute->domain == ENS_ON_EDGES)
        return note_edge_attribute(job, attribute);
    const char *semantic = semantic_of(job, attribute);
    if (!semantic)
        return ENSUE_NO_MEMORY;
    ENS_TRY(put_values(job, semantic, attribute, ENS_GLB_PLAIN));
    ens_glb_put(writer, ens_glb_member(writer, job->notes, "attributes"), semantic,
                json_pack("{s:o, s:s, s:s}", "name", ens_json_text(attribute->name), "domain",
                          ens_gltf_domains[attribute->domain], "role",
                          ens_role_words[attribute->role]));
    const ens_attribute_morphs *morphs = morphs_of(job, attribute->name);
    return morphs ? put_targets(job, semantic, attribute, morphs) : ENSUE_OK;
}

// The position of an entry among its point's when the heaviest come first. Viewers that take only
// four influences then get the best four.
static size_t rank_of(const ens_skin *skin, uint32_t point, uint32_t entry) {
    size_t rank = 0;
    for (uint32_t other = skin->start[point]; other < skin->start[point + 1]; other++)
        rank += skin->weights[other] > skin->weights[entry] ||
                (skin->weights[other] == skin->weights[entry] && other < entry);
    return rank;
}

static ensue_status put_weights(const ens_glb_mesh_job *job, const ens_skin *skin) {
    ens_glb_writer *writer = job->writer;
    size_t most = 0;
    for (uint32_t point = 0; point < job->mesh.point_count; point++)
        if (skin->start[point + 1] - skin->start[point] > most)
            most = skin->start[point + 1] - skin->start[point];
    const size_t sets = (most + INFLUENCES_A_SET - 1) / INFLUENCES_A_SET;
    const size_t set_size = job->vertex_count * INFLUENCES_A_SET, total = sets * set_size;
    uint32_t *joints = ENS_NEW(job->scratch, uint32_t, total);
    float *weights = ENS_NEW(job->scratch, float, total);
    if (!joints || !weights)
        return ENSUE_NO_MEMORY;
    for (size_t vertex = 0; vertex < job->vertex_count; vertex++) {
        const uint32_t point = job->seams.vertices.at[vertex].point;
        for (uint32_t entry = skin->start[point]; entry < skin->start[point + 1]; entry++) {
            const size_t rank = rank_of(skin, point, entry);
            const size_t at = rank / INFLUENCES_A_SET * set_size + vertex * INFLUENCES_A_SET +
                              rank % INFLUENCES_A_SET;
            joints[at] = skin->joints[entry];
            weights[at] = skin->weights[entry];
        }
    }
    json_t *attributes = json_object_get(job->shared, "attributes");
    for (size_t set = 0; set < sets; set++) {
        ens_glb_put(
            writer, attributes, ens_format(job->scratch, "JOINTS_%zu", set),
            json_integer(ens_glb_integers(writer, joints + set * set_size, job->vertex_count,
                                          INFLUENCES_A_SET, ENS_GLB_VERTICES)));
        ens_glb_put(writer, attributes, ens_format(job->scratch, "WEIGHTS_%zu", set),
                    json_integer(ens_glb_floats(writer, weights + set * set_size, job->vertex_count,
                                                INFLUENCES_A_SET, ENS_GLB_VERTICES)));
    }
    return ENSUE_OK;
}

ensue_status ens_glb_put_vertices(const ens_glb_mesh_job *job) {
    ENS_TRY(put_positions(job));
    for (uint32_t i = 0; i < job->mesh.attribute_count; i++)
        ENS_TRY(put_attribute(job, &job->mesh.attributes[i]));
    if (job->rigging->skin)
        ENS_TRY(put_weights(job, job->rigging->skin));
    return ENSUE_OK;
}
