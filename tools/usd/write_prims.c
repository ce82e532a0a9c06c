// Prims' names and transforms.
#include "names.h"
#include "writer.h"
#include <ctype.h>
#include <string.h>

static const double LEAST_SHEAR = 1e-6;

// Later versions of USD take Unicode too, but a studio's other programs may not.
char *usd_identifier(ens_arena *arena, const char *name) {
    char *word =
        ens_format(arena, "%s%s", isdigit((unsigned char)*name) || !*name ? "_" : "", name);
    char *end = word;
    for (const char *at = word; at && *at; at++)
        if ((*at & 0xc0) != 0x80) // one _ for a whole UTF-8 character
            *end++ = isalnum((unsigned char)*at) ? *at : '_';
    if (end)
        *end = '\0';
    return word;
}

void usd_put(const usd_writer *writer, const char *prim, const char *name, const char *type,
             const void *value) {
    usd_set(usd_declare(writer->layer, prim, name, type), value, 1, USD_ALWAYS);
}

ensue_status usd_add_prim(usd_writer *writer, usd_place *parent, const char *name, const char *type,
                          usd_place **place) {
    ens_arena *arena = writer->arena;
    const char *word = usd_identifier(arena, name);
    const char *path = word ? ens_format(arena, "%s/%s", parent->path, word) : NULL;
    // Counting on from the number of children finds a free name at once, however many share one.
    for (size_t number = parent->child_count++; path && !usd_define(writer->layer, path, type);
         number++)
        path = ens_format(arena, "%s/%s_%zu", parent->path, word, number);
    *place = ENS_NEW(arena, usd_place, 1);
    if (!path || !*place)
        return ENSUE_NO_MEMORY;
    **place = (usd_place){path, name};
    if (strcmp(strrchr(path, '/') + 1, name) != 0) {
        usd_note(writer->layer, path, "displayName", "string", name);
        usd_put(writer, path, USD_TRUE_NAME, "custom string", name);
    }
    return ENSUE_OK;
}

static void key_matrix(usd_attribute *attribute, const ens_affine *m, double code) {
    const double rows[4][4] = {{m->x.x, m->x.y, m->x.z, 0},
                               {m->y.x, m->y.y, m->y.z, 0},
                               {m->z.x, m->z.y, m->z.z, 0},
                               {0, 0, 0, 1}};
    usd_key(attribute, rows, 1, code);
}

static bool is_sheared(const ens_affine *m) {
    return d3_distance(m->x, d3(1, 0, 0)) + d3_distance(m->y, d3(0, 1, 0)) +
               d3_distance(m->z, d3(0, 0, 1)) >
           LEAST_SHEAR;
}

// USD blends matrices number by number, which would shrink a spinning piece between samples. So a
// matrix holds only what shear there is.
void usd_move(const usd_writer *writer, usd_mover *mover, const ens_affine *to_stage, double code) {
    const ens_affine identity = affine_identity();
    const bool is_first = !mover->translate;
    if (is_first && isnan(code) && affine_equal(to_stage, &identity))
        return;
    if (is_first) {
        mover->translate = usd_declare(writer->layer, mover->prim, "xformOp:translate", "double3");
        mover->orient = usd_declare(writer->layer, mover->prim, "xformOp:orient", "quatd");
        mover->scale = usd_declare(writer->layer, mover->prim, "xformOp:scale", "float3");
    }
    const ens_trs parts = affine_to_trs(to_stage);
    const ens_quat turn = parts.rotation;
    // Some programs blend the long way round if a quaternion changes its sign.
    mover->turn =
        quat_dot(turn, mover->turn) < 0 ? (ens_quat){-turn.x, -turn.y, -turn.z, -turn.w} : turn;
    const ens_v3 scale = to_v3(parts.scale);
    usd_key(mover->translate, &parts.translation, 1, code);
    usd_key(mover->orient, &mover->turn, 1, code);
    usd_key(mover->scale, &scale, 1, code);

    ens_affine undo, shear = affine_from_trs(parts);
    shear = affine_invert(&shear, &undo) ? affine_mul(&undo, to_stage) : identity;
    if (!mover->shear && is_sheared(&shear)) {
        mover->shear =
            usd_declare(writer->layer, mover->prim, "xformOp:transform:shear", "matrix4d");
        if (!is_first)
            key_matrix(mover->shear, &identity, mover->code);
    }
    if (mover->shear)
        key_matrix(mover->shear, &shear, code);
    mover->code = code;
}

void usd_mover_finish(const usd_writer *writer, const usd_mover *mover) {
    static const char *const order[] = {"xformOp:translate", "xformOp:orient", "xformOp:scale",
                                        "xformOp:transform:shear"};
    if (mover->translate)
        usd_set(usd_declare(writer->layer, mover->prim, "xformOpOrder", "uniform token[]"), order,
                ENS_COUNT(order) - !mover->shear, USD_ALWAYS);
}
