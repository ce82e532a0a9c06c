#include "formats/obj/obj_parse.h"

#include "formats/fields.h"
#include "formats/frames.h"
#include "formats/obj/obj.h"
#include "formats/text/lines.h"
#include <stdlib.h>
#include <string.h>

typedef enum index_kind { POINT, UV, NORMAL, INDEX_KINDS } index_kind;
static const char *const kind_names[] = {"vertex", "texture coordinate", "normal"};

typedef struct parser {
    ens_lines lines;
    ens_arena *arena;
    ens_obj_file *file;
    ens_library *library;
    ens_names libraries;
    ens_wanted_materials wanted;
    ens_obj_run state; // what the next face belongs to
    bool state_changed;
    ens_obj_field *field; // the one that values go to, or NULL
    bool warned_of_unknown;
    // An index may refer to a later line, so the highest is checked at the end.
    struct {
        int64_t index;
        size_t line;
    } highest[INDEX_KINDS];
} parser;

static ensue_status expect_end(ens_lines *lines) {
    if (!ens_lines_more(lines))
        return ENSUE_OK;
    return ens_lines_fail(lines, "'%.40s' is not a number, or one too many; correct the line",
                          ens_lines_word(lines));
}

static ensue_status set_color(parser *obj, size_t point, ens_v3 color) {
    while (obj->file->colors.count < point)
        ENS_TRY(ENS_PUSH(obj->arena, obj->file->colors, v3(NAN, 0, 0)));
    return ENS_PUSH(obj->arena, obj->file->colors, color);
}

// x y z, then a weight that only curves use, or a colour with or without alpha.
static ensue_status read_point(parser *obj) {
    double numbers[7] = {0};
    const size_t count = ens_lines_numbers(&obj->lines, numbers, ENS_COUNT(numbers));
    ENS_TRY(expect_end(&obj->lines));
    if (count < 3 || count == 5)
        return ens_lines_fail(&obj->lines,
                              "a vertex needs x, y and z, or those and a colour, not %zu numbers; "
                              "correct the line or export again",
                              count);
    const ens_v3 point = to_v3(d3(numbers[0], numbers[1], numbers[2]));
    if (!v3_finite(point))
        return ens_lines_fail(
            &obj->lines, "a vertex has a NaN or infinite position; correct it or export again");
    const ens_v3 color = to_v3(d3(numbers[3], numbers[4], numbers[5]));
    if (count >= 6 && v3_finite(color))
        ENS_TRY(set_color(obj, obj->file->points.count, color));
    return ENS_PUSH(obj->arena, obj->file->points, point);
}

static ensue_status read_uv(parser *obj) {
    double numbers[3] = {0};
    const size_t count = ens_lines_numbers(&obj->lines, numbers, ENS_COUNT(numbers));
    ENS_TRY(expect_end(&obj->lines));
    if (count == 0)
        return ens_lines_fail(&obj->lines, "a texture coordinate needs u and v; correct the line");
    ens_obj_uv uv = {(float)numbers[0], (float)numbers[1]};
    if (!isfinite(uv.u) || !isfinite(uv.v)) {
        ens_warn(obj->lines.context, "%s: NaN or infinite UVs were set to 0", obj->lines.path);
        uv = (ens_obj_uv){0};
    }
    return ENS_PUSH(obj->arena, obj->file->uvs, uv);
}

// One with no direction is kept as zero, and computed later.
static ensue_status read_normal(parser *obj) {
    double numbers[3] = {0};
    const size_t count = ens_lines_numbers(&obj->lines, numbers, ENS_COUNT(numbers));
    ENS_TRY(expect_end(&obj->lines));
    if (count < 3)
        return ens_lines_fail(&obj->lines, "a normal needs x, y and z; correct the line");
    ens_v3 normal = to_v3(d3(numbers[0], numbers[1], numbers[2]));
    return ENS_PUSH(obj->arena, obj->file->normals, ens_make_unit(&normal) ? normal : v3(0, 0, 0));
}

