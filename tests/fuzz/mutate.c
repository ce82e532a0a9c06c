// Changes that keep a file's syntax, which random bytes would nearly always break.
#include "fuzz/fuzz.h"

#include <float.h>
#include <jansson.h>
#include <string.h>

#define ANY_OF(array, random) ((array)[ens_random_bits(random) % ENS_COUNT(array)])

size_t fuzz_mutate_word(uint8_t *data, size_t size, size_t most, ens_random *random) {
    static const uint32_t wholes[] = {0,   1,       2,         3,           4,         511,
                                      512, 1 << 20, INT32_MAX, 0x80000200u, UINT32_MAX};
    static const float reals[] = {NAN,   INFINITY, FLT_MAX, -FLT_MAX, 1e-40f, 1e-20f,
                                  1e20f, -1e9f,    1e6f,    -1000,    -1,     0.5f};
    enum { HEADER_WORDS = 64 };
    (void)most;
    size_t words = size / sizeof *wholes;
    if (!words)
        return 0;
    if (words > HEADER_WORDS && ens_random_bits(random) % 4 == 0)
        words = HEADER_WORDS;
    const void *word = ens_random_bits(random) % 2 ? (const void *)&ANY_OF(wholes, random)
                                                   : (const void *)&ANY_OF(reals, random);
    memcpy(data + ens_random_bits(random) % words * sizeof *wholes, word, sizeof *wholes);
    return size;
}

// Where a value stands in its object or array.
typedef struct slot {
    json_t *holder, *value;
    const char *key; // NULL in an array
    size_t index;
} slot;

typedef ENS_LIST(slot) slots;

static void list_slots(ens_arena *arena, json_t *holder, slots *all) {
    slot found = {holder};
    json_object_foreach(holder, found.key, found.value) {
        FUZZ_CHECK(ENS_PUSH(arena, *all, found) == ENSUE_OK);
        list_slots(arena, found.value, all);
    }
    json_array_foreach(holder, found.index, found.value) {
        FUZZ_CHECK(ENS_PUSH(arena, *all, found) == ENSUE_OK);
        list_slots(arena, found.value, all);
    }
}

static json_t *other_number(const json_t *value, ens_random *random) {
    static const double numbers[] = {-1,    0,     1,    2,    3,     4,     6,   255,
                                     5121,  5123,  5125, 5126, 65536, 4e6,   3e9, 4294967295,
                                     1e-30, 1e-45, 1e20, 3e38, -3e38, 1e300, 0.5, 9e18};
    const double number =
        ens_random_bits(random) % 2
            ? ANY_OF(numbers, random)
            : json_number_value(value) + (double)(ens_random_bits(random) % 9) - 4;
    return number == floor(number) && fabs(number) <= 9e18 ? json_integer((json_int_t)number)
                                                           : json_real(number);
}

static void change_slot(slot at, slot other, ens_random *random) {
    enum { REMOVE, REPEAT, GRAFT, REPLACE, KINDS = 8 };
    const uint64_t kind = ens_random_bits(random) % KINDS;
    if (kind == REMOVE) {
        (void)(at.key ? json_object_del(at.holder, at.key)
                      : json_array_remove(at.holder, at.index));
    } else if (kind == REPEAT && !at.key) {
        json_array_append_new(at.holder, json_deep_copy(at.value));
    } else if (kind <= GRAFT && at.key && other.key) {
        json_object_set_new(at.holder, other.key, json_deep_copy(other.value));
    } else {
        json_t *value = kind > REPLACE && json_is_number(at.value) ? other_number(at.value, random)
                                                                   : json_deep_copy(other.value);
        (void)(at.key ? json_object_set_new(at.holder, at.key, value)
                      : json_array_set_new(at.holder, at.index, value));
    }
}

// Most often one that could stand in its place.
static slot pick_donor(const slots *all, slot at, ens_random *random) {
    enum { TRIES = 40 };
    slot donor = at;
    for (uint64_t left = 1 + ens_random_bits(random) % TRIES; left; left--) {
        donor = all->at[ens_random_bits(random) % all->count];
        if (donor.value != at.value && json_typeof(donor.value) == json_typeof(at.value))
            break;
    }
    return donor;
}

size_t fuzz_mutate_json(uint8_t *data, size_t size, size_t most, ens_random *random) {
    ENS_SCRATCH(scratch);
    const size_t length = strnlen((const char *)data, size), rest = size - length;
    if (rest > 1 && ens_random_bits(random) % 5 == 0)
        return fuzz_mutate_word(data + length + 1, rest - 1, 0, random) ? size : 0;
    json_t *root = json_loadb((const char *)data, length, 0, NULL);
    slots all = {0};
    list_slots(&scratch, root, &all);
    if (all.count) {
        const slot at = all.at[ens_random_bits(random) % all.count];
        change_slot(at, pick_donor(&all, at, random), random);
    }
    const size_t changed = json_dumpb(root, NULL, 0, JSON_COMPACT);
    const bool fits = changed && changed + rest <= most;
    if (fits) {
        memmove(data + changed, data + length, rest);
        json_dumpb(root, (char *)data, changed, JSON_COMPACT);
    }
    json_decref(root);
    return fits ? changed + rest : 0;
}
