#include "score/checklib/case.h"

bool vk_check_pasting(VkCase *kase, GError **error)
{
    return kase || error;
}
