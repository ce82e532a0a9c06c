#include "effects/chop/stages/notes.h"

#include "effects/chop/motion/launch.h"
#include <stdlib.h>
#include <string.h>

static const char *const KINDS[] = {"pieces", "simulated", "born",  "held",  "limp", "away",
                                    "blow",   "spin",      "shred", "speed", "lead", "origin"};

static bool is_kind(const char *group, const char *kind) {
    const size_t length = strlen(kind);
    return strncmp(group, kind, length) == 0 && group[length] == '(' && strchr(group, ')');
}

bool ens_is_note(const char *group) {
    for (size_t k = 0; k < ENS_COUNT(KINDS); k++)
        if (is_kind(group, KINDS[k]))
            return true;
    return false;
}

// Whatever follows the bracket is an editor's way of keeping names apart.
static bool read_numbers(const ens_object *object, const char *kind, size_t count, double *values) {
    for (size_t g = 0; g < object->groups.count; g++) {
        const char *at = object->groups.at[g];
        if (!is_kind(at, kind))
            continue;
        at += strlen(kind);
        for (size_t k = 0; k < count && at; k++)
            at = *at ? ens_read_number(at + 1, &values[k]) : NULL;
        return at && *at == ')';
    }
    return false;
}

static ens_d3 read_vector(const ens_object *object, const char *kind) {
    double v[3];
    return read_numbers(object, kind, 3, v) && d3_finite(d3(v[0], v[1], v[2]))
               ? d3(v[0], v[1], v[2])
               : d3(0, 0, 0);
}

ens_piece_notes ens_notes_read(const ens_object *object) {
    ens_piece_notes notes = {0};
    double count = 0;
    notes.simulated = read_numbers(object, "simulated", 1, &count);
    notes.held = read_numbers(object, "held", 1, &notes.born);
    notes.limp = read_numbers(object, "limp", 1, &notes.born);
    notes.present = (notes.simulated || read_numbers(object, "pieces", 1, &count)) &&
                    (notes.held || notes.limp || read_numbers(object, "born", 1, &notes.born)) &&
                    count >= 1 && count <= INT32_MAX && notes.born < INFINITY;
    if (!notes.present)
        return (ens_piece_notes){0};
    notes.piece_count = (int32_t)count;
    notes.away = read_vector(object, "away");
    notes.blow = read_vector(object, "blow");
    notes.blow_spin = read_vector(object, "spin");
    notes.shred = read_vector(object, "shred");
    notes.speed = read_vector(object, "speed");
    notes.lead = read_vector(object, "lead");
    notes.origin = read_vector(object, "origin");
    return notes;
}

// Nine digits keep a float, and the whole within the 63 characters of a name in Blender.
static ensue_status write_vector(ens_arena *arena, const char *kind, ens_d3 v, ens_names *groups) {
    if (d3_length(v) == 0)
        return ENSUE_OK;
    return ENS_PUSH(arena, *groups, ens_format(arena, "%s(%.9g %.9g %.9g)", kind, v.x, v.y, v.z));
}

ensue_status ens_notes_write(ens_arena *arena, const ens_piece_notes *notes, ens_object *object) {
    ens_names groups = {0};
    ENS_TRY(write_vector(arena, "origin", notes->origin, &groups));
    ENS_TRY(write_vector(arena, "shred", notes->shred, &groups));
    ENS_TRY(write_vector(arena, "speed", notes->speed, &groups));
    ENS_TRY(write_vector(arena, "lead", notes->lead, &groups));
    ENS_TRY(write_vector(arena, "spin", notes->blow_spin, &groups));
    ENS_TRY(write_vector(arena, "blow", notes->blow, &groups));
    ENS_TRY(write_vector(arena, "away", notes->away, &groups));
    const char *kind = notes->held ? "held" : notes->limp ? "limp" : "born";
    // All the digits, or a piece could come free one step early or late.
    ENS_TRY(ENS_PUSH(arena, groups, ens_format(arena, "%s(%.17g)", kind, notes->born)));
    ENS_TRY(ENS_PUSH(arena, groups,
                     ens_format(arena, "%s(%d)", notes->simulated ? "simulated" : "pieces",
                                notes->piece_count)));
    for (size_t g = 0; g < object->groups.count; g++)
        if (!ens_is_note(object->groups.at[g]))
            ENS_TRY(ENS_PUSH(arena, groups, object->groups.at[g]));
    object->groups = groups;
    return ens_arena_status(arena);
}

