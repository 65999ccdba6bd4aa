#include "base/tool.h"
#include "score/verdict.h"

int main(G_GNUC_UNUSED int argc, char **argv)
{
    vk_score_files(vk_tool_start(argv, "[FILE...]", "Gives the rubric's verdict on measurement rows.", NULL));
    return vk_tool_finish(VK_EXIT_DONE);
}
