#include "core/programs/vulkan/Shader.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <set>
#include <vector>

namespace leash::layer::vulkan {
namespace {

using Words = std::span<const std::uint32_t>;

constexpr std::size_t headerWords = 5;
constexpr std::uint32_t firstExtensionOpcode = 4096;

/// A module without the instructions of extensions. The parser refuses any that is newer than itself, such as the
/// cooperative matrices of most language models, and none of them bears on cutting.
struct CoreModule {
    std::vector<std::uint32_t> code;
    std::set<std::uint32_t> wordsLeftOut; // some of which name results
    bool computes = false;

    explicit CoreModule(Words whole)
    {
        code.assign(whole.begin(), whole.begin() + std::min(headerWords, whole.size()));
        for (auto rest = whole.subspan(code.size()); !rest.empty();) {
            const auto words = rest.first(std::clamp<std::size_t>(rest[0] >> spv::WordCountShift, 1, rest.size()));
            const auto opcode = words[0] & spv::OpCodeMask;
            if (opcode == spv::OpFunction && !computes)
                return;
            computes |= opcode == spv::OpEntryPoint && words.size() > 1 && words[1] == spv::ExecutionModelGLCompute;
            if ((opcode == spv::OpSpecConstantOp && words.size() > 3 ? words[3] : opcode) >= firstExtensionOpcode)
                wordsLeftOut.insert(words.begin(), words.end());
            else if (opcode != spv::OpCapability)
                code.insert(code.end(), words.begin(), words.end());
            rest = rest.subspan(words.size());
        }
    }
};

class ShaderReader {
public:
    void read(const spv_parsed_instruction_t& instruction)
    {
        const Words words(instruction.words, instruction.num_words);
        m_instructions += 1;
        if (m_pointersToShared.contains(instruction.type_id))
            m_pointersToShared.insert(instruction.result_id);
        for (const auto& operand : std::span(instruction.operands, instruction.num_operands))
            readOperand(operand.type, words[operand.offset]);

        const auto opcode = instruction.opcode;
        if (opcode >= spv::OpAtomicLoad && opcode <= spv::OpAtomicXor && instruction.result_id != 0) {
            if (m_pointersToShared.contains(words[3]))
                m_atomicResults.insert(instruction.result_id);
        } else if (opcode == spv::OpTypePointer) {
            if (words[2] != spv::StorageClassWorkgroup && words[2] != spv::StorageClassFunction)
                m_pointersToShared.insert(instruction.result_id);
        } else if (opcode == spv::OpDecorate || opcode == spv::OpMemberDecorate) {
            readDecoration(words[1], words.subspan(opcode == spv::OpDecorate ? 2 : 3));
        } else {
            readSizes(opcode, words);
        }
        m_hasLoop |= opcode == spv::OpLoopMerge;
        m_calls += opcode == spv::OpFunctionCall ? 1 : 0;
    }

    void conclude(Shader& shader, const std::set<std::uint32_t>& wordsLeftOut)
    {
        const bool usesAtomicResult =
            std::ranges::any_of(m_atomicResults, [&](std::uint32_t result) { return wordsLeftOut.contains(result); });
        if (m_readsGroupCount)
            shader.whyWhole = "it reads the number of work-groups";
        else if (m_hasLoop && (m_hearsFromOthers || usesAtomicResult))
            shader.whyWhole = "its work-groups may wait for each other";
        if (!m_hasLoop)
            shader.mostOperations = m_instructions * (1 + m_calls);
        for (std::size_t d = 0; d < shader.sides.size(); ++d)
            shader.sides.at(d) = m_sideIds.at(d) != 0 ? m_constants[m_sideIds.at(d)] : m_sides.at(d);
    }

private:
    void readOperand(spv_operand_type_t type, std::uint32_t value)
    {
        if (type == SPV_OPERAND_TYPE_ID)
            m_hearsFromOthers |= m_atomicResults.contains(value);
        else if (type == SPV_OPERAND_TYPE_MEMORY_ACCESS)
            m_hearsFromOthers |= (value & spv::MemoryAccessVolatileMask) != 0;
        else if (type == SPV_OPERAND_TYPE_IMAGE)
            m_hearsFromOthers |=
                (value & (spv::ImageOperandsVolatileTexelMask | spv::ImageOperandsMakeTexelVisibleMask)) != 0;
    }

