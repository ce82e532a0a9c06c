#include "preview/coloring.h"

#include "base/pixels.h"
#include "preview/lettering.h"
#include "preview/rgb.h"
#include "scene/map.h"
#include <stdio.h>
#include <string.h>

static const ens_v3 CLAY = {0.45f, 0.44f, 0.42f}; // no field, or a negative label
static const ens_v3 JOINED = {0.8f, 0.01f, 0.01f}, APART = {0.01f, 0.04f, 0.8f};
static const ens_v3 UNDER_PLATES = {0.85f, 0.7f, 0.01f};
// Rises evenly in lightness, so that it reads in grey and under shading.
static const ens_v3 RAMP[] = {{0.05f, 0.025f, 0.2f},
                              {0.03f, 0.13f, 0.42f},
                              {0.015f, 0.36f, 0.33f},
                              {0.2f, 0.6f, 0.1f},
                              {0.92f, 0.76f, 0.03f}};

static bool is_separation(const char *name) { return strcmp(name, "separation") == 0; }

// Colours, normals and UVs are shown as themselves.
static bool has_range(ens_role role) {
    return role == ENS_ROLE_VALUE || role == ENS_ROLE_VECTOR || role == ENS_ROLE_LABEL;
}

static const ens_attribute *find_field(const ens_coloring *coloring, const ens_mesh *mesh) {
    const ens_attribute *field = ens_mesh_find_spelled(mesh, coloring->field);
    return field && field->domain != ENS_ON_EDGES ? field : NULL;
}

// An element as one number: its length, if it has several.
static double magnitude(const ens_attribute *field, size_t element) {
    if (field->role == ENS_ROLE_LABEL)
        return field->labels[element * field->width];
    const float *values = field->values + element * field->width;
    if (field->width == 1)
        return values[0];
    double sum = 0;
    for (uint32_t i = 0; i < field->width; i++)
        sum += (double)values[i] * values[i];
    return sqrt(sum);
}

static ensue_status note_names(ens_arena *arena, ens_names *names, const ens_mesh *mesh) {
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const char *name = mesh->attributes[i].name;
        bool skip = mesh->attributes[i].domain == ENS_ON_EDGES;
        for (size_t k = 0; k < names->count; k++)
            skip |= strcmp(names->at[k], name) == 0;
        if (!skip)
            ENS_TRY(ENS_PUSH(arena, *names, ens_text_copy(arena, name, strlen(name))));
    }
    return ens_arena_status(arena);
}

ensue_status ens_coloring_note(ens_arena *arena, ens_coloring *coloring, const ens_mesh *mesh) {
    const ens_attribute *field = find_field(coloring, mesh);
    if (!field)
        return note_names(arena, &coloring->others, mesh);
    if (!coloring->name) {
        coloring->name = ens_text_copy(arena, field->name, strlen(field->name));
        coloring->role = field->role;
        coloring->low = is_separation(field->name) ? 0 : INFINITY;
        coloring->high = is_separation(field->name) ? 1 : -INFINITY;
    }
    const uint32_t count = ens_domain_size(mesh, field->domain);
    for (uint32_t i = 0; i < count && !is_separation(field->name); i++) {
        const double value = magnitude(field, i);
        if (isfinite(value)) {
            coloring->low = value < coloring->low ? value : coloring->low;
            coloring->high = value > coloring->high ? value : coloring->high;
        }
    }
    return ens_arena_status(arena);
}

ensue_status ens_coloring_check(ensue_context *context, const ens_coloring *coloring) {
    if (!coloring->field || coloring->name)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "--color: no object has a point, corner or face field called \"%s\"; %s%s",
                    coloring->field,
                    coloring->others.count ? "choose from " : "the scene has none, so leave it out",
                    coloring->others.count ? ens_join_names(&scratch, &coloring->others) : "");
}

ens_paint ens_coloring_paint(const ens_coloring *coloring, const ens_mesh *mesh) {
    ens_paint paint = {find_field(coloring, mesh), NULL, is_separation(coloring->name)};
    const ens_attribute *pieces = ens_mesh_find(mesh, "piece");
    if (paint.is_separation && pieces && pieces->domain != ENS_ON_EDGES)
        paint.pieces = pieces;
    return paint;
}

// Hues a golden angle apart, at three strengths, so that near numbers never look alike.
static ens_v3 label_color(double label) {
    if (label < 0)
        return CLAY;
    const double golden = 0.6180339887498949, hue = fmod(0.58 + label * golden, 1);
    static const float darkest[] = {0.04f, 0.1f, 0.02f}, lightest[] = {0.75f, 0.85f, 0.5f};
    const int strength = (int)fmod(label, 3);
    float channels[3];
    for (int c = 0; c < 3; c++) {
        const float share = ens_saturate((float)fabs(fmod(6 * hue + 4 * c, 6) - 3) - 1);
        channels[c] = ens_mixf(darkest[strength], lightest[strength], share * share);
    }
    return v3(channels[0], channels[1], channels[2]);
}

