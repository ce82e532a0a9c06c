#include "base/pool.h"

#include "base/context.h"
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_THREADS = 256, MOST_SHARES = 32, CACHE_LINE = 64 };

// A solver starts its next loop sooner than a sleeping thread can wake, so threads first spin.
// Yielding on a busy machine loses a whole time slice, so at the very first they do not.
static const double BUSY_SECONDS = 40e-6, SPIN_SECONDS = 500e-6;

// A run of a loop's chunks. Each thread starts on the same share of every loop, so it meets the
// data that it wrote last, in its own core's cache. When that is done it takes from the back of
// others.
typedef struct share {
    _Alignas(CACHE_LINE) atomic_ptrdiff_t unclaimed; // below 0 once it is asked for too often
    atomic_size_t front, back;
} share;

// One call of ens_parallel_for. It lives on its caller's stack.
typedef struct loop {
    struct loop *older;
    ens_task task;
    void *user;
    size_t count, grain, chunk_count, share_count;
    share *shares;
    // Written under the pool's lock:
    atomic_size_t failed_chunk;
    int helpers;
    ensue_status status;
} loop;

struct ens_pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint changes; // counts the signals on `changed`, for threads that spin
    loop *newest;
    bool stopping;
    int worker_count;
    size_t seats_taken; // by the workers that have started; the caller has seat 0
    pthread_t workers[MOST_THREADS];
};

static void pause_briefly(void) {
#ifdef __SSE2__
    __builtin_ia32_pause();
#endif
}

// The lock is held only for moments, and a thread that slept on it would wake far later.
static void lock(ens_pool *pool) {
    enum { TRIES = 100 };
    for (int i = 0; i < TRIES; i++, pause_briefly())
        if (pthread_mutex_trylock(&pool->lock) == 0)
            return;
    pthread_mutex_lock(&pool->lock);
}

static void announce_change(ens_pool *pool) {
    atomic_fetch_add(&pool->changes, 1);
    pthread_cond_broadcast(&pool->changed);
}

// Called, and returns, with the lock held.
static void await_change(ens_pool *pool) {
    unsigned seen = atomic_load(&pool->changes);
    pthread_mutex_unlock(&pool->lock);
    const double began = ens_now();
    for (double waited = 0; atomic_load(&pool->changes) == seen && waited < SPIN_SECONDS;
         waited = ens_now() - began)
        if (waited < BUSY_SECONDS)
            pause_briefly();
        else
            sched_yield();
    lock(pool);
    if (atomic_load(&pool->changes) == seen)
        pthread_cond_wait(&pool->changed, &pool->lock);
}

static ensue_status run_chunk(const loop *work, size_t chunk) {
    size_t begin = chunk * work->grain, left = work->count - begin;
    return work->task(work->user, begin, begin + (left < work->grain ? left : work->grain));
}

static void note_failure(ens_pool *pool, loop *work, size_t chunk, ensue_status status) {
    lock(pool);
    if (chunk < work->failed_chunk) {
        work->status = status;
        work->failed_chunk = chunk;
    }
    pthread_mutex_unlock(&pool->lock);
}

static void run_chunks(ens_pool *pool, loop *work, size_t seat) {
    for (size_t turn = 0; turn < work->share_count; turn++) {
        share *run = &work->shares[(seat + turn) % work->share_count];
        while (run->unclaimed > 0 && run->unclaimed-- > 0) {
            const size_t chunk = turn == 0 ? run->front++ : --run->back;
            const ensue_status status =
                chunk < work->failed_chunk ? run_chunk(work, chunk) : ENSUE_OK;
            if (status != ENSUE_OK)
                note_failure(pool, work, chunk, status);
        }
    }
}

static bool has_chunks_left(const loop *work) {
    for (size_t i = 0; i < work->share_count; i++)
        if (work->shares[i].unclaimed > 0)
            return true;
    return false;
}

// Helps one loop that is newer than `limit`, or else waits for a change. Holds the lock between.
static void help_or_wait(ens_pool *pool, const loop *limit, size_t seat) {
    loop *work = pool->newest;
    while (work != limit && !has_chunks_left(work))
        work = work->older;
    if (work == limit) {
        await_change(pool);
        return;
    }
    work->helpers++;
    pthread_mutex_unlock(&pool->lock);
    run_chunks(pool, work, seat);
    lock(pool);
    if (--work->helpers == 0)
        announce_change(pool);
}

