#include "cli/json.h"

#include "formats/system/file.h"
#include <stdlib.h>
#include <string.h>

json_t *cli_json_number(double value) {
    if (!isfinite(value))
        return json_null();
    bool whole = value == floor(value) && fabs(value) < 0x1p53;
    return whole ? json_integer((json_int_t)value) : json_real(value);
}

json_t *cli_json_vector(ens_d3 vector) {
    return json_pack("[ooo]", cli_json_number(vector.x), cli_json_number(vector.y),
                     cli_json_number(vector.z));
}

json_t *cli_json_names(const ens_names *names) {
    json_t *array = json_array();
    for (size_t i = 0; i < names->count; i++)
        ens_json_append(&array, ens_json_text(names->at[i]));
    return array;
}

const char *cli_json_finish(ens_arena *arena, json_t *value) {
    char *dumped = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    json_decref(value);
    const char *text = dumped ? ens_format(arena, "%s\n", dumped) : NULL;
    free(dumped);
    return text;
}

ensue_status cli_json_write(ensue_context *context, const char *path, json_t *value) {
    ENS_SCRATCH(scratch);
    const char *text = cli_json_finish(&scratch, value);
    return text ? ens_write_file(context, path, text, strlen(text)) : ENSUE_NO_MEMORY;
}

json_t *cli_json_keep(ens_arena *arena, json_t *value) {
    return ens_json_keep(arena, value) == ENSUE_OK ? value : NULL;
}
