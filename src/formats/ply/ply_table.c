#include "formats/ply/ply_table.h"

#include "formats/formats.h"
#include "formats/system/file.h"
#include <string.h>

typedef enum encoding { UNSTATED, TEXT, LITTLE_END, BIG_END } encoding;

static const struct {
    const char *names[2];
    size_t size;
} types[] = {{{"char", "int8"}, 1},     {{"uchar", "uint8"}, 1},  {{"short", "int16"}, 2},
             {{"ushort", "uint16"}, 2}, {{"int", "int32"}, 4},    {{"uint", "uint32"}, 4},
             {{"long", "int64"}, 8},    {{"ulong", "uint64"}, 8}, {{"float", "float32"}, 4},
             {{"double", "float64"}, 8}};

typedef struct parser {
    ens_lines lines;
    ens_arena *arena, *scratch;
    encoding encoding;
    ens_ply_table *table;
} parser;

// The header

static ensue_status find_type(const ens_lines *lines, const char *name, ens_ply_type *type) {
    for (*type = 0; *type < ENS_COUNT(types); ++*type)
        if (!strcmp(name, types[*type].names[0]) || !strcmp(name, types[*type].names[1]))
            return ENSUE_OK;
    return ens_lines_fail(lines, "'%.40s' is not a PLY type; export the file again", name);
}

static ensue_status read_format(parser *file) {
    const char *name = ens_lines_keyword(&file->lines);
    file->encoding = !strcmp(name, "ascii")                  ? TEXT
                     : !strcmp(name, "binary_little_endian") ? LITTLE_END
                     : !strcmp(name, "binary_big_endian")    ? BIG_END
                                                             : UNSTATED;
    if (file->encoding == UNSTATED)
        return ens_lines_fail(&file->lines, "'%.40s' is not a PLY encoding; export the file again",
                              name);
    return ENSUE_OK;
}

static ensue_status read_element(parser *file) {
    ens_lines *lines = &file->lines;
    ens_ply_element element = {.name = ens_lines_keyword(lines), .header_line = lines->number};
    const char *count = ens_lines_word(lines);
    double value = 0;
    if (!*count || count[strspn(count, "0123456789")] || !ens_read_number(count, &value))
        return ens_lines_fail(lines, "an element needs a name and a count; export the file again");
    if (value >= INT32_MAX)
        return ens_lines_fail(lines, "the header claims %.40s rows, more than the limit of 2^31",
                              count);
    element.count = (uint32_t)value;
    return ENS_PUSH(file->scratch, file->table->elements, element);
}

static ensue_status read_property(parser *file) {
    ens_lines *lines = &file->lines;
    if (!file->table->elements.count)
        return ens_lines_fail(lines, "a property comes before any element; export the file again");
    ens_ply_element *element = &file->table->elements.at[file->table->elements.count - 1];
    ens_ply_property property = {0};
    const char *type = ens_lines_keyword(lines);
    property.is_list = !strcmp(type, "list");
    if (property.is_list) {
        ENS_TRY(find_type(lines, ens_lines_keyword(lines), &property.length_type));
        type = ens_lines_keyword(lines);
    }
    ENS_TRY(find_type(lines, type, &property.type));
    property.name = ens_lines_keyword(lines);
    if (!*property.name)
        return ens_lines_fail(lines, "the property has no name; export the file again");
    if (element->properties.count == ENS_MOST_ATTRIBUTES)
        return ens_lines_fail(lines, "an element has over %d properties; remove some",
                              ENS_MOST_ATTRIBUTES);
    return ENS_PUSH(file->scratch, element->properties, property);
}

static ensue_status read_header(parser *file) {
    ens_lines *lines = &file->lines;
    if (!ens_lines_next(lines) || strcmp(ens_lines_keyword(lines), "ply") != 0)
        return ens_fail(lines->context, ENSUE_BAD_INPUT,
                        "%s does not start with 'ply'; it is damaged or of another format",
                        lines->path);
    while (ens_lines_next(lines)) {
        const char *keyword = ens_lines_keyword(lines);
        ENS_TRY(ens_lines_check_keyword(lines, keyword));
        if (!strcmp(keyword, "format"))
            ENS_TRY(read_format(file));
        else if (!strcmp(keyword, "element"))
            ENS_TRY(read_element(file));
        else if (!strcmp(keyword, "property"))
            ENS_TRY(read_property(file));
        else if (!strcmp(keyword, "comment"))
            ENS_TRY(ENS_PUSH(file->scratch, file->table->comments, ens_lines_rest(lines)));
        else if (!strcmp(keyword, "end_header"))
            return file->encoding != UNSTATED
                       ? ENSUE_OK
                       : ens_lines_fail(lines, "the header has no format; export the file again");
        else if (strcmp(keyword, "obj_info") != 0 && *keyword != '#')
            return ens_lines_fail(lines, "'%.40s' has no place in a PLY header; remove the line",
                                  keyword);
    }
    return ens_lines_fail(lines, "the file ends within its header; export or copy it again");
}

