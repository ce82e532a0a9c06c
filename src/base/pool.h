// The task pool. Work is split into chunks by count and grain alone, never by the number of
// threads, so a loop whose chunks write apart from each other gives the same bytes on any machine.
#pragma once

#include <ensue/context.h>

typedef struct ens_pool ens_pool;

ens_pool *ens_pool_create(int threads); // 0 uses every processor
void ens_pool_destroy(ens_pool *pool);

// Does items begin to end - 1. The chunk's number is begin / grain.
typedef ensue_status (*ens_task)(void *user, size_t begin, size_t end);

// Runs `task` over 0 to count - 1 in chunks of `grain`, and waits. After a failure no more chunks
// start, and the earliest failed chunk's status is returned. Tasks may call it in turn.
ensue_status ens_parallel_for(ensue_context *context, size_t count, size_t grain, ens_task task,
                              void *user);

// Adds up what `term` gives for each chunk, in the chunks' order.
typedef double (*ens_term)(void *user, size_t begin, size_t end);
ensue_status ens_parallel_sum(ensue_context *context, size_t count, size_t grain, ens_term term,
                              void *user, double *sum);

int ens_thread_count(const ensue_context *context); // the caller's own included