static void *serve(void *user) {
    ens_pool *pool = user;
    lock(pool);
    const size_t seat = ++pool->seats_taken;
    while (!pool->stopping)
        help_or_wait(pool, NULL, seat);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

// Those that this process may use, which on a farm can be fewer than the machine's.
static int processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

ens_pool *ens_pool_create(int threads) {
    ens_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    int wanted = (threads > 0 ? threads : processor_count()) - 1;
    // If the system grants fewer threads, the results are the same.
    while (pool->worker_count < wanted && pool->worker_count < MOST_THREADS &&
           pthread_create(&pool->workers[pool->worker_count], NULL, serve, pool) == 0)
        pool->worker_count++;
    return pool;
}

void ens_pool_destroy(ens_pool *pool) {
    if (!pool)
        return;
    lock(pool);
    pool->stopping = true;
    announce_change(pool);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->worker_count; i++)
        pthread_join(pool->workers[i], NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

static size_t chunks_in(size_t count, size_t grain) { return count / grain + (count % grain != 0); }

static void divide_loop(loop *work, size_t threads, share shares[MOST_SHARES]) {
    const size_t wanted = threads < MOST_SHARES ? threads : MOST_SHARES;
    work->share_count = wanted < work->chunk_count ? wanted : work->chunk_count;
    work->shares = shares;
    atomic_init(&work->failed_chunk, work->chunk_count);
    for (size_t i = 0, front = 0; i < work->share_count; i++) {
        const size_t size = chunks_in(work->chunk_count - front, work->share_count - i);
        atomic_init(&shares[i].unclaimed, (ptrdiff_t)size);
        atomic_init(&shares[i].front, front);
        front += size;
        atomic_init(&shares[i].back, front);
    }
}

static ensue_status share_loop(ens_pool *pool, loop *work) {
    lock(pool);
    work->older = pool->newest;
    pool->newest = work;
    announce_change(pool);
    pthread_mutex_unlock(&pool->lock);

    run_chunks(pool, work, 0);

    lock(pool);
    while (work->helpers > 0)
        help_or_wait(pool, work, 1);
    loop **link = &pool->newest;
    while (*link != work)
        link = &(*link)->older;
    *link = work->older;
    pthread_mutex_unlock(&pool->lock);
    return work->status;
}

ensue_status ens_parallel_for(ensue_context *context, size_t count, size_t grain, ens_task task,
                              void *user) {
    ens_pool *pool = ens_context_pool(context);
    loop work = {.task = task, .user = user, .count = count, .grain = grain ? grain : 1};
    work.chunk_count = chunks_in(count, work.grain);
    if (work.chunk_count > 1 && pool->worker_count > 0) {
        share shares[MOST_SHARES];
        divide_loop(&work, (size_t)pool->worker_count + 1, shares);
        return share_loop(pool, &work);
    }
    for (size_t chunk = 0; chunk < work.chunk_count; chunk++)
        ENS_TRY(run_chunk(&work, chunk));
    return ENSUE_OK;
}

typedef struct partial_sums {
    ens_term term;
    void *user;
    size_t grain;
    double *sums;
} partial_sums;

static ensue_status sum_chunk(void *user, size_t begin, size_t end) {
    const partial_sums *parts = user;
    parts->sums[begin / parts->grain] = parts->term(parts->user, begin, end);
    return ENSUE_OK;
}

ensue_status ens_parallel_sum(ensue_context *context, size_t count, size_t grain, ens_term term,
                              void *user, double *sum) {
    ENS_SCRATCH(scratch);
    partial_sums parts = {term, user, grain ? grain : 1, NULL};
    size_t chunk_count = chunks_in(count, parts.grain);
    parts.sums = ENS_NEW(&scratch, double, chunk_count);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_parallel_for(context, count, parts.grain, sum_chunk, &parts));
    *sum = 0;
    for (size_t chunk = 0; chunk < chunk_count; chunk++)
        *sum += parts.sums[chunk];
    return ENSUE_OK;
}

int ens_thread_count(const ensue_context *context) {
    return ens_context_pool(context)->worker_count + 1;
}
