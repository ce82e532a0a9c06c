// Makes a program meet faults. The linker sends its calls through here, so the library has no hooks
// for this. The environment says what happens:
//
// FAULT: "memory" fails an allocation, "cancel" has the progress callback say stop, "kill" raises
//     SIGKILL and "interrupt" SIGINT.
// FAULT_AT: It happens at this chance. Without it the run forks at every chance, and the child
//     meets the fault in a copy of the working folder, ../trial.
// FAULT_DEFER: It never forks, and only logs each chance, as when a fork would not be whole.
// FAULT_SEEN: A file of the call stacks that have had their turn, which are then passed over.
// FAULT_AGAIN: They are not passed over, but their trials end without LeakSanitizer's slow search.
// FAULT_ROOM: The size in bytes that no file can grow past.
// FAULT_LOG: The file that gets a line for each ending; see trials.py.
//
// It also takes its locale from the environment, as a host of the library may.
#include "faults/faults.h"

#include "base/random.h"
#include <ensue/context.h>
#include <execinfo.h>
#include <fcntl.h>
#include <jansson.h>
#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters
WRAP(int, main, (int count, char **words));
WRAP(void *, malloc, (size_t size));
WRAP(void *, calloc, (size_t count, size_t size));
WRAP(void *, realloc, (void *block, size_t size));
WRAP(void, free, (void *block));
WRAP(int, rename, (const char *from, const char *to));
WRAP(void, ensue_context_on_progress, (ensue_context * context, ensue_progress_fn fn, void *user));
extern const char __executable_start[], __etext[];

enum { STACK_DEPTH = 7, SEEN_BITS = 1 << 26, LONGEST_TRIAL_SECONDS = 120 };
static const char TRIAL_FOLDER[] = "../trial";

static const char *fault = "";
static long fault_at;       // 0 while forking
static atomic_long chances; // so far
static uint8_t *seen;
static FILE *log_file;
static size_t stack[STACK_DEPTH]; // at the latest chance, from the start of the program
static bool has_struck, is_repeat;
static int idle_threads; // that libraries started before main, and that a fork can do without

static void start_line(const char *kind, long chance) {
    fprintf(log_file, "%s\t%ld\t", kind, chance);
    for (int i = 0; i < STACK_DEPTH; i++)
        fprintf(log_file, "%zx ", stack[i]);
}

static void end_line(void) {
    fputc('\n', log_file);
    fflush(log_file);
}

// Notes the call stack. True if it has had its turn.
static bool trace_stack(void) {
    void *frames[STACK_DEPTH + 1] = {0};
    backtrace(frames, STACK_DEPTH + 1);
    uint64_t hash = (uint8_t)*fault;
    for (int i = 0; i < STACK_DEPTH; i++) {
        const char *frame = frames[i + 1];
        const bool is_ours = frame > __executable_start && frame < __etext;
        stack[i] = is_ours ? (size_t)(frame - __executable_start) - 1 : 0;
        hash = ens_hash(hash + stack[i]);
    }
    if (!seen)
        return false;
    const uint8_t bit = 1 << hash % 8;
    return __atomic_fetch_or(&seen[hash % SEEN_BITS / 8], bit, __ATOMIC_RELAXED) & bit;
}

// True in the child.
static bool fork_trial(long chance) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(LONGEST_TRIAL_SECONDS);
        world_move_to_copy(TRIAL_FOLDER);
        fault_at = chance;
        return true;
    }
    int status = -1;
    waitpid(child, &status, 0);
    world_remove(TRIAL_FOLDER);
    start_line("exit", chance);
    fprintf(log_file, "\t%d", status);
    end_line();
    return false;
}

// Counts a chance for this kind of fault. True if it is to happen now.
static bool strikes(const char *kind) {
    if (strcmp(kind, fault) != 0)
        return false;
    const long chance = ++chances;
    if (fault_at)
        return chance == fault_at && (has_struck = true);
    is_repeat = trace_stack();
    if (is_repeat && !getenv("FAULT_AGAIN"))
        return false;
    if (getenv("FAULT_DEFER") || world_has_child() || world_threads() > 1 + idle_threads) {
        start_line("deferred", chance);
        end_line();
        return false;
    }
    return has_struck = fork_trial(chance);
}