static ens_v3 ramp_color(bool separation, float share) {
    if (separation)
        return v3_lerp(JOINED, APART, ens_saturate(share));
    const int last = (int)ENS_COUNT(RAMP) - 1;
    const float position = ens_saturate(share) * (float)last;
    const int stop = position < (float)last ? (int)position : last - 1;
    return v3_lerp(RAMP[stop], RAMP[stop + 1], position - (float)stop);
}

static ens_v3 direct_color(const ens_attribute *field, size_t element) {
    const float *values = field->values + element * field->width;
    if (field->role == ENS_ROLE_UV)
        return v3(values[0], values[1], 0);
    const ens_v3 value = v3(values[0], values[1], values[2]);
    return field->role == ENS_ROLE_COLOR ? value : v3_madd(rgb_grey(0.5f), value, 0.5f);
}

ens_v3 ens_paint_color(const ens_coloring *coloring, const ens_paint *paint, const ens_mesh *mesh,
                       uint32_t face, const uint32_t corners[3], const float weights[3]) {
    const ens_attribute *field = paint->field, *pieces = paint->pieces;
    if (pieces && magnitude(pieces, ens_element_at(mesh, pieces, face, corners[0])) == -1)
        return UNDER_PLATES;
    if (!field)
        return CLAY;
    if (field->role == ENS_ROLE_LABEL) {
        const int larger = weights[1] > weights[0],
                  nearest = weights[2] > weights[larger] ? 2 : larger;
        return label_color(magnitude(field, ens_element_at(mesh, field, face, corners[nearest])));
    }
    ens_v3 color = {0};
    double value = 0;
    for (int k = 0; k < 3; k++) {
        const uint32_t element = ens_element_at(mesh, field, face, corners[k]);
        if (has_range(field->role))
            value += weights[k] * magnitude(field, element);
        else
            color = v3_madd(color, direct_color(field, element), weights[k]);
    }
    if (field->role == ENS_ROLE_UV)
        return v3(color.x - floorf(color.x), color.y - floorf(color.y), 0);
    if (!has_range(field->role))
        return color;
    const double span = coloring->high - coloring->low;
    return ramp_color(paint->is_separation, span > 0 ? (float)((value - coloring->low) / span) : 0);
}

static ens_ink to_ink(ens_v3 color) {
    ens_ink ink;
    for (int c = 0; c < 3; c++)
        ink.rgb[c] = (uint8_t)lrintf(255 * ens_linear_to_srgb(v3_at(color, c)));
    return ink;
}

static void draw_bar(const ens_coloring *coloring, ens_canvas *canvas, ens_rectangle bar) {
    const double swatches = fmin(coloring->high - coloring->low + 1, 16);
    for (int x = 0; x < bar.width; x++) {
        const float share = ((float)x + 0.5f) / (float)bar.width;
        const ens_v3 color = coloring->role == ENS_ROLE_LABEL
                                 ? label_color(coloring->low + floor(share * swatches))
                                 : ramp_color(is_separation(coloring->name), share);
        ens_canvas_fill(canvas, (ens_rectangle){bar.x + x, bar.y, 1, bar.height}, to_ink(color), 1);
    }
}

// One line in the lower right corner: the name, the lowest value, the colours and the highest.
void ens_draw_legend(const ens_coloring *coloring, ens_canvas *canvas) {
    if (!coloring->name || !has_range(coloring->role) || coloring->low > coloring->high)
        return;
    const int digits = coloring->role == ENS_ROLE_LABEL ? 10 : 3;
    char before[96], after[32];
    snprintf(before, sizeof before, "%.48s  %.*g", coloring->name, digits, coloring->low);
    snprintf(after, sizeof after, "%.*g", digits, coloring->high);

    const int size = (int)fmax(7, canvas->width / 64.0), gap = size / 2 + 1;
    const int after_x = canvas->width - 2 * gap - ens_text_width(after, size);
    const int baseline = canvas->height - 2 * gap - 1;
    const ens_rectangle bar = {after_x - gap - 10 * size, baseline - size, 10 * size, size + 1};
    const int before_x = bar.x - gap - ens_text_width(before, size);
    const ens_rectangle panel = {before_x - gap, bar.y - gap, canvas->width - before_x,
                                 bar.height + 2 * gap};
    const ens_ink paper = {{255, 255, 255}}, ink = {{36, 38, 44}};
    ens_canvas_fill(canvas, panel, paper, 0.75f);
    ens_draw_text(canvas, before, before_x, baseline, size, ink);
    draw_bar(coloring, canvas, bar);
    ens_draw_text(canvas, after, after_x, baseline, size, ink);
}
