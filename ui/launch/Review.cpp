#include "ui/launch/Review.h"

#include "core/base/Text.h"
#include "core/jobs/file/DataFile.h"
#include "core/jobs/file/Evaluator.h"
#include "core/jobs/file/Plan.h"
#include "core/kernel/model/FoundFault.h"
#include "ui/base/Background.h"
#include "ui/launch/TableText.h"

#include <cmath>

namespace leash::ui {
namespace {

/// Each key of a buffer in a setting of its own, so that a complaint names the key.
std::vector<std::string> keyByKey(const std::vector<std::string>& settings)
{
    std::vector<std::string> all;
    for (const auto& setting : settings) {
        const auto name = setting.substr(0, setting.find('='));
        const auto table = TableText::read(setting.substr(name.size() + 1));
        all.push_back(table ? name + "={}" : setting);
        if (!table)
            continue;
        for (const auto& [key, value] : table->keys())
            all.push_back(fmt::format("{}.{}={}", name, key, value));
    }
    return all;
}

std::string readableNumber(Number number)
{
    if (number != std::floor(number) || std::abs(number) >= 0x1p63L)
        return formatNumber(number);
    return (number < 0 ? "-" : "") + formatCount(static_cast<std::uint64_t>(std::abs(number)));
}

bool isFormula(const Amount& amount)
{
    const auto* text = std::get_if<std::string>(&amount.value);
    return text && !readNumber(trimmed(*text));
}

class Reviewer {
public:
    Reviewer(const JobDraft& draft, const JobRequest& request)
        : m_draft(draft)
        , m_request(request)
    {
    }

    Review review(const std::optional<DeviceInfo>& device)
    {
        attempt([&] {
            m_job = JobFile::load(m_request.file, m_request.overrides);
            if (!device)
                return;
            m_speed = device->speed();
            evaluateFields();
            if (hasLargeData())
                return;
            // The signatures may be out of date, and are those of the source without the form's macros.
            const bool isPlanTrusted = m_draft.errors.empty() && m_request.overrides.defines.empty();
            const auto plan = [&] {
                describeMemories(makePlan(m_job, m_draft.signatures, *device, m_request.outFolder));
                // An entry that nothing uses may hold anything.
                m_review.faults.clear();
            };
            if (isPlanTrusted && m_review.faults.empty())
                plan();
            else
                failureOf(plan);
        });
        return std::move(m_review);
    }

private:
    /// A failure that is about no field is left for the editor and the job itself to report.
    void attempt(const std::function<void()>& step)
    {
        std::optional<FieldFault> fault;
        try {
            step();
        } catch (const FoundFault& found) {
            const auto& text = found.finding.remark.text;
            fault = FieldFault::in(text, m_request.file);
            if (!fault && !m_job.isPipeline)
                fault = {text.starts_with("the range") ? JobDraft::globalKey : JobDraft::localKey, "", text};
        } catch (const std::exception& error) {
            fault = FieldFault::in(error.what(), m_request.file);
        }
        if (fault)
            blame(std::move(*fault));
    }

    void blame(FieldFault fault)
    {
        if (!m_review.faultOf(fault.key))
            m_review.faults.push_back(std::move(fault));
    }

    void evaluate(const std::string& key, const char* part, const Amounts& list, const char* separator)
    {
        constexpr std::size_t mostShown = 8;
        if (std::ranges::none_of(list.value, isFormula))
            return;
        // A line stays, so that the fields below do not move while a formula is typed.
        m_review.values[{key, part}] = "= ?";
        attempt([&] {
            Evaluator evaluator(m_job, m_speed);
            std::vector<std::string> texts;
            for (const auto& amount : list.value) {
                if (isFormula(amount) && std::get<std::string>(amount.value).empty())
                    throw amount.error("give a number or a formula");
                const auto number = evaluator.number(amount);
                if (texts.size() <= mostShown)
                    texts.push_back(texts.size() < mostShown ? readableNumber(number) : "…");
            }
            m_review.values[{key, part}] = fmt::format("= {}", fmt::join(texts, separator));
        });
    }

    void evaluate(const std::string& key, const char* part, const std::optional<Amount>& amount)
    {
        if (amount)
            evaluate(key, part, {{*amount}}, "");
    }