// ZBrush's polypaint: "#MRGB" and then a mask, red, green and blue in hexadecimal for each point.
static ensue_status read_polypaint(parser *obj) {
    enum { DIGITS = 8 };
    for (const char *text = ens_lines_word(&obj->lines);; text += DIGITS) {
        char digits[DIGITS + 1] = {0};
        memcpy(digits, text, strnlen(text, DIGITS));
        if (strspn(digits, "0123456789abcdefABCDEF") < DIGITS)
            return ENSUE_OK;
        const unsigned long bits = strtoul(digits, NULL, 16);
        const ens_v3 bytes = v3(bits >> 16 & UINT8_MAX, bits >> 8 & UINT8_MAX, bits & UINT8_MAX);
        ENS_TRY(ENS_PUSH(obj->arena, obj->file->colors, v3_scale(bytes, 1.0f / UINT8_MAX)));
    }
}

// Faces

static size_t count_of(const ens_obj_file *file, index_kind kind) {
    return kind == POINT ? file->points.count : kind == UV ? file->uvs.count : file->normals.count;
}

// Gives ENS_NONE if there are no digits.
static inline ensue_status read_index(parser *obj, index_kind kind, uint32_t *index) {
    char *at = obj->lines.at;
    const bool negative = *at == '-';
    at += negative || *at == '+';
    *index = ENS_NONE;
    if (!ens_is_digit(*at))
        return ENSUE_OK;
    int64_t number = 0;
    for (; ens_is_digit(*at); at++)
        number = number > UINT32_MAX ? number : number * 10 + (*at - '0');
    obj->lines.at = at;

    if (number == 0 && kind != POINT) // some exporters' way of saying "none"
        return ENSUE_OK;
    if (number == 0)
        return ens_lines_fail(&obj->lines, "a face uses vertex 0, but OBJ counts from 1; add 1 to "
                                           "each index or export again");
    if (negative) {
        const int64_t count = (int64_t)count_of(obj->file, kind);
        if (number > count)
            return ens_lines_fail(&obj->lines,
                                  "a face uses %s -%lld, but only %lld come before it; correct it "
                                  "or export again",
                                  kind_names[kind], (long long)number, (long long)count);
        number = count + 1 - number;
    }
    if (number > obj->highest[kind].index) {
        obj->highest[kind].index = number;
        obj->highest[kind].line = obj->lines.number;
    }
    *index = (uint32_t)(number - 1);
    return ENSUE_OK;
}

static ensue_status read_corner(parser *obj) {
    ens_lines *lines = &obj->lines;
    char *word = lines->at;
    uint32_t point, uv = ENS_NONE, normal = ENS_NONE;
    ENS_TRY(read_index(obj, POINT, &point));
    const bool has_point = lines->at != word;
    if (*lines->at == '/') {
        lines->at++;
        ENS_TRY(read_index(obj, UV, &uv));
    }
    if (*lines->at == '/') {
        lines->at++;
        ENS_TRY(read_index(obj, NORMAL, &normal));
    }
    if (!has_point || (*lines->at && *lines->at != '#' && !ens_is_blank(*lines->at))) {
        lines->at = word;
        return ens_lines_fail(lines, "'%.40s' is not a face's corner, such as 1/2/3; correct it",
                              ens_lines_word(lines));
    }
    ENS_TRY(ENS_PUSH(obj->arena, obj->file->corner_point, point));
    ENS_TRY(ENS_PUSH(obj->arena, obj->file->corner_uv, uv));
    return ENS_PUSH(obj->arena, obj->file->corner_normal, normal);
}

static ensue_status read_face(parser *obj) {
    ens_obj_file *file = obj->file;
    const size_t first = file->corner_point.count;
    while (ens_lines_more(&obj->lines))
        ENS_TRY(read_corner(obj));
    if (file->corner_point.count - first < 3) {
        ens_warn(obj->lines.context, "%s: faces of fewer than three corners were left out",
                 obj->lines.path);
        file->corner_point.count = file->corner_uv.count = file->corner_normal.count = first;
        return ENSUE_OK;
    }
    if (file->corner_point.count > INT32_MAX)
        return ens_lines_fail(&obj->lines, "there are more than 2^31 corners; split the file");

    if (obj->state_changed) {
        obj->state.first_face = file->face_start.count - 1;
        obj->state.lowest_point = ENS_NONE;
        ENS_TRY(ENS_PUSH(obj->arena, file->runs, obj->state));
        obj->state_changed = false;
    }
    ens_obj_run *run = &file->runs.at[file->runs.count - 1];
    run->end_face = file->face_start.count;
    for (size_t corner = first; corner < file->corner_point.count; corner++) {
        const uint32_t point = file->corner_point.at[corner];
        run->lowest_point = point < run->lowest_point ? point : run->lowest_point;
        run->highest_point = point > run->highest_point ? point : run->highest_point;
    }
    return ENS_PUSH(obj->arena, file->face_start, file->corner_point.count);
}

