#include "task/contract.h"

#include "base/hash.h"

#include <lauxlib.h>
#include <lualib.h>
#include <math.h>

enum { MEMORY_LIMIT_MIB = 64, INSTRUCTION_LIMIT = 20000000 };

extern const char vk_contract_lua[], vk_format1_lua[], vk_scan_lua[];
__asm__(".pushsection .rodata\n"
        ".globl vk_environment_lua\n"
        "vk_environment_lua: .incbin \"pipeline/task/environment.lua\"\n"
        ".byte 0\n"
        "vk_contract_lua: .incbin \"pipeline/task/contract.lua\"\n"
        ".byte 0\n"
        "vk_format1_lua: .incbin \"pipeline/task/format1.lua\"\n"
        ".byte 0\n"
        "vk_scan_lua: .incbin \"pipeline/task/scan.lua\"\n"
        ".byte 0\n"
        ".popsection");

/* The stack holds the table that contract.lua returns, and above it that table's handler of errors. */
enum { FUNCTIONS = 1, HANDLER = 2 };

struct VkContract {
    lua_State *lua;
    const char *folder;
    size_t bytes;
    bool limited; /* only within a protected call, where running out of memory is an error like any other */
};

static void *allocate(void *data, void *block, size_t old_size, size_t size)
{
    VkContract *contract = data;
    const size_t others = contract->bytes - (block ? old_size : 0);
    if (contract->limited && others + size > MAX(contract->bytes, (size_t)MEMORY_LIMIT_MIB << 20))
        return NULL;
    contract->bytes = others + size;
    return g_realloc(block, size);
}

static void stop(lua_State *lua, G_GNUC_UNUSED lua_Debug *where)
{
    lua_pushfstring(lua, "the contract takes more than %d million instructions", INSTRUCTION_LIMIT / 1000000);
    lua_error(lua);
}

static void push_chunk(lua_State *lua, const char *text, const char *name)
{
    if (luaL_loadbuffer(lua, text, strlen(text), name) != LUA_OK)
        vk_die("%s", lua_tostring(lua, -1));
}

static void set_limit(lua_State *lua, const char *name, lua_Integer value)
{
    lua_pushinteger(lua, value);
    lua_setfield(lua, -2, name);
}

static VkContract *contract_new(const char *folder)
{
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},       {LUA_TABLIBNAME, luaopen_table}, {LUA_STRLIBNAME, luaopen_string},
        {LUA_MATHLIBNAME, luaopen_math}, {LUA_UTF8LIBNAME, luaopen_utf8}, {LUA_DBLIBNAME, luaopen_debug},
    };
    VkContract *contract = g_new0(VkContract, 1);
    contract->folder = folder;
    lua_State *lua = contract->lua = lua_newstate(allocate, contract);
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
    lua_settop(lua, 0);
    push_chunk(lua, vk_contract_lua, "=contract.lua");
    push_chunk(lua, vk_environment_lua, "=environment.lua");
    lua_call(lua, 0, 1);
    push_chunk(lua, vk_format1_lua, "=format1.lua");
    lua_call(lua, 0, 1);
    push_chunk(lua, vk_scan_lua, "=scan.lua");
    lua_call(lua, 0, 1);
    lua_newtable(lua);
    set_limit(lua, "arguments", VK_ARGUMENT_LIMIT);
    set_limit(lua, "rank", VK_RANK_LIMIT);
    set_limit(lua, "tiers", VK_TIER_LIMIT);
    set_limit(lua, "cases", VK_CASE_LIMIT);
    set_limit(lua, "label", VK_LABEL_LIMIT);
    lua_call(lua, 4, 1);
    lua_getfield(lua, FUNCTIONS, "explain");
    return contract;
}

static lua_State *push_function(VkContract *contract, const char *name)
{
    lua_settop(contract->lua, HANDLER);
    lua_getfield(contract->lua, FUNCTIONS, name);
    return contract->lua;
}

/* Calls the function that was pushed, with all that lies above it, and leaves its result on top. */
static bool call(VkContract *contract, GError **error)
{
    lua_State *lua = contract->lua;
    lua_sethook(lua, stop, LUA_MASKCOUNT, INSTRUCTION_LIMIT);
    contract->limited = true;
    const int status = lua_pcall(lua, lua_gettop(lua) - HANDLER - 1, 1, HANDLER);
    contract->limited = false;
    if (status == LUA_OK)
        return true;
    if (status == LUA_ERRMEM)
        return vk_fail(error, "%s/task.lua:1: the contract uses more than %d MiB of memory", contract->folder,
                       MEMORY_LIMIT_MIB);
    const char *message = lua_tostring(lua, -1);
    return g_str_has_prefix(message, "task.lua:") ? vk_fail(error, "%s/%s", contract->folder, message)
                                                  : vk_fail(error, "%s", message);
}

/* These read a field of the table on top of the stack. */
static const char *text_field(lua_State *lua, const char *name)
{
    lua_getfield(lua, -1, name);
    const char *text = g_intern_string(lua_tostring(lua, -1));
    lua_pop(lua, 1);
    return text;
}

static void copy_field(lua_State *lua, const char *name, char *copy, size_t size)
{
    lua_getfield(lua, -1, name);
    g_strlcpy(copy, lua_tostring(lua, -1), size);
    lua_pop(lua, 1);
}

static double number_field(lua_State *lua, const char *name)
{
    lua_getfield(lua, -1, name);
    const double number = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return number;
}

static bool flag_field(lua_State *lua, const char *name)
{
    lua_getfield(lua, -1, name);
    const bool flag = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return flag;
}