    void evaluateFields()
    {
        if (const auto& launch = m_job.steps.front(); !m_job.isPipeline) {
            evaluate(JobDraft::globalKey, "", launch.global.value_or(Amounts{}), " × ");
            evaluate(JobDraft::localKey, "", launch.local.value_or(Amounts{}), " × ");
            evaluate(JobDraft::offsetKey, "", launch.offset.value_or(Amounts{}), "; ");
        }
        for (const auto& entry : m_job.entries) {
            if (const auto* amount = std::get_if<Amount>(&entry.value))
                evaluate(entry.name, "", *amount);
            else if (const auto* list = std::get_if<Amounts>(&entry.value))
                evaluate(entry.name, "", *list, "; ");
            else
                evaluateTable(entry.name, std::get<TableEntry>(entry.value));
        }
    }

    void evaluateTable(const std::string& name, const TableEntry& table)
    {
        evaluate(name, "count", table.count);
        evaluate(name, "shape", table.shape.value_or(Amounts{}), " × ");
        evaluate(name, "size", table.size.value_or(Amounts{}), " × ");
        evaluate(name, "fill", table.fill);
        evaluate(name, "values", table.values.value_or(Amounts{}), "; ");
        evaluate(name, "seed", table.seed);
        evaluate(name, "tolerance", table.tolerance);
        if (table.file && table.file->value.empty())
            blame({name, "file", "choose a file"});
        if (table.values && table.values->value.empty())
            blame({name, "values", "give the numbers, with commas between them"});
        if (const auto* first = std::get_if<Amounts>(&table.expect))
            evaluate(name, "expect", *first, "; ");
        if (const auto* text = std::get_if<Name>(&table.expect); text && !isDataFile(*text))
            evaluate(name, "expect", Amount{text->value, text->place});
    }

    bool isDataFile(const Name& name) const
    {
        std::error_code ignored;
        return looksLikeFileName(name.value) || fs::exists(m_job.path.parent_path() / name.value, ignored);
    }

    bool hasLargeData() const
    {
        constexpr Number mostNumbers = 32 << 20;
        Number numbers = 0;
        for (const auto& entry : m_job.entries) {
            const auto* table = std::get_if<TableEntry>(&entry.value);
            if (!table)
                continue;
            for (const auto* name : {table->file ? &*table->file : nullptr, std::get_if<Name>(&table->expect)}) {
                if (!name)
                    continue;
                // Of a file that cannot be read, the plan says why.
                failureOf([&, path = m_job.path.parent_path() / name->value] {
                    numbers += bufferBytesFor(path, DataType::of(Scalar::UChar)).value_or(fs::file_size(path));
                });
            }
        }
        return numbers > mostNumbers;
    }

    void describeMemories(const Plan& plan)
    {
        for (const auto& memory : plan.memories) {
            std::vector<std::string> extents;
            for (const auto extent : memory.shape.empty() ? Shape{memory.count} : memory.shape)
                extents.push_back(formatCount(extent));
            m_review.values[{memory.name, ""}] = extents.size() == 2
                ? fmt::format("{} wide, {} high, {}", extents[1], extents[0], formatBytes(memory.bytes()))
                : fmt::format("{} {}, {}", fmt::join(extents, " × "), memory.type.name, formatBytes(memory.bytes()));
            if (memory.save)
                m_review.values[{memory.name, "save"}] = "in " + memory.save->parent_path().string();
        }
    }

    const JobDraft& m_draft;
    const JobRequest& m_request;
    JobFile m_job;
    double m_speed = 0;
    Review m_review;
};

} // namespace

Review Review::of(const JobDraft& draft, JobRequest request, const std::optional<DeviceInfo>& device)
{
    request.overrides.settings = keyByKey(request.overrides.settings);
    return Reviewer(draft, request).review(device);
}

const FieldFault* Review::faultOf(const std::string& key) const
{
    const auto found = std::ranges::find(faults, key, &FieldFault::key);
    return found == faults.end() ? nullptr : &*found;
}

std::string Review::valueOf(const std::string& key, const std::string& part) const
{
    const auto found = values.find({key, part});
    return found == values.end() ? "" : found->second;
}

} // namespace leash::ui