// What faces belong to

static ensue_status read_object(parser *obj) {
    ens_obj_file *file = obj->file;
    const char *name = ens_lines_name(&obj->lines, obj->arena);
    if (!name)
        return ENSUE_NO_MEMORY;
    const ens_obj_section section = {*name ? name : NULL, file->points.count};
    const ens_obj_section *last = &file->sections.at[file->sections.count - 1];
    // The same name again, before any new point, goes on with the same object.
    if (last->name && !strcmp(last->name, name) && last->first_point == section.first_point)
        return ENSUE_OK;
    if (file->sections.count > ENS_MOST_OBJECTS)
        return ens_lines_fail(&obj->lines, "there are over %d objects; join some",
                              ENS_MOST_OBJECTS);
    obj->state.section = file->sections.count;
    // A group that already has faces ends with its object.
    if (file->runs.count && file->runs.at[file->runs.count - 1].group == obj->state.group)
        obj->state.group = NULL;
    obj->state_changed = true;
    return ENS_PUSH(obj->arena, file->sections, section);
}

static ensue_status read_group(parser *obj) {
    const char *name = ens_lines_name(&obj->lines, obj->arena);
    if (!name)
        return ENSUE_NO_MEMORY;
    const bool unnamed = !*name || !strcmp(name, "default") || !strcmp(name, "(null)");
    obj->state.group = unnamed ? NULL : name;
    obj->state_changed = true;
    return ENSUE_OK;
}

static ensue_status read_smoothing(parser *obj) {
    double number = 0;
    if (!ens_lines_number(&obj->lines, &number))
        number = ens_equal_ignoring_case(ens_lines_word(&obj->lines), "on");
    obj->state.smoothing = number >= 1 ? (uint32_t)fmin(number, ENS_NONE - 1.0) : 0;
    obj->state_changed = true;
    return ENSUE_OK;
}

static ensue_status read_material_use(parser *obj) {
    const char *name = ens_lines_name(&obj->lines, obj->arena);
    if (!name)
        return ENSUE_NO_MEMORY;
    ens_material *material = NULL;
    bool is_new = false;
    if (*name && strcmp(name, "(null)") != 0)
        ENS_TRY(ens_library_material(obj->lines.context, obj->library, obj->lines.path, name,
                                     &material, &is_new));
    obj->state.material = material;
    obj->state_changed = true;
    return is_new ? ENS_PUSH(obj->arena, obj->wanted, material) : ENSUE_OK;
}

static ensue_status read_library(parser *obj) {
    enum { MOST_LIBRARIES = 1000 };
    const char *written = ens_lines_rest(&obj->lines);
    for (size_t i = 0; i < obj->libraries.count; i++)
        if (strcmp(obj->libraries.at[i], written) == 0)
            return ENSUE_OK;
    if (obj->libraries.count == MOST_LIBRARIES)
        return ens_lines_fail(&obj->lines, "there are over %d MTL files; join them",
                              MOST_LIBRARIES);
    return ENS_PUSH(obj->arena, obj->libraries, written);
}

// Any comment but a field's declaration is ignored.
static ensue_status read_comment(parser *obj, const char *keyword) {
    static const char *const domains[] = ENS_OBJ_FIELD_KEYWORDS;
    for (ens_domain domain = 0; domain < ENS_COUNT(domains); domain++) {
        if (!domains[domain] || strcmp(keyword, domains[domain]) != 0)
            continue;
        obj->field = NULL;
        char *name = ENS_NEW(obj->arena, char, ENS_FIELD_NAME_SIZE);
        ens_obj_field field = {.attribute.domain = domain};
        if (!name || !ens_field_parse(obj->lines.at, name, &field.attribute))
            return name ? ENSUE_OK : ENSUE_NO_MEMORY;
        ens_obj_section *section = &obj->file->sections.at[obj->state.section];
        if (section->fields.count == ENS_MOST_ATTRIBUTES)
            return ens_lines_fail(&obj->lines, "an object has over %d fields; remove some",
                                  ENS_MOST_ATTRIBUTES);
        ENS_TRY(ENS_PUSH(obj->arena, section->fields, field));
        obj->field = &section->fields.at[section->fields.count - 1];
    }
    return ENSUE_OK;
}