// The data

static ensue_status fail_short(parser *file, const ens_ply_element *element) {
    file->lines.number = element->header_line;
    return ens_lines_fail(&file->lines,
                          "the header claims %u of '%.40s', more than the file holds; it was cut "
                          "short, so export or copy it again",
                          element->count, element->name);
}

static size_t bytes_left(const parser *file) { return file->lines.end - file->lines.next; }

static ens_ply_value whole_value(double value) {
    const bool fits = value >= INT32_MIN && value <= UINT32_MAX;
    return (ens_ply_value){.whole = fits ? (int32_t)(uint32_t)(int64_t)value : -1};
}

static inline ens_ply_value decode(const char *bytes, ens_ply_type type, bool swap) {
    union {
        char bytes[8];
        int8_t i8;
        uint8_t u8;
        int16_t i16;
        uint16_t u16;
        int64_t i64;
        double f64;
        ens_ply_value value;
    } raw = {0};
    const size_t size = types[type].size;
    if (size == 4 && !swap) {
        memcpy(&raw.value, bytes, 4);
        return raw.value;
    }
    for (size_t i = 0; i < size; i++)
        raw.bytes[i] = bytes[swap ? size - 1 - i : i];
    switch (type) {
    case ENS_PLY_INT8:
        return whole_value(raw.i8);
    case ENS_PLY_UINT8:
        return (ens_ply_value){.whole = raw.u8};
    case ENS_PLY_INT16:
        return (ens_ply_value){.whole = raw.i16};
    case ENS_PLY_UINT16:
        return (ens_ply_value){.whole = raw.u16};
    case ENS_PLY_INT64:
    case ENS_PLY_UINT64:
        return whole_value((double)raw.i64);
    case ENS_PLY_DOUBLE:
        return (ens_ply_value){.real = (float)raw.f64};
    default:
        return raw.value;
    }
}

static ensue_status take_text(parser *file, const ens_ply_element *element, ens_ply_type type,
                              ens_ply_value *value) {
    ens_lines *lines = &file->lines;
    double number = 0;
    if (!ens_lines_more(lines))
        return ens_lines_fail(lines,
                              "this '%.40s' has fewer numbers than the header lists; export the "
                              "file again",
                              element->name);
    if (!ens_lines_number(lines, &number))
        return ens_lines_fail(lines, "'%.40s' is not a number; correct it", ens_lines_word(lines));
    if (!ens_ply_is_real(type) && number != floor(number))
        return ens_lines_fail(lines,
                              "this '%.40s' has %g where the header lists an integer; check the "
                              "header's types and counts",
                              element->name, number);
    *value = ens_ply_is_real(type) ? (ens_ply_value){.real = (float)number} : whole_value(number);
    return ENSUE_OK;
}

static inline ensue_status take(parser *file, const ens_ply_element *element, ens_ply_type type,
                                size_t count, ens_ply_value *values) {
    if (file->encoding == TEXT) {
        for (size_t i = 0; i < count; i++)
            ENS_TRY(take_text(file, element, type, &values[i]));
        return ENSUE_OK;
    }
    const size_t size = types[type].size;
    if (count * size > bytes_left(file))
        return fail_short(file, element);
    const bool swap = (file->encoding == BIG_END) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    for (size_t i = 0; i < count; i++)
        values[i] = decode(file->lines.next + i * size, type, swap);
    file->lines.next += count * size;
    return ENSUE_OK;
}

