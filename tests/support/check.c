#include "support/check.h"

#include "base/text.h"
#include "formats/system/temporary.h"
#include "geometry/shapes.h"
#include "geometry/topology.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ensue_context *context;
ens_arena *arena;

static ens_arena test_arena;
static ensue_context *contexts[16];
static size_t context_count;
static const char *scratch_folder;

void use_threads(int threads) {
    CHECK(context_count < ENS_COUNT(contexts));
    context = contexts[context_count++] = ensue_context_create(threads);
}

int test_begin(void **state) {
    (void)state;
    arena = &test_arena;
    use_threads(2);
    return context ? 0 : -1;
}

int test_end(void **state) {
    (void)state;
    if (scratch_folder)
        ens_remove_folder(scratch_folder);
    scratch_folder = NULL;
    ens_arena_free(&test_arena);
    while (context_count)
        ensue_context_destroy(contexts[--context_count]);
    return 0;
}

void test_fail(const char *file, int line, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vprint_error(format, values);
    va_end(values);
    print_error("\n");
    _fail(file, line);
    abort();
}

void check_fails(ensue_status got, ensue_status status, const char *words, const char *file,
                 int line) {
    const char *message = ensue_context_message(context, got);
    if (got != status || !strstr(message, words))
        test_fail(file, line, "expected status %d with \"%s\"; got %d: %s", status, words, got,
                  message);
}

void check_between(double value, double low, double high, const char *what, const char *file,
                   int line) {
    if (!(value >= low && value <= high))
        test_fail(file, line, "%s is %.9g, not from %.9g to %.9g", what, value, low, high);
}

bool warned_of(const char *words) {
    for (size_t i = 0; ensue_context_warning(context, i); i++)
        if (strstr(ensue_context_warning(context, i), words))
            return true;
    return false;
}

bool mesh_is_closed(const ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const uint32_t *twins = ens_corner_twins(&scratch, mesh);
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
        if (twins[corner] == ENS_NONE)
            return false;
    return mesh->face_count > 0;
}

static ens_d3 torus_point(const void *user, double u, double v) {
    const double *radii = user, out = radii[0] + radii[1] * cos(2 * ENS_PI * v);
    return d3(out * sin(2 * ENS_PI * u), radii[1] * sin(2 * ENS_PI * v), out * cos(2 * ENS_PI * u));
}

ens_mesh torus_mesh(double ring_radius, double tube_radius, uint32_t rows) {
    const double radii[2] = {ring_radius, tube_radius};
    ens_mesh mesh;
    CHECK_OK(ens_shape_surface(arena, torus_point, radii, ENS_WRAP_TORUS, 2 * rows, rows, &mesh));
    return mesh;
}

ens_bvh tree_of(const ens_mesh *mesh) {
    ens_triangles triangles;
    ens_bvh bvh;
    CHECK_OK(ens_bvh_build_mesh(arena, mesh, &triangles, &bvh));
    return bvh;
}

const char *test_data(const char *relative) {
    const char *folder = getenv("ENSUE_TEST_DATA");
    folder = folder ? folder : "../shared";
    if (access(folder, F_OK) != 0) {
        printf("skipped: the tests that need %s; set ENSUE_TEST_DATA\n", folder);
        skip();
    }
    return ens_format(arena, "%s/%s", folder, relative);
}

const char *scratch_path(const char *name) {
    if (!scratch_folder) {
        const char *base = getenv("TMPDIR");
        scratch_folder = mkdtemp(ens_format(arena, "%s/ensue-test-XXXXXX", base ? base : "/tmp"));
        CHECK(scratch_folder);
    }
    return ens_format(arena, "%s/%s", scratch_folder, name);
}