static ensue_status read_field_values(parser *obj) {
    for (double number = 0; obj->field && ens_lines_number(&obj->lines, &number);)
        ENS_TRY(ENS_PUSH(obj->arena, obj->field->numbers, number));
    return ENSUE_OK;
}

static ensue_status skip_loose(parser *obj) {
    ens_warn(obj->lines.context, "%s: lines, points and curves were left out", obj->lines.path);
    return ENSUE_OK;
}

static ensue_status read_statement(parser *obj) {
    static const struct {
        const char *keyword;
        ensue_status (*read)(parser *);
    } statements[] = {{"f", read_face},
                      {"v", read_point},
                      {"vt", read_uv},
                      {"vn", read_normal},
                      {ENS_OBJ_VALUES_KEYWORD, read_field_values},
                      {"o", read_object},
                      {"g", read_group},
                      {"s", read_smoothing},
                      {"usemtl", read_material_use},
                      {"mtllib", read_library},
                      {"fo", read_face},
                      {"#mrgb", read_polypaint},
                      {"l", skip_loose},
                      {"p", skip_loose},
                      {"vp", skip_loose},
                      {"curv", skip_loose},
                      {"surf", skip_loose}};
    static const char harmless[] =
        " cstype deg parm end curv2 trim hole mg usemap maplib lod bevel ";
    char *keyword = ens_lines_keyword(&obj->lines);
    for (size_t i = 0; i < ENS_COUNT(statements); i++)
        if (*keyword == *statements[i].keyword && !strcmp(keyword, statements[i].keyword))
            return statements[i].read(obj);

    if (*keyword == '#')
        return read_comment(obj, keyword);
    const char *known = strstr(harmless, keyword);
    if (known && known[-1] == ' ' && known[strlen(keyword)] == ' ')
        return ENSUE_OK;
    // Skipping a broken vertex would shift every index after it.
    const char *after = keyword + strspn(keyword, "vtnf");
    if (ens_is_digit(*after) || (*after && strchr("-.,;", *after)))
        return ens_lines_fail(&obj->lines,
                              "'%.40s' is no OBJ statement; separate the keyword and numbers with "
                              "spaces, on one line",
                              keyword);
    ENS_TRY(ens_lines_check_keyword(&obj->lines, keyword));
    if (!obj->warned_of_unknown)
        ens_warn(obj->lines.context,
                 "%s: line %zu: unknown statements such as '%.40s' were skipped", obj->lines.path,
                 obj->lines.number, keyword);
    obj->warned_of_unknown = true;
    return ENSUE_OK;
}

static ensue_status check_indices(parser *obj) {
    for (index_kind kind = POINT; kind < INDEX_KINDS; kind++) {
        const size_t count = count_of(obj->file, kind);
        if (obj->highest[kind].index <= (int64_t)count)
            continue;
        obj->lines.number = obj->highest[kind].line;
        return ens_lines_fail(
            &obj->lines, "a face uses %s %lld, but the file has %zu; correct it or export again",
            kind_names[kind], (long long)obj->highest[kind].index, count);
    }
    return ENSUE_OK;
}

static void scale_byte_colors(ens_obj_file *file) {
    bool bytes = false;
    for (size_t i = 0; i < file->colors.count; i++) {
        const ens_v3 color = file->colors.at[i];
        bytes |= fmaxf(color.x, fmaxf(color.y, color.z)) > ENS_BRIGHTEST_UNIT_COLOR;
    }
    for (size_t i = 0; bytes && i < file->colors.count; i++)
        file->colors.at[i] = v3_scale(file->colors.at[i], 1.0f / UINT8_MAX);
}

ensue_status ens_obj_parse(ensue_context *context, ens_arena *arena, const char *path,
                           ens_library *library, ens_obj_file *file) {
    parser obj = {.arena = arena,
                  .file = file,
                  .library = library,
                  .state.smoothing = ENS_NONE,
                  .state_changed = true};
    ENS_TRY(ens_lines_open(context, arena, path, &obj.lines));
    ENS_TRY(ENS_PUSH(arena, file->face_start, 0));
    ENS_TRY(ENS_PUSH(arena, file->sections, (ens_obj_section){0}));
    while (ens_lines_next(&obj.lines))
        ENS_TRY(read_statement(&obj));
    ENS_TRY(ens_lines_check_commas(&obj.lines));
    ENS_TRY(check_indices(&obj));
    scale_byte_colors(file);
    return ens_mtl_read(context, library, path, &obj.libraries, &obj.wanted);
}