static void *counted(void *block) {
    blocks_add(block);
    return block;
}

static void *allocate(size_t size) { return counted(__real_malloc(size)); }

void *__wrap_malloc(size_t size) { return strikes("memory") ? NULL : allocate(size); }

void *__wrap_calloc(size_t count, size_t size) {
    return strikes("memory") ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size) {
    if (strikes("memory"))
        return NULL;
    blocks_remove(block);
    void *moved = __real_realloc(block, size);
    blocks_add(moved ? moved : block);
    return moved;
}

void __wrap_free(void *block) {
    blocks_remove(block);
    __real_free(block);
}

static void maybe_signal(void) {
    if (strikes("kill"))
        raise(SIGKILL);
    if (strikes("interrupt"))
        raise(SIGINT);
}

int __wrap_rename(const char *from, const char *to) {
    maybe_signal();
    return __real_rename(from, to);
}

static ensue_progress_fn host_callback;

static bool on_progress(void *user, const char *stage, double done) {
    // How often a wait for another program calls back depends on the clock, so it counts once.
    static double waited_at = -1;
    const double before = waited_at;
    waited_at = world_has_child() ? done : -1;
    if (waited_at >= 0 && waited_at == before)
        return host_callback(user, stage, done);
    maybe_signal();
    return !strikes("cancel") && host_callback(user, stage, done);
}

void __wrap_ensue_context_on_progress(ensue_context *context, ensue_progress_fn fn, void *user) {
    host_callback = fn;
    __real_ensue_context_on_progress(context, fn ? on_progress : NULL, user);
}

static void open_seen(const char *path) {
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (ftruncate(file, SEEN_BITS / 8) != 0)
        abort();
    seen = mmap(NULL, SEEN_BITS / 8, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
}

// What the run printed, on one line.
static void log_messages(void) {
    char text[4096];
    const ssize_t size = pread(STDERR_FILENO, text, sizeof text, 0);
    for (ssize_t i = 0; i < size; i++)
        fputc((unsigned char)text[i] < ' ' ? ' ' : text[i], log_file);
}

// The messages and the log are files too, so they wait until the limit is lifted.
static int run_with_room(int count, char **words, const char *room) {
    if (!room)
        return __real_main(count, words);
    static char waiting[BUFSIZ];
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setvbuf(stderr, waiting, _IOFBF, sizeof waiting);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){strtoull(room, NULL, 10), usual.rlim_max});
    const int status = __real_main(count, words);
    setrlimit(RLIMIT_FSIZE, &usual);
    fflush(stderr);
    return status;
}

int __wrap_main(int count, char **words) {
    if (!setlocale(LC_ALL, ""))
        abort();
    const char *log_path = getenv("FAULT_LOG"), *kind = getenv("FAULT"), *at = getenv("FAULT_AT"),
               *seen_path = getenv("FAULT_SEEN");
    if (!log_path)
        return __real_main(count, words);
    log_file = fopen(log_path, "ae");
    if (!log_file)
        abort();
    if (seen_path)
        open_seen(seen_path);
    json_set_alloc_funcs(allocate, __wrap_free); // counted, though not Ensue's to survive
    fault_at = at ? strtol(at, NULL, 10) : 0;
    fault = kind ? kind : "";
    const int files = world_open_files();
    idle_threads = world_threads() - 1;

    const int status = run_with_room(count, words, getenv("FAULT_ROOM"));

    fault = "";
    start_line(has_struck ? "struck" : "clean", has_struck ? fault_at : chances);
    fprintf(log_file, "\t%d\t%zu blocks, %d files, %d programs\t", status, blocks_count(),
            world_open_files() - files, world_has_child());
    log_messages();
    world_list_files(log_file);
    end_line();
    if (has_struck && (is_repeat || idle_threads)) // whose library would wait for them
        _exit(status);
    return status;
}
