#include "support/check.h"

#include "base/parameters.h"
#include <string.h>

typedef struct fields {
    double size, friction;
    int count, mode;
    bool wet;
    ens_d3 push;
    ens_map paint;
    ens_names parts;
    const char *preset;
} fields;

static const ens_parameter PARAMETERS[] = {
    {"size", ENS_NUMBER, offsetof(fields, size), "m", 0, INFINITY, .flags = ENS_ABOVE_LOW},
    {"friction", ENS_NUMBER, offsetof(fields, friction), NULL, 0, 1, "0.5",
     .flags = ENS_KEYABLE | ENS_PER_NAME},
    {"count", ENS_INTEGER, offsetof(fields, count), NULL, 1, 100, "10"},
    {"mode", ENS_CHOICE, offsetof(fields, mode), .fallback = "two", .choices = "one|two|three"},
    {"wet", ENS_BOOL, offsetof(fields, wet), .fallback = "true"},
    {"push", ENS_VECTOR, offsetof(fields, push), .fallback = "0,-1,0", .flags = ENS_KEYABLE},
    {"paint", ENS_MAP, offsetof(fields, paint), NULL, 0, 2, "1"},
    {"part", ENS_NAMES, offsetof(fields, parts)},
    {"preset", ENS_PRESET, offsetof(fields, preset)},
};
static const ens_preset PRESETS[] = {{"ice", "friction=0.01 count=3 wet=false"}};
static const ens_parameter_table TABLE = {PARAMETERS, ENS_COUNT(PARAMETERS), sizeof(fields),
                                          PRESETS, 1};

// `words` are names and values in turn, ending with NULL.
static fields resolved(const char *const *words, double frame, const char *name) {
    ens_settings settings = {&TABLE, arena};
    for (; *words; words += 2)
        CHECK_OK(ens_settings_set(context, &settings, words[0], words[1]));
    fields result;
    CHECK_OK(ens_settings_resolve(&settings, frame, &(ens_names){&name, 1}, arena, &result));
    return result;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

TEST(the_user_overrides_the_preset_which_overrides_the_defaults) {
    fields plain = resolved(WORDS("part", "a", "part", "b"), 0, "");
    CHECK(isnan(plain.size) && plain.count == 10 && plain.mode == 1 && plain.wet &&
          plain.push.y == -1);
    CHECK(plain.parts.count == 2 && strcmp(plain.parts.at[1], "b") == 0);
    fields icy = resolved(WORDS("count", "7", "preset", "ice"), 0, "");
    CHECK(icy.count == 7 && icy.friction == 0.01 && !icy.wet);
}

TEST(keys_ease_and_hold) {
    const char *const *words = WORDS("friction", "10:0,20:1", "push", "-4:0,0,0,4:2,4,-6");
    CHECK(resolved(words, 0, "").friction == 0 && resolved(words, 99, "").friction == 1);
    CHECK_NEAR(resolved(words, 12.5, "").friction, 5.0 / 32, 1e-12);
    CHECK_NEAR(resolved(words, 0, "").push.z, -3, 1e-12);
}

TEST(a_named_value_wins_wherever_it_stands) {
    const char *const *words = WORDS("friction", "Bo*=0.9", "friction", "0.2");
    CHECK(resolved(words, 0, "Board").friction == 0.9 &&
          resolved(words, 0, "Knife").friction == 0.2);
    ens_settings settings = {&TABLE, arena};
    CHECK_OK(ens_settings_set(context, &settings, "friction", "Bord=1"));
    CHECK_FAILS(
        ens_settings_check_targets(context, &settings, &(ens_names){(const char *[]){"Board"}, 1}),
        ENSUE_BAD_INPUT, "choose from Board");
}

TEST(a_map_is_a_number_or_a_name) {
    CHECK(resolved(WORDS("paint", "0.25"), 0, "").paint.value == 0.25);
    assert_string_equal(resolved(WORDS("paint", "2k_mask"), 0, "").paint.attribute, "2k_mask");
}

TEST(bad_values_are_refused_with_the_remedy) {
    const char *const cases[][3] = {
        {"size", "0", "more than 0 m"},    {"size", "1,5", "a number such as"},
        {"size", "nan", "a number"},       {"size", "1:1,2:2", "a number"},
        {"count", "2.5", "whole number"},  {"count", "101", "from 1 to 100"},
        {"mode", "tw", "one|two|three"},   {"push", "1,2", "three numbers"},
        {"friction", "2:0,1:1", "rising"}, {"friction", "1:0,2:3", "from 0 to 1"},
        {"paint", "3", "from 0 to 2"},     {"preset", "tar", "choose from ice"},
    };
    ens_settings settings = {&TABLE, arena};
    for (size_t i = 0; i < ENS_COUNT(cases); i++)
        CHECK_FAILS(ens_settings_set(context, &settings, cases[i][0], cases[i][1]),
                    ENSUE_BAD_SETTING, cases[i][2]);
}

TEST(a_hosts_struct_is_filled_and_checked_only_as_far_as_it_goes) {
    fields host = {.mode = 99};
    CHECK(ens_parameters_default(&TABLE, "ice", &host, offsetof(fields, mode)));
    CHECK(host.count == 3 && host.mode == 99 && !ens_parameters_default(&TABLE, "tar", &host, 0));
    CHECK_OK(ens_parameters_check(context, &TABLE, &host, offsetof(fields, mode)));
    CHECK_FAILS(ens_parameters_check(context, &TABLE, &host, sizeof host), ENSUE_BAD_SETTING,
                "mode");
}

RUN_TESTS(CASE(the_user_overrides_the_preset_which_overrides_the_defaults),
          CASE(keys_ease_and_hold), CASE(a_named_value_wins_wherever_it_stands),
          CASE(a_map_is_a_number_or_a_name), CASE(bad_values_are_refused_with_the_remedy),
          CASE(a_hosts_struct_is_filled_and_checked_only_as_far_as_it_goes))
