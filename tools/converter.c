#include "converter.h"

#include "formats/cache/cache.h"
#include "formats/companions/converter.h"
#include "formats/frames.h"
#include "formats/system/file.h"
#include "formats/system/inputs.h"
#include <string.h>
#include <unistd.h>

enum { FIRST_NUMBER = 4, READ_NUMBERS = 4, WRITE_NUMBERS = 5 };

static void say(const char *opening, const char *text) {
    fputs(opening, stdout);
    for (; *text; text++)
        putchar(*text == '\n' ? ' ' : *text);
    putchar('\n');
}

void converter_made(const char *name) { say(ENS_SAYS_MADE, name); }

void converter_out_of_memory(void) { _exit(ENS_EXIT_NO_MEMORY); }

converter_space converter_space_of(double unit, bool z_up) {
    converter_space space = {unit > 0 ? unit : 1, z_up};
    space.to_world = ens_file_to_world(&(ens_read_options){.unit = unit, .z_up = z_up});
    affine_invert(&space.to_world, &space.to_file);
    return space;
}

static ensue_status read_file(ensue_context *context, ens_arena *arena, char **words,
                              const double *numbers) {
    const ens_read_options options = {.fps = numbers[1], .unit = numbers[2], .z_up = numbers[3]};
    ENS_TRY(ens_guard_inputs(context, arena));
    ENS_TRY(converter_read(context, arena, words[2], &options, words[3]));
    const ens_names inputs = ens_noted_inputs(context);
    for (size_t i = 0; i < inputs.count; i++)
        say(ENS_SAYS_INPUT, inputs.at[i]);
    return ENSUE_OK;
}

static ensue_status write_file(ensue_context *context, ens_arena *arena, char **words,
                               const double *numbers) {
    ens_shot shot = ens_shot_default((int)numbers[2], (int)numbers[3]);
    shot.fps = numbers[1];
    shot.samples = (int)numbers[4];
    ens_scene scene = {0};
    ENS_TRY(ens_cache_read(context, arena, words[2], &(ens_read_options){0}, &scene));
    return converter_write(context, arena, words[3], &scene, &shot);
}

int main(int count, char **words) {
    const bool reads = count == FIRST_NUMBER + READ_NUMBERS && strcmp(words[1], "read") == 0;
    bool is_sound =
        reads || (count == FIRST_NUMBER + WRITE_NUMBERS && strcmp(words[1], "write") == 0);
    double numbers[WRITE_NUMBERS] = {0};
    for (int i = FIRST_NUMBER; is_sound && i < count; i++)
        is_sound = ens_read_number(words[i], &numbers[i - FIRST_NUMBER]) != NULL;
    if (!is_sound) {
        fprintf(stderr, "%s is run by Ensue %s; use `ensue convert IN -o OUT`\n",
                ens_path_name(words[0]), ensue_version());
        return 2;
    }
    ensue_context *context = ensue_context_create((int)numbers[0]);
    if (!context)
        return ENS_EXIT_NO_MEMORY;
    ens_arena arena = {0};
    const ensue_status status = (reads ? read_file : write_file)(context, &arena, words, numbers);
    for (size_t i = 0; ensue_context_warning(context, i); i++)
        say(ENS_SAYS_WARNING, ensue_context_warning(context, i));
    if (status != ENSUE_OK)
        say(ENS_SAYS_ERROR, ensue_context_message(context, status));
    ens_arena_free(&arena);
    return status == ENSUE_NO_MEMORY ? ENS_EXIT_NO_MEMORY : status != ENSUE_OK;
}
