/* `top`: the costliest functions. */
#include "shell/report/function_table.h"

enum {
    DEFAULT_ROWS = 25
};

bool report_top(struct report *report, GError **error)
{
    (void)error;
    struct costs costs;
    report_costs(report, &costs);
    g_autoptr(GArray) ranking =
        function_table_rank(report->profile, &costs, report->request->column);
    guint n_shown = report_limit(report, ranking->len, DEFAULT_ROWS);
    if (report->json) {
        function_table_add_json(report, &costs, ranking, n_shown);
    } else {
        report_heading(report, "%s instructions", text_count(costs.total).text);
        function_table_print(report, &costs, ranking, n_shown);
    }
    report_omitted(report, ranking->len, n_shown, "function");
    costs_clear(&costs);
    return true;
}
