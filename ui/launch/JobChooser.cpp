#include "ui/launch/JobChooser.h"

#include "core/jobs/file/Examples.h"
#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

constexpr int pathRole = Qt::UserRole;
constexpr int summaryRole = Qt::UserRole + 1;
constexpr qsizetype mostRecent = 10;

QString withHomeShortened(const QString& path)
{
    return path.startsWith(QDir::homePath() + '/') ? '~' + path.mid(QDir::homePath().size()) : path;
}

} // namespace

JobChooser::JobChooser()
    : m_menu(new QMenu(tr("Open r&ecent"), this))
{
    setAccessibleName(tr("Job"));
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setMaxVisibleItems(20);
    m_menu->setObjectName("recent");
    for (const auto& example : examples()) {
        addItem(qtText(example.title), qtText(example.path.string()));
        setItemData(m_examples++, capitalized(qtText(example.summary)), summaryRole);
    }
    listRecent();
    connect(this, &QComboBox::activated, this, [this] { emit chosen(currentData(pathRole).toString().toStdString()); });
}

void JobChooser::display(const fs::path& path)
{
    const auto text = qtText(path.string());
    if (const int row = findData(text, pathRole); row < 0 || row >= m_examples) {
        m_recent.removeAll(text);
        m_recent.prepend(text);
        listRecent();
    }
    setCurrentIndex(findData(text, pathRole));
}

void JobChooser::forget(const fs::path& path)
{
    m_recent.removeAll(qtText(path.string()));
    listRecent();
}

QString JobChooser::summary() const
{
    return currentData(summaryRole).toString();
}

void JobChooser::listRecent()
{
    m_recent = m_recent.mid(0, mostRecent);
    while (count() > m_examples)
        removeItem(m_examples);
    // Later, since one of them may be calling.
    for (auto* action : m_menu->actions()) {
        m_menu->removeAction(action);
        action->deleteLater();
    }
    m_menu->setEnabled(!m_recent.empty());
    if (!m_recent.empty())
        insertSeparator(m_examples);
    for (const auto& path : std::as_const(m_recent)) {
        addItem(QFileInfo(path).fileName(), path);
        setItemData(count() - 1, withHomeShortened(path), summaryRole);
        setItemData(count() - 1, plainToolTip(path), Qt::ToolTipRole);
        m_menu->addAction(withHomeShortened(path).replace('&', "&&"), this,
                          [this, path] { emit chosen(path.toStdString()); });
    }
}

void JobChooser::save(QSettings& settings) const
{
    settings.setValue("job/recent", m_recent);
}

void JobChooser::restore(const QSettings& settings)
{
    m_recent = settings.value("job/recent").toStringList();
    listRecent();
}

} // namespace leash::ui
