/* `top`: the costliest functions. */
#include "shell/report/function_table.h"

enum {
    DEFAULT_ROWS = 25
};

bool report_top(struct report *report, GError **error)
{
    (void)error;
    struct costs costs;
    extras_costs(report, &costs);
    enum function_column column = report->request->column;
    g_autoptr(GArray) ranking = function_table_rank(report->profile, &costs, column);
    guint n_shown = report_limit(report, ranking->len, DEFAULT_ROWS);
    extras_show_totals(report, "", &costs);
    if (report->json)
        function_table_add_json(report, &costs, ranking, n_shown);
    else
        function_table_print(report, &costs, ranking, n_shown, column);
    report_omitted(report, ranking->len, n_shown, "function");
    costs_clear(&costs);
    return true;
}
