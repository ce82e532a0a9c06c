// Shot files, which are parsed and never run. What --save writes of one must say the same again.
#include "fuzz/fuzz.h"

#include "cli/shot/takes.h"
#include <string.h>

static const char PATH[] = "shot.yaml";

// What follows a final "#set " is a --set flag.
static ensue_status read_shot(ensue_context *context, ens_arena *arena, const uint8_t *data,
                              size_t size, ens_bytes *saved) {
    cli_shot_file file;
    cli_takes takes;
    ENS_TRY(cli_shot_parse(context, arena, PATH, data, size, &file));
    const char *setting = strstr(ens_text_copy(arena, (const char *)data, size), "\n#set ");
    if (setting)
        ENS_TRY(cli_shot_set(context, arena, &file, setting + strlen("\n#set ")));
    ENS_TRY(cli_shot_takes(context, arena, &file, &takes));
    return cli_shot_format(context, arena, &file, PATH, saved);
}

static void run_shot(ensue_context *context, const uint8_t *data, size_t size) {
    ENS_SCRATCH(scratch);
    ens_bytes saved = {0}, again = {0};
    ensue_status status = read_shot(context, &scratch, data, size, &saved);
    FUZZ_CHECK(status == ENSUE_OK || status == ENSUE_BAD_INPUT || status == ENSUE_BAD_SETTING);
    if (status != ENSUE_OK)
        return;
    status = read_shot(context, &scratch, saved.at, saved.count, &again);
    if (status != ENSUE_OK)
        fuzz_fail(ensue_context_message(context, status), __FILE__, __LINE__);
    FUZZ_CHECK(again.count == saved.count && memcmp(again.at, saved.at, saved.count) == 0);
}

const fuzz_target fuzz_shot = {"shot", run_shot};