/* Pushes each entry of a list in turn, for a loop that counts `i` from 0. */
static bool next_entry(lua_State *lua, const char *name, int i)
{
    if (i == 0)
        lua_getfield(lua, -1, name);
    else
        lua_pop(lua, 1);
    if (lua_rawgeti(lua, -1, i + 1) != LUA_TNIL)
        return true;
    lua_pop(lua, 2);
    return false;
}

static const char *const *words_field(lua_State *lua, const char *name)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (int i = 0; next_entry(lua, name, i); i++)
        g_strv_builder_add(words, lua_tostring(lua, -1));
    return (const char *const *)g_strv_builder_end(words);
}

static VkTensor to_tensor(lua_State *lua)
{
    VkTensor tensor = {.name = text_field(lua, "name"),
                       .elements = (size_t)number_field(lua, "elements"),
                       .output = flag_field(lua, "output"),
                       .trend = number_field(lua, "trend"),
                       .spread = number_field(lua, "spread"),
                       .exact = flag_field(lua, "exact"),
                       .distribution = flag_field(lua, "uniform") ? VK_UNIFORM : VK_NORMAL};
    while (!g_str_equal(vk_type_name(tensor.type), text_field(lua, "type")))
        tensor.type++;
    tensor.bytes = tensor.elements * vk_type_bytes(tensor.type);
    for (; next_entry(lua, "shape", tensor.rank); tensor.rank++)
        tensor.shape[tensor.rank] = (int)lua_tointeger(lua, -1);
    for (int i = 0; next_entry(lua, "parameters", i); i++)
        tensor.parameters[i] = lua_tonumber(lua, -1);
    return tensor;
}

static void to_case(lua_State *lua, VkCase *problem)
{
    const char *kind = text_field(lua, "kind");
    *problem = (VkCase){.kind = g_str_equal(kind, "edge")    ? VK_EDGE
                                : g_str_equal(kind, "drawn") ? VK_DRAWN
                                                             : VK_SCORED,
                        .flops = number_field(lua, "flops"),
                        .bytes = number_field(lua, "bytes"),
                        .warmup = (int)number_field(lua, "warmup"),
                        .iters = (int)number_field(lua, "iters")};
    copy_field(lua, "shape", problem->shape, sizeof problem->shape);
    copy_field(lua, "label", problem->label, sizeof problem->label);
    for (; next_entry(lua, "sizes", problem->n_sizes); problem->n_sizes++)
        problem->sizes[problem->n_sizes] = (int)lua_tointeger(lua, -1);
    for (; next_entry(lua, "tensors", problem->n_tensors); problem->n_tensors++)
        problem->tensors[problem->n_tensors] = to_tensor(lua);
    for (int i = 0; next_entry(lua, "bounds", i); i++)
        problem->bounds[i] = lua_tonumber(lua, -1);
}

static const VkCase *cases_field(lua_State *lua, const char *name, int *count)
{
    VkCase *cases = NULL;
    for (*count = 0; next_entry(lua, name, *count); ++*count) {
        cases = g_renew(VkCase, cases, (size_t)*count + 1);
        to_case(lua, &cases[*count]);
    }
    return cases;
}

static void to_task(lua_State *lua, VkTask *task)
{
    task->entry = text_field(lua, "entry");
    task->title = text_field(lua, "title");
    task->unit = text_field(lua, "unit");
    task->declarations = text_field(lua, "declarations");
    task->size_names = words_field(lua, "sizes");
    task->tiers = words_field(lua, "tiers");
    task->libraries = words_field(lua, "libraries");
    task->forbidden = words_field(lua, "forbidden");
    task->defines = words_field(lua, "defines");
    task->n_sizes = (int)g_strv_length((char **)task->size_names);
    task->n_tiers = (int)g_strv_length((char **)task->tiers);
    for (int i = 0; next_entry(lua, "tier_notes", i); i++) {
        task->typical[i] = text_field(lua, "typical");
        task->norm_bounds[i] = number_field(lua, "norm") ?: NAN;
        task->mean_bounds[i] = number_field(lua, "mean") ?: NAN;
    }
    task->tensor_cores = flag_field(lua, "tensor_cores");
    task->matrix_product = flag_field(lua, "matrix_product");
    task->draws = flag_field(lua, "draws");
    task->cases = cases_field(lua, "cases", &task->n_cases);
    task->edges = cases_field(lua, "edges", &task->n_edges);
    const char *values = text_field(lua, "format1_values");
    if (values) {
        g_autofree char *hash = vk_short_hash(values, strlen(values));
        task->sha = g_intern_string(hash);
    }
}

bool vk_contract_load(VkTask *task, const char *text, const VkRow *format1, GError **error)
{
    VkContract *contract = contract_new(task->folder);
    lua_State *lua = push_function(contract, "load");
    lua_pushstring(lua, text);
    lua_pushstring(lua, task->backend);
    if (format1)
        lua_newtable(lua);
    for (size_t i = 0; format1 && i < vk_row_width(format1); i++) {
        lua_pushstring(lua, vk_row_get(format1, vk_row_name(format1, i)));
        lua_setfield(lua, -2, vk_row_name(format1, i));
    }
    if (!call(contract, error)) {
        lua_close(lua);
        g_free(contract);
        return false;
    }
    to_task(lua, task);
    task->contract = contract;
    return true;
}

static bool call_for_case(VkContract *contract, VkCase *problem, GError **error)
{
    if (!call(contract, error))
        return false;
    to_case(contract->lua, problem);
    return true;
}

bool vk_contract_draw(VkContract *contract, uint32_t seed, VkCase *drawn, GError **error)
{
    lua_pushinteger(push_function(contract, "draw"), seed);
    return call_for_case(contract, drawn, error);
}

bool vk_contract_parse(VkContract *contract, const char *label, VkCase *parsed, GError **error)
{
    lua_pushstring(push_function(contract, "parse"), label);
    return call_for_case(contract, parsed, error);
}
