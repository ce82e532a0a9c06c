// The man page, in roff.
#include "cli/help/flag_text.h"
#include "cli/help/help.h"
#include <stdio.h>

// A line of text. \& keeps a leading dot or quote from being a request.
static void print_text(const char *text) {
    printf("\\&");
    for (; *text; text++)
        if (*text == '-' || *text == '\\')
            printf("\\%c", *text == '-' ? '-' : 'e');
        else if (*text != '`')
            putchar(*text);
    putchar('\n');
}

static void print_entry(const char *term, const char *facts, const char *meaning) {
    printf(".TP\n.B ");
    print_text(term);
    print_text(meaning);
    if (*facts) {
        printf(".br\n.I ");
        print_text(facts);
    }
}

static void print_flags(const ens_parameter_table *table) {
    for (size_t i = 0; i < table->count; i++) {
        const ens_parameter *flag = &table->parameters[i];
        const cli_line usage = cli_flag_usage(table, flag), facts = cli_flag_facts(flag);
        print_entry(usage.text, facts.text, flag->help);
    }
}

static void print_commands(void) {
    cli_command command;
    printf(".SH COMMANDS\n");
    for (size_t i = 0; cli_command_at(i, &command); i++) {
        printf(".SS ensue %s\n", command.name);
        print_text(command.summary);
        for (size_t g = 1; g < command.group_count; g++)
            printf("%s %s%s", g == 1 ? "(see also the flags under" : ",", command.groups[g].title,
                   g + 1 == command.group_count ? ")\n" : "");
        print_flags(command.groups[0].table);
    }
    printf(".SH SHARED FLAGS\n");
    for (size_t i = 0; cli_command_at(i, &command); i++)
        for (size_t g = 1; g < command.group_count; g++)
            if (!cli_is_shown_before(i, command.groups[g].table)) {
                printf(".SS %s\n", command.groups[g].title);
                print_flags(command.groups[g].table);
            }
}

void cli_print_man_page(void) {
    printf(".TH ENSUE 1 \"\" \"Ensue %s\"\n.ad l\n"
           ".SH NAME\nensue \\- chop, contact, plates and liquid effects on an animated scene\n"
           ".SH SYNOPSIS\n.nf\n"
           "\\fBensue\\fR COMMAND SCENE... [FLAGS] \\fB\\-o\\fR FILE\n"
           "\\fBensue run\\fR|\\fBsubmit\\fR SHOT.yaml [FLAGS]\n"
           "\\fBensue demo\\fR [NAME] [FLAGS]\n.fi\n"
           ".SH DESCRIPTION\n"
           "Ensue reads animated scenes, applies an effect, and writes scenes or pictures. The\n"
           "extension of each output picks its format, and #### stands for the frame number.\n"
           ".PP\n",
           ensue_version());
    print_text(cli_value_forms);
    print_commands();
    printf(".SH DEMOS\n");
    for (size_t i = 0; cli_sample_at(i); i++)
        print_entry(cli_sample_at(i)->name, "", cli_sample_at(i)->summary);
    printf(".SH EXIT STATUS\n0 when done, 1 for bad input or a failed run, and 2 for bad usage.\n"
           ".SH SEE ALSO\nThe manual, in share/doc/Ensue under the prefix.\n");
}