static ensue_status take_list(parser *file, const ens_ply_element *element, uint32_t row,
                              ens_ply_property *list) {
    ens_ply_value stated = {0};
    ENS_TRY(take(file, element, list->length_type, 1, &stated));
    const double length = ens_ply_is_real(list->length_type) ? (double)stated.real : stated.whole;
    const char *from = file->encoding == TEXT ? file->lines.at : file->lines.next;
    const bool fits = length >= 0 && length <= (double)(file->lines.end - from) &&
                      length + (double)list->values.count < INT32_MAX;
    if (!fits && file->encoding != TEXT)
        return fail_short(file, element);
    if (!fits)
        return ens_lines_fail(&file->lines,
                              "%.40s %u claims a list of %g numbers, more than the file holds; "
                              "export or copy it again",
                              element->name, row, length);
    const size_t count = (size_t)length;
    ENS_TRY(ENS_RESERVE(file->arena, list->values, list->values.count + count));
    ENS_TRY(take(file, element, list->type, count, list->values.at + list->values.count));
    list->values.count += count;
    list->start[row + 1] = list->values.count;
    return ENSUE_OK;
}

// Checks that the rows can be there before any memory is set aside for them.
static ensue_status reserve_rows(parser *file, ens_ply_element *element) {
    size_t least_row_size = 0;
    for (size_t i = 0; i < element->properties.count; i++) {
        const ens_ply_property *property = &element->properties.at[i];
        const ens_ply_type first = property->is_list ? property->length_type : property->type;
        least_row_size += file->encoding == TEXT ? 1 : types[first].size;
    }
    if (least_row_size * element->count > bytes_left(file))
        return fail_short(file, element);
    for (size_t i = 0; i < element->properties.count; i++) {
        ens_ply_property *property = &element->properties.at[i];
        const size_t usual_length = property->is_list ? 3 : 1;
        ENS_TRY(ENS_RESERVE(file->arena, property->values, usual_length * element->count + 1));
        property->values.count = property->is_list ? 0 : element->count;
        if (property->is_list)
            property->start = ENS_NEW(file->arena, uint32_t, (size_t)element->count + 1);
        if (property->is_list && !property->start)
            return ENSUE_NO_MEMORY;
    }
    if (file->encoding == TEXT)
        element->row_lines = ENS_NEW_RAW(file->scratch, uint32_t, element->count);
    return ens_arena_status(file->scratch);
}

static bool next_text_row(ens_lines *lines) {
    while (ens_lines_next(lines))
        if (ens_lines_more(lines) && strncmp(lines->at, "comment", strlen("comment")) != 0)
            return true;
    return false;
}

static ensue_status read_rows(parser *file, ens_ply_element *element) {
    ens_lines *lines = &file->lines;
    if (!element->properties.count)
        return ENSUE_OK;
    ENS_TRY(reserve_rows(file, element));
    for (uint32_t row = 0; row < element->count; row++) {
        if (element->row_lines) {
            if (!next_text_row(lines))
                return fail_short(file, element);
            element->row_lines[row] = lines->number;
        }
        for (size_t i = 0; i < element->properties.count; i++) {
            ens_ply_property *property = &element->properties.at[i];
            ENS_TRY(property->is_list
                        ? take_list(file, element, row, property)
                        : take(file, element, property->type, 1, &property->values.at[row]));
        }
        if (element->row_lines && ens_lines_more(lines))
            return ens_lines_fail(lines,
                                  "this '%.40s' has more numbers than the header lists; check the "
                                  "header's properties and counts",
                                  element->name);
    }
    return ENSUE_OK;
}

ensue_status ens_ply_table_read(ensue_context *context, ens_arena *arena, ens_arena *scratch,
                                const char *path, ens_ply_table *table) {
    parser file = {.arena = arena, .scratch = scratch, .table = table};
    ens_bytes bytes = {0};
    ENS_TRY(ens_read_file(context, scratch, path, &bytes));
    ENS_TRY(ens_lines_start(context, scratch, path, bytes, &file.lines));
    ENS_TRY(read_header(&file));
    file.lines.continues = true;
    for (size_t i = 0; i < table->elements.count; i++)
        ENS_TRY(read_rows(&file, &table->elements.at[i]));

    ENS_TRY(ens_lines_check_commas(&file.lines));
    if (file.encoding == TEXT && next_text_row(&file.lines) && *file.lines.at != '\x1a')
        return ens_lines_fail(&file.lines, "there are more rows than the header counts; correct "
                                           "its counts or export the file again");
    if (file.encoding != TEXT && bytes_left(&file) > strlen("\r\n"))
        ens_warn(context, "%s: %zu bytes follow what the header lists; the file may be damaged",
                 path, bytes_left(&file));
    return ENSUE_OK;
}
