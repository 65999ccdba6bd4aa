/* vk-lane: does one device's share of a campaign. */
#include "base/tool.h"
#include "campaign/lane.h"
#include "campaign/serve.h"

int main(G_GNUC_UNUSED int argc, char **argv)
{
    gboolean serve = FALSE;
    const GOptionEntry options[] = {
        {"serve", 0, 0, G_OPTION_ARG_NONE, &serve, "Be the far end: do the request on stdin", NULL},
        G_OPTION_ENTRY_NULL,
    };
    char **tables =
        vk_tool_start(argv, "[TABLE]", "Do one device's share of a campaign, for vk-campaign.", options);
    if (g_strv_length(tables) != (serve ? 0 : 1))
        vk_die("give one table, or --serve (see --help)");
    if (serve)
        return vk_tool_finish(vk_serve());
    vk_work_lane(tables[0]);
    return vk_tool_finish(VK_EXIT_DONE);
}