    void readDecoration(std::uint32_t target, Words decoration)
    {
        m_hearsFromOthers |= decoration[0] == spv::DecorationCoherent || decoration[0] == spv::DecorationVolatile;
        if (decoration[0] == spv::DecorationSpecId)
            m_constants[target].constant = decoration[1];
        if (decoration[0] != spv::DecorationBuiltIn)
            return;
        m_readsGroupCount |= decoration[1] == spv::BuiltInNumWorkgroups;
        if (decoration[1] == spv::BuiltInWorkgroupSize)
            m_groupSizeId = target;
    }

    void readSizes(std::uint32_t opcode, Words words)
    {
        const bool isComposite = opcode == spv::OpConstantComposite || opcode == spv::OpSpecConstantComposite;
        if (opcode == spv::OpConstant || opcode == spv::OpSpecConstant)
            m_constants[words[2]].size = words[3];
        else if (opcode == spv::OpExecutionMode && words[2] == spv::ExecutionModeLocalSize)
            m_sides = {{{words[3]}, {words[4]}, {words[5]}}};
        else if ((opcode == spv::OpExecutionModeId && words[2] == spv::ExecutionModeLocalSizeId)
                 || (isComposite && words[2] == m_groupSizeId && words.size() == 6))
            m_sideIds = {words[3], words[4], words[5]};
        else if (opcode == spv::OpLoad && words.size() > 4 && (words[4] & spv::MemoryAccessMakePointerVisibleMask))
            m_hearsFromOthers |= m_pointersToShared.contains(words[3]);
    }

    double m_instructions = 0;
    double m_calls = 0;
    bool m_hasLoop = false;
    bool m_readsGroupCount = false;
    bool m_hearsFromOthers = false;             // it can see what another group does while both run
    std::set<std::uint32_t> m_pointersToShared; // types and values, of memory that other groups can reach
    std::set<std::uint32_t> m_atomicResults;
    std::map<std::uint32_t, Shader::Side> m_constants;
    std::array<Shader::Side, 3> m_sides;
    std::array<std::uint32_t, 3> m_sideIds{};
    std::uint32_t m_groupSizeId = 0;
};

} // namespace

std::optional<Shader> Shader::read(std::span<const std::uint32_t> code)
{
    const CoreModule core(code);
    if (!core.computes)
        return std::nullopt;

    const std::string_view bytes(reinterpret_cast<const char*>(code.data()), code.size_bytes());
    Shader shader{static_cast<std::uint32_t>(std::hash<std::string_view>()(bytes))};
    const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(spvContextCreate(SPV_ENV_UNIVERSAL_1_6),
                                                                        spvContextDestroy);
    const auto onInstruction = [](void* reader, const spv_parsed_instruction_t* instruction) {
        static_cast<ShaderReader*>(reader)->read(*instruction);
        return SPV_SUCCESS;
    };
    ShaderReader reader;
    if (spvBinaryParse(context.get(), &reader, core.code.data(), core.code.size(), nullptr, onInstruction, nullptr)
        == SPV_SUCCESS)
        reader.conclude(shader, core.wordsLeftOut);
    else
        shader.whyWhole = "its SPIR-V uses something that we do not know";
    return shader;
}

std::uint64_t Shader::groupSize(const VkSpecializationInfo* specialization) const
{
    const auto given = specialization ? *specialization : VkSpecializationInfo{};
    std::uint64_t product = 1;
    for (auto [size, constant] : sides) {
        for (const auto& entry : std::span(given.pMapEntries, given.mapEntryCount)) {
            if (entry.constantID == constant && entry.size == sizeof size)
                std::memcpy(&size, static_cast<const std::byte*>(given.pData) + entry.offset, sizeof size);
        }
        product *= std::max(size, 1U);
    }
    return product;
}

} // namespace leash::layer::vulkan
