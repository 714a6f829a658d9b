/* Loading a GLB file of a million triangles, with normals and texture coordinates, from the page cache. assimp only
 * imports it, with no post-processing. Each contestant loads a small file first, so no library's start is timed. */
#include "contestant.h"

#include <assimp/Importer.hpp>
#include <assimp/scene.h>

#include <fstream>

namespace bench
{
namespace
{

constexpr uint32_t columns = 1000, rows = 500;

Folder folder = { "lumina-bench-models" };
double seconds;

template <typename Item> uint32_t size_of(const std::vector<Item> &items)
{
    return static_cast<uint32_t>(items.size() * sizeof(Item));
}

template <typename Item> void write_all(std::ofstream &file, const std::vector<Item> &items)
{
    file.write(reinterpret_cast<const char *>(items.data()), size_of(items));
}

std::string json_of(uint32_t vertices, uint32_t indices)
{
    char text[2048];
    const int length = snprintf(
        text, sizeof text,
        R"({"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],)"
        R"("meshes":[{"primitives":[{"attributes":{"POSITION":0,"NORMAL":1,"TEXCOORD_0":2},"indices":3}]}],)"
        R"("accessors":[{"bufferView":0,"componentType":5126,"count":%1$u,"type":"VEC3","min":[0,0,0],"max":[1,0,1]},)"
        R"({"bufferView":1,"componentType":5126,"count":%1$u,"type":"VEC3"},)"
        R"({"bufferView":2,"componentType":5126,"count":%1$u,"type":"VEC2"},)"
        R"({"bufferView":3,"componentType":5125,"count":%2$u,"type":"SCALAR"}],)"
        R"("bufferViews":[{"buffer":0,"byteLength":%3$u},{"buffer":0,"byteOffset":%3$u,"byteLength":%3$u},)"
        R"({"buffer":0,"byteOffset":%4$u,"byteLength":%5$u},{"buffer":0,"byteOffset":%6$u,"byteLength":%7$u}],)"
        R"("buffers":[{"byteLength":%8$u}]}   )",
        vertices, indices, 12 * vertices, 24 * vertices, 8 * vertices, 32 * vertices, 4 * indices,
        32 * vertices + 4 * indices);
    return { text, static_cast<size_t>(length / 4 * 4) };
}

void write_grid(const std::string &path, uint32_t width, uint32_t depth)
{
    std::vector<lum_vec3> positions;
    std::vector<lum_vec2> uvs;
    std::vector<uint32_t> indices;
    for (uint32_t z = 0, i = 0; z <= depth; z++) {
        for (uint32_t x = 0; x <= width; x++, i++) {
            uvs.push_back({ static_cast<float>(x) / width, static_cast<float>(z) / depth });
            positions.push_back({ uvs.back().x, 0, uvs.back().y });
            if (x < width && z < depth)
                indices.insert(indices.end(), { i, i + width + 1, i + 1, i + 1, i + width + 1, i + width + 2 });
        }
    }
    const std::string json = json_of(static_cast<uint32_t>(positions.size()), static_cast<uint32_t>(indices.size()));
    const uint32_t text = static_cast<uint32_t>(json.size()),
                   binary = 2 * size_of(positions) + size_of(uvs) + size_of(indices);
    std::ofstream file(path);
    write_all<uint32_t>(file, { 0x46546c67, 2, 28 + text + binary, text, 0x4e4f534a });
    file << json;
    write_all<uint32_t>(file, { binary, 0x4e4942 });
    write_all(file, positions);
    write_all(file, std::vector<lum_vec3>(positions.size(), { 0, 1, 0 }));
    write_all(file, uvs);
    write_all(file, indices);
    if (!file.flush())
        throw std::runtime_error("cannot write " + path);
}

/* `load` returns the triangles of a file. */
template <typename Load> double time_loading(Load load)
{
    const std::string small = folder.name + "/small.glb", large = folder.name + "/large.glb";
    folder.in_round = true;
    if (std::filesystem::create_directory(folder.name)) {
        write_grid(small, 1, 1);
        write_grid(large, columns, rows);
    }
    require_equal("the triangles", load(small), 2);
    return seconds_of([&] { require_equal("the triangles", load(large), uint64_t{ 2 } * columns * rows); });
}

lum_status declare(lum_engine *engine)
{
    seconds = time_loading([&](const std::string &path) {
        const lum_asset asset = lum_asset_load(engine, path.c_str());
        require_ok(lum_asset_wait(engine, asset));
        return lum_asset_model(engine, asset)->triangle_count;
    });
    return LUM_OK;
}

double with_lumina()
{
    run_engine({ sizeof(lum_module), LUM_ABI_VERSION, "model_load", declare },
               { "--assets=.", "--ticks=0", "--workers=" + std::to_string(thread_count() - 1) });
    return seconds * 1e3;
}

double with_assimp()
{
    Assimp::Importer importer;
    return 1e3 * time_loading([&](const std::string &path) {
               const aiScene *scene = importer.ReadFile(path, 0);
               return scene ? scene->mMeshes[0]->mNumFaces : 0;
           });
}

const Workload workload("model_load", "ms", { "assimp", 0.3 },
                        { { "lumina", with_lumina }, { "assimp", with_assimp } });

} // namespace
} // namespace bench
