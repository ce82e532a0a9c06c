// A plan as an Open Job Description template, revision 2023-09. Paths are the defaults of job
// parameters, since anywhere else a {{ in one would be read as a reference.
#include "cli/farm/farm.h"

#include <string.h>

enum { LONGEST_DEFAULT = 1024 };

static json_t *requirements(const cli_resources *resources) {
    json_t *amounts = json_array();
    if (resources->cpus)
        ens_json_append(&amounts,
                        json_pack("{ss si}", "name", "amount.worker.vcpu", "min", resources->cpus));
    if (!isnan(resources->memory))
        ens_json_append(&amounts, json_pack("{ss so}", "name", "amount.worker.memory", "min",
                                            cli_json_number(ceil(resources->memory * 1024))));
    json_t *host = json_pack("{s[{ss s[s]}]}", "attributes", "name", "attr.worker.os.family",
                             "anyOf", "linux");
    if (amounts && !json_array_size(amounts))
        json_decref(amounts);
    else
        ens_json_set(&host, "amounts", amounts);
    return host;
}

static json_t *step_json(const cli_plan *plan, size_t number) {
    ENS_SCRATCH(scratch);
    const cli_step *step = &plan->steps.at[number];
    const cli_resources resources = cli_step_resources(&plan->farm, step);
    ens_indices needs;
    if (cli_step_needs(plan, number, &scratch, &needs) != ENSUE_OK)
        return NULL;
    json_t *json = json_pack("{ss}", "name", step->name);
    json_t *dependencies = needs.count ? json_array() : NULL;
    for (size_t i = 0; i < needs.count; i++)
        ens_json_append(&dependencies,
                        json_pack("{ss}", "dependsOn", plan->steps.at[needs.at[i]].name));
    if (needs.count)
        ens_json_set(&json, "dependencies", dependencies);
    ens_json_set(&json, "hostRequirements", requirements(&resources));
    ens_json_set(&json, "parameterSpace",
                 json_pack("{s[{ss ss ss}]}", "taskParameterDefinitions", "name", "Index", "type",
                           "INT", "range",
                           ens_format(&scratch, "0-%zu", cli_missing_count(step) - 1)));
    json_t *action = json_pack("{ss s[ssssss]}", "command", "{{Param.Ensue}}", "args", "task",
                               ens_format(&scratch, "--threads=%d", resources.cpus), "--",
                               "{{Param.Plan}}", step->name, "{{Task.Param.Index}}");
    if (resources.minutes)
        ens_json_set(&action, "timeout", json_integer(60 * (json_int_t)resources.minutes));
    ens_json_set(&json, "script", json_pack("{s{so}}", "actions", "onRun", action));
    return json;
}

static json_t *parameter(const char *name, const char *description, const char *path) {
    return json_pack("{ss ss ss ss}", "name", name, "type", "STRING", "description", description,
                     "default", path);
}

ensue_status cli_write_openjd(const cli_submission *submission, const char *path) {
    const cli_plan *plan = submission->plan;
    const char *const paths[] = {submission->program, submission->list};
    for (size_t i = 0; i < ENS_COUNT(paths); i++) {
        json_t *text = json_string(paths[i]);
        const bool is_utf8 = text != NULL;
        json_decref(text);
        if (!is_utf8 || strlen(paths[i]) > LONGEST_DEFAULT)
            return ens_fail(plan->context, ENSUE_FAILED,
                            "%s: a template's paths are UTF-8, of at most %d bytes; move it",
                            paths[i], LONGEST_DEFAULT);
    }
    json_t *steps = json_array();
    for (size_t s = 0; s < plan->steps.count; s++)
        if (cli_missing_count(&plan->steps.at[s]))
            ens_json_append(&steps, step_json(plan, s));
    return cli_json_write(
        plan->context, path,
        json_pack("{ss ss s[oo] so}", "specificationVersion", "jobtemplate-2023-09", "name",
                  submission->name, "parameterDefinitions",
                  parameter("Ensue", "The program, as the workers find it.", submission->program),
                  parameter("Plan", "The list of tasks, as the workers find it.", submission->list),
                  "steps", steps));
}
