#include "effects/chop/motion/journal.h"

#include "dynamics/saved.h"

// The store's key leaves out which frames are written, and those can have a say in the cuts.
static uint64_t hash_cuts(const ens_chop *chop) {
    uint64_t hash = ens_hash_bytes(ens_world_version(), &chop->span, sizeof chop->span);
    for (const ens_food *food = chop->foods.at; food < chop->foods.at + chop->foods.count; food++)
        for (size_t k = 0; k < food->pieces.count; k++) {
            const ens_piece *piece = &food->pieces.at[k];
            const double life[] = {piece->born, piece->replaced, piece->held, piece->limp};
            hash = ens_hash_bytes(ens_hash_bytes(hash, life, sizeof life), piece->mesh.points,
                                  piece->mesh.point_count * sizeof *piece->mesh.points);
        }
    return hash;
}

static ensue_status pass_world(void *world, ens_blob *checkpoint) {
    return ens_world_pass(world, checkpoint);
}

ensue_status ens_chop_journal_open(const ens_chop *chop, ens_arena *arena, ens_world *world,
                                   ens_journal **journal) {
    const ens_journal_setup setup = {chop->shot->store, "chop", hash_cuts(chop), pass_world, world};
    ENS_TRY(ens_journal_open(chop->context, arena, &setup, journal));
    ens_world_keep_journal(world, *journal);
    return ENSUE_OK;
}
