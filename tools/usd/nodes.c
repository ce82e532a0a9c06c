#include "reader.h"
#include <stdlib.h>
#include <string.h>

typedef struct usd_instancer {
    const usd_prim *prim;
    double code;
    ens_arena arena;
    usd_instance *instances; // at `code`, in order of id and then prototype
    size_t count;
} usd_instancer;

ensue_status usd_node_create(usd_reader *reader, usd_node *parent, usd_prim *prim,
                             usd_node **node) {
    *node = ENS_NEW(reader->arena, usd_node, 1);
    if (!*node)
        return ENSUE_NO_MEMORY;
    **node = (usd_node){prim, parent, .code = NAN};
    (*node)->moves = (parent && parent->moves) ||
                     (prim && (usd_varies(prim, "xformOp") || usd_varies(prim, "visibility")));
    return ENSUE_OK;
}

ensue_status usd_node_beside(usd_reader *reader, usd_node *beside, usd_prim *prim,
                             usd_node **node) {
    for (*node = beside; *node; *node = (*node)->parent)
        if ((*node)->prim == prim)
            return ENSUE_OK;
    usd_node *parent;
    ENS_TRY(usd_node_beside(reader, beside, prim->parent, &parent));
    return usd_node_create(reader, parent, prim, node);
}

static int compare_instances(const void *first, const void *second) {
    const usd_instance *a = first, *b = second;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return (a->prototype > b->prototype) - (a->prototype < b->prototype);
}

static ensue_status load_instances(usd_reader *reader, usd_instancer *instancer, double code) {
    if (instancer->code == code)
        return ENSUE_OK;
    ens_arena_free(&instancer->arena);
    // Before the first sample, USD would run their velocities backwards.
    const double from = fmax(code, usd_held_code(instancer->prim, "positions", code));
    usd_instance *instances =
        usd_instances(&instancer->arena, instancer->prim, from, &instancer->count);
    if (!instances)
        return usd_fail(reader, instancer->prim,
                        "has positions, ids or prototypes that do not match at time %g; export it "
                        "again",
                        code);
    qsort(instances, instancer->count, sizeof *instances, compare_instances);
    for (size_t i = 1; i < instancer->count; i++)
        if (compare_instances(&instances[i - 1], &instances[i]) == 0)
            return usd_fail(reader, instancer->prim,
                            "has two instances with the id %lld; give each its own, or none",
                            (long long)instances[i].id);
    instancer->instances = instances;
    instancer->code = code;
    return ENSUE_OK;
}

static void free_instances(void *instancer) {
    ens_arena_free(&((usd_instancer *)instancer)->arena);
}

typedef ENS_LIST(usd_instance) instance_list;

// Adds those that are not yet in the list, which stays in order.
static ensue_status gather(ens_arena *arena, const usd_instancer *instancer, instance_list *all) {
    const size_t known = all->count;
    for (size_t i = 0; i < instancer->count; i++) {
        const usd_instance *instance = &instancer->instances[i];
        if (!known || !bsearch(instance, all->at, known, sizeof *instance, compare_instances))
            ENS_TRY(ENS_PUSH(arena, *all, *instance));
    }
    if (all->count > known)
        qsort(all->at, all->count, sizeof *all->at, compare_instances);
    return ENSUE_OK;
}

ensue_status usd_instance_nodes(usd_reader *reader, usd_node *node, usd_nodes *instances) {
    ENS_SCRATCH(scratch);
    usd_instancer *instancer = ENS_NEW(reader->arena, usd_instancer, 1);
    if (!instancer)
        return ENSUE_NO_MEMORY;
    *instancer = (usd_instancer){node->prim, NAN};
    ENS_TRY(ens_arena_defer(reader->arena, free_instances, instancer));
    const usd_codes codes = usd_sample_codes(&scratch, node->prim);
    instance_list all = {0};
    for (size_t i = 0; i <= codes.count; i++) {
        ENS_TRY(load_instances(reader, instancer, i < codes.count ? codes.at[i] : reader->first));
        ENS_TRY(gather(&scratch, instancer, &all));
    }
    const bool moves = usd_varies(node->prim, "");
    for (size_t i = 0; i < all.count; i++) {
        usd_node *instance;
        ENS_TRY(usd_node_create(reader, node, NULL, &instance));
        instance->instancer = instancer;
        instance->id = all.at[i].id;
        instance->prototype = all.at[i].prototype;
        instance->moves |= moves;
        ENS_TRY(ENS_PUSH(reader->arena, *instances, instance));
    }
    return ENSUE_OK;
}

static ensue_status place_instance(usd_reader *reader, const usd_node *node, double code,
                                   usd_placing *placing) {
    usd_instancer *instancer = node->instancer;
    ENS_TRY(load_instances(reader, instancer, code));
    const usd_instance wanted = {node->id, node->prototype};
    const usd_instance *found =
        bsearch(&wanted, instancer->instances, instancer->count, sizeof wanted, compare_instances);
    placing->visible &= found && found->visible;
    if (found)
        placing->to_stage = affine_mul(&placing->to_stage, &found->transform);
    return ENSUE_OK;
}

static void place_prim(const usd_node *node, double code, usd_placing *placing) {
    ENS_SCRATCH(scratch);
    const char *visibility = usd_get(&scratch, node->prim, "visibility", code).text;
    placing->visible &= !visibility || strcmp(visibility, "invisible") != 0;
    ens_affine local;
    const bool resets = usd_local_transform(node->prim, code, &local);
    const bool is_prototype = node->parent && node->parent->instancer;
    placing->to_stage = resets && !is_prototype ? local : affine_mul(&placing->to_stage, &local);
}

ensue_status usd_node_place(usd_reader *reader, usd_node *node, double code, usd_placing *placing) {
    if (node->code == code || (!node->moves && !isnan(node->code))) {
        *placing = node->placing;
        return ENSUE_OK;
    }
    *placing = (usd_placing){affine_identity(), true};
    if (node->parent)
        ENS_TRY(usd_node_place(reader, node->parent, code, placing));
    if (node->prim)
        place_prim(node, code, placing);
    else
        ENS_TRY(place_instance(reader, node, code, placing));
    node->code = code;
    node->placing = *placing;
    return ENSUE_OK;
}
