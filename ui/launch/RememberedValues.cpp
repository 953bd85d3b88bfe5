#include "ui/launch/RememberedValues.h"

#include "ui/base/Widgets.h"

#include <QSettings>

namespace leash::ui {
namespace {

constexpr std::size_t mostRemembered = 100;

JobDraft::Edits editsIn(const QVariant& stored)
{
    JobDraft::Edits edits;
    const auto map = stored.toMap();
    for (auto edit = map.begin(); edit != map.end(); ++edit)
        edits.emplace(edit.key().toStdString(), edit->toString().toStdString());
    return edits;
}

} // namespace

void RememberedValues::keep(const fs::path& file, const std::string& kernel, JobDraft::Edits edits)
{
    std::erase_if(m_newestFirst, [&](const Kept& kept) { return kept.file == file && kept.kernel == kernel; });
    m_newestFirst.insert(m_newestFirst.begin(), {file, kernel, std::move(edits)});
    m_newestFirst.resize(std::min(m_newestFirst.size(), mostRemembered));
}

std::optional<JobDraft::Edits> RememberedValues::find(const fs::path& file,
                                                      const std::optional<std::string>& kernel) const
{
    const auto found = std::ranges::find_if(
        m_newestFirst, [&](const Kept& kept) { return kept.file == file && (!kernel || kept.kernel == kernel); });
    return found == m_newestFirst.end() ? std::nullopt : std::optional(found->edits);
}

void RememberedValues::rename(const fs::path& from, const fs::path& to)
{
    forget(to);
    for (auto& kept : m_newestFirst) {
        if (kept.file == from)
            kept.file = to;
    }
}

void RememberedValues::forget(const fs::path& file)
{
    std::erase_if(m_newestFirst, [&](const Kept& kept) { return kept.file == file; });
}

void RememberedValues::save(QSettings& settings) const
{
    QVariantList all;
    for (const auto& [file, kernel, edits] : m_newestFirst) {
        QVariantMap texts;
        for (const auto& [key, text] : edits)
            texts.insert(qtText(key), qtText(text));
        all.append(QVariantMap{{"path", qtText(file.string())}, {"kernel", qtText(kernel)}, {"edits", texts}});
    }
    settings.setValue("job/values", all);
    settings.remove("job/edits");
}

void RememberedValues::restore(const QSettings& settings)
{
    for (const auto& stored : settings.value("job/values").toList()) {
        const auto kept = stored.toMap();
        m_newestFirst.push_back(
            {kept["path"].toString().toStdString(), kept["kernel"].toString().toStdString(), editsIn(kept["edits"])});
    }
    // The first release kept only those of the last job.
    if (settings.contains("job/edits"))
        keep(settings.value("job/path").toString().toStdString(), "", editsIn(settings.value("job/edits")));
}

} // namespace leash::ui