static const char *after_digits(const char *text) {
    const size_t count = strspn(text, "0123456789");
    return count >= 1 && count <= 9 ? text + count : NULL;
}

bool ens_piece_name_read(const char *name, ens_piece_name *parts) {
    const char *mark = NULL;
    for (const char *next = strstr(name, "_piece"); next; next = strstr(next + 1, "_piece"))
        mark = next;
    const char *digits = mark ? mark + strlen("_piece") : "", *end = after_digits(digits);
    if (!end)
        return false;
    *parts = (ens_piece_name){(size_t)(mark - name), (int32_t)strtol(digits, NULL, 10),
                              strncmp(end, "_was", strlen("_was")) == 0};
    if (parts->is_earlier_shape)
        end = after_digits(end + strlen("_was"));
    return end && !*end;
}

// The piece that an object of the result shows; NULL for any other object.
static const ens_piece *piece_shown(const ens_food *food, const ens_object *object) {
    ens_piece_name name;
    if (!ens_piece_name_read(object->name, &name))
        return NULL;
    const size_t index =
        name.is_earlier_shape ? strtoul(strrchr(object->name, 's') + 1, NULL, 10) : 0;
    for (size_t k = index; k < food->pieces.count; k++) {
        const ens_piece *piece = &food->pieces.at[k];
        if (piece->number == name.number &&
            (name.is_earlier_shape ? k == index : piece->replaced == INFINITY))
            return piece;
    }
    return NULL;
}

static ensue_status note_departure(const ens_shot *shot, const ens_food *food,
                                   const ens_piece *piece, ens_piece_notes *notes) {
    const double times[] = {piece->born - ENS_LOOK_BACK / shot->fps, piece->born,
                            ceil(piece->born * shot->fps) / shot->fps};
    ens_d3 places[ENS_COUNT(times)];
    for (size_t k = 0; k < ENS_COUNT(times); k++) {
        ens_affine motion;
        ENS_TRY(ens_piece_motion(food, piece, times[k], &motion));
        places[k] = affine_point(&motion, notes->origin);
    }
    notes->speed = d3_scale(d3_sub(places[1], places[0]), 1 / (times[1] - times[0]));
    notes->lead = d3_sub(places[1], places[2]);
    return ENSUE_OK;
}

static ensue_status add_to_food(const ens_chop *chop, const ens_food *food, size_t first,
                                ens_scene *result) {
    ENS_SCRATCH(scratch);
    bool *is_shown = ENS_NEW(&scratch, bool, (size_t)chop->next_number);
    if (!is_shown)
        return ENSUE_NO_MEMORY;
    int32_t count = 0;
    for (size_t k = first; k < result->objects.count; k++) {
        const ens_piece *piece = piece_shown(food, result->objects.at[k]);
        count += piece && !is_shown[piece->number];
        if (piece)
            is_shown[piece->number] = true;
    }
    for (size_t k = first; k < result->objects.count; k++) {
        const ens_piece *piece = piece_shown(food, result->objects.at[k]);
        if (!piece)
            continue;
        ens_object *noted = ens_copy(chop->arena, result->objects.at[k], 1, sizeof *noted);
        if (!noted)
            return ENSUE_NO_MEMORY;
        const bool is_shred = piece->pass && piece->pass->kind == ENS_PASS_SHRED;
        ens_piece_notes notes = {.piece_count = count,
                                 .born = piece->born,
                                 .held = piece->held,
                                 .limp = piece->limp,
                                 .away = piece->away,
                                 .blow = piece->blow,
                                 .blow_spin = piece->blow_spin,
                                 .shred = is_shred ? piece->pass->stroke.direction : d3(0, 0, 0),
                                 .origin = noted->to_world.origin};
        if (ens_piece_comes_free(piece) && piece->born > chop->shot->start)
            ENS_TRY(note_departure(chop->shot, food, piece, &notes));
        ENS_TRY(ens_notes_write(chop->arena, &notes, noted));
        result->objects.at[k] = noted;
    }
    return ENSUE_OK;
}

ensue_status ens_notes_add_to_result(const ens_chop *chop, size_t first, ens_scene *result) {
    for (size_t f = 0; f < chop->foods.count; f++)
        ENS_TRY(add_to_food(chop, &chop->foods.at[f], first, result));
    return ENSUE_OK;
}
