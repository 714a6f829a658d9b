/* Compiles GLSL to SPIR-V for Vulkan, through glslang. */
#include "render/shader_driver.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <cstring>
#include <new>

namespace
{

const lum_driver_host *host;

void *copy_of(const void *bytes, size_t size)
{
    void *copy = host->allocate(1, size, "a compiled shader");
    return copy ? std::memcpy(copy, bytes, size) : nullptr;
}

lum_status refuse(const char *log, lum_compiled_shader *result)
{
    result->errors = static_cast<char *>(copy_of(log, std::strlen(log) + 1));
    return result->errors ? host->fail(LUM_ERROR_INVALID, "it has errors") : host->failure();
}

lum_status translate(const char *source, EShLanguage stage, lum_compiled_shader *result)
{
    const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules | EShMsgSuppressWarnings);
    glslang::TShader shader(stage);
    glslang::TProgram program;
    shader.setStrings(&source, 1);
    shader.setEnvInput(glslang::EShSourceGlsl, stage, glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
    shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);
    if (!shader.parse(GetDefaultResources(), 450, false, rules))
        return refuse(shader.getInfoLog(), result);
    program.addShader(&shader);
    if (!program.link(rules))
        return refuse(program.getInfoLog(), result);

    std::vector<uint32_t> words;
    glslang::GlslangToSpv(*program.getIntermediate(stage), words);
    result->size = words.size() * sizeof(uint32_t);
    result->words = static_cast<uint32_t *>(copy_of(words.data(), result->size));
    return result->words ? LUM_OK : host->failure();
}

lum_status compile(const char *source, bool is_fragment, lum_compiled_shader *result)
{
    *result = {};
    try {
        return translate(source, is_fragment ? EShLangFragment : EShLangVertex, result);
    } catch (const std::bad_alloc &) {
        return host->fail(LUM_ERROR_NO_MEMORY, "there is no memory to compile it");
    }
}

lum_status start(const lum_driver_host *given)
{
    host = given;
    return glslang::InitializeProcess() ? LUM_OK : host->fail(LUM_ERROR_SYSTEM, "glslang cannot start");
}

} // namespace

extern "C" LUM_DRIVER_EXPORT const lum_shader_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_shader_driver, LUM_SHADER_DRIVER_VERSION, start),
    .compile = compile,
};
