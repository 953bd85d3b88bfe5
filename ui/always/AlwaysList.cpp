#include "ui/always/AlwaysList.h"

#include "core/jobs/queue/JobRequest.h"
#include "core/programs/always/RunningProgram.h"
#include "ui/always/AlwaysDialog.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

QString paragraphsOf(const std::vector<std::string>& remarks)
{
    QStringList paragraphs;
    for (const auto& remark : remarks)
        paragraphs << capitalized(qtText(remark)) + '.';
    return paragraphs.join("\n\n");
}

ToneTable::Cell statusOf(const always::Program& program)
{
    if (!program.warnings.empty())
        return {"⚠ " + qtText(program.warnings.front()), Tone::Limit, paragraphsOf(program.warnings)};
    return {program.menuEntries.empty() ? AlwaysList::tr("leashed by its name; it has no entry in the menu")
                                        : AlwaysList::tr("leashed by its name and from the menu"),
            Tone::Good};
}

} // namespace

AlwaysList::AlwaysList()
    : ToneTable(tr("Programs that are always leashed"),
                {{tr("Program"), "a-rather-long-name  "},
                 {tr("Options"), "--cap auto --graphics --quiet"},
                 {tr("File"), "/usr/local/bin/a-long-name"},
                 {tr("Starts")}})
    , m_change(makeAction(this, "changeAlways", tr("Change…"), {}))
    , m_remove(makeAction(this, "removeAlways", tr("Remove"), {QKeySequence::Delete}))
{
    setPlaceholder(tr("No program is always leashed. Add one here, or select one among the processes."));
    setContextMenuPolicy(Qt::ActionsContextMenu);
    auto* add = makeAction(this, "addAlways", tr("Add…"), {});
    m_remove->setShortcutContext(Qt::WidgetShortcut);
    addActions({add, m_change, m_remove});

    connect(add, &QAction::triggered, this, [this] { openDialog({}); });
    connect(m_change, &QAction::triggered, this, [this] { openDialog(selectedProgram()->name); });
    connect(m_remove, &QAction::triggered, this, &AlwaysList::removeSelected);
    connect(this, &QTreeWidget::itemActivated, m_change, &QAction::trigger);
    connect(this, &QTreeWidget::itemSelectionChanged, this, &AlwaysList::enableActions);
    enableActions();
}

void AlwaysList::reload()
{
    tryInBackground(
        this, always::list, std::bind_front(&AlwaysList::display, this),
        [this](const QString& message) { setPlaceholder(message); }, m_filesThread);
}

void AlwaysList::display(std::vector<always::Program> programs)
{
    const auto selected = selectedProgram() ? selectedProgram()->name : "";
    clearSelection();
    m_programs = std::move(programs);
    std::vector<std::vector<Cell>> rows;
    QStringList names;
    for (const auto& program : m_programs) {
        const auto options = qtText(shellLineOf(program.options));
        const auto path = qtText(program.path.string());
        names << qtText(program.name);
        rows.push_back({{names.last()}, {options, Tone::Text, options}, {path, Tone::Muted, path}, statusOf(program)});
    }
    setRows(rows);
    if (const auto row = names.indexOf(qtText(selected)); row >= 0)
        setCurrentItem(topLevelItem(static_cast<int>(row)));
    emit listed(names);
}

const always::Program* AlwaysList::selectedProgram() const
{
    const int row = indexOfTopLevelItem(selectedItems().value(0));
    return row < 0 ? nullptr : &m_programs.at(row);
}

void AlwaysList::enableActions()
{
    for (auto* action : {m_change, m_remove})
        action->setEnabled(selectedProgram() != nullptr);
}

AlwaysDialog* AlwaysList::openDialog(const std::string& program)
{
    const auto known = std::ranges::find(m_programs, fs::path(program).filename().string(), &always::Program::name);
    auto* dialog =
        new AlwaysDialog(window(), program, known == m_programs.end() ? std::vector<std::string>{} : known->options);
    connect(dialog, &AlwaysDialog::added, this, [this] {
        reload();
        emit added();
    });
    dialog->open();
    return dialog;
}

void AlwaysList::offerFor(const ProcessUse& process, const fs::path& proc)
{
    const auto ask = [this, process](const std::optional<always::RunningProgram>& running) {
        const auto which = tr("%1 (process %2)").arg(qtText(process.name), QString::number(process.pid));
        openDialog(running ? running->program : process.name)
            ->explain(process.job ? tr("%1 is leashed for this run only, unless it is on this list.").arg(which)
                                  : tr("%1 is already running, and a program can be leashed only as it starts. Once it "
                                       "is on this list, close it and start it again.")
                                        .arg(which));
    };
    tryInBackground(this, std::bind_front(&always::RunningProgram::of, process.pid, proc), ask,
                    std::bind_front(&AlwaysList::failed, this), m_filesThread);
}

void AlwaysList::removeSelected()
{
    const auto done = [this](const std::vector<std::string>& notes) {
        reload();
        if (!notes.empty())
            emit failed(paragraphsOf(notes));
    };
    tryInBackground(this, std::bind_front(always::remove, selectedProgram()->name), done,
                    std::bind_front(&AlwaysList::failed, this), m_filesThread);
}

} // namespace leash::ui
