#include "ui/launch/LaunchForm.h"

#include "core/job/Examples.h"
#include "ui/base/Background.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

constexpr int pathRole = Qt::UserRole;
constexpr int summaryRole = Qt::UserRole + 1;
constexpr std::size_t errorsShown = 4;

} // namespace

LaunchForm::LaunchForm(const Monitor& monitor)
    : m_monitor(monitor)
    , m_chooser(new QComboBox)
    , m_summary(new Label({}, Tone::Muted))
    , m_errors(new Label({}, Tone::Bad))
    , m_arguments(new ArgumentFields)
    , m_options(new OptionFields)
    , m_program(new ProgramDialog(this, [this](JobRequest& request) { m_options->applyTo(request); }))
    , m_runButton(new AccentButton(tr("&Run")))
{
    auto* openAction = addFormAction("open", tr("&Open…"), {QKeySequence::Open}, &LaunchForm::chooseFile);
    m_editButton = buttonFor(addFormAction("edit", tr("&Edit"), {tr("Ctrl+E")}, &LaunchForm::editSource));
    m_run = addFormAction("run", tr("&Run"), {tr("Ctrl+Return"), tr("Ctrl+Enter")}, &LaunchForm::run);
    m_copyButton =
        buttonFor(addFormAction("copy", tr("&Copy command"), {tr("Ctrl+Shift+C")}, &LaunchForm::copyCommand));
    auto* programAction =
        addFormAction("program", tr("Run a &program…"), {tr("Ctrl+Shift+O")}, &LaunchForm::chooseProgram);

    for (const auto& example : examples()) {
        m_chooser->addItem(qtText(example.title), qtText(example.path.string()));
        m_chooser->setItemData(m_chooser->count() - 1, capitalized(qtText(example.summary)), summaryRole);
    }
    layOut(openAction, programAction);
    settle();

    connect(m_runButton, &QPushButton::clicked, m_run, &QAction::trigger);
    connect(m_program, &ProgramDialog::runRequested, this, &LaunchForm::runRequested);
    connect(m_chooser, &QComboBox::activated, this, [this] {
        if (const fs::path path = m_chooser->currentData(pathRole).toString().toStdString(); path != m_path)
            open(path);
    });
    connect(m_arguments, &ArgumentFields::rebuilt, this, &LaunchForm::orderTabs);
    connect(m_arguments, &ArgumentFields::edited, this, [this] { showErrors(m_arguments->draft().errors); });
    connect(&monitor, &Monitor::deviceChanged, this, &LaunchForm::settle);
    // An editor that saves by replacing the file leaves a moment in which there is none.
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, this,
            [this] { QTimer::singleShot(150ms, this, &LaunchForm::read); });
}

QAction* LaunchForm::addFormAction(const char* name, const QString& text, const QList<QKeySequence>& keys,
                                   void (LaunchForm::*slot)())
{
    auto* action = makeAction(this, name, text, keys);
    connect(action, &QAction::triggered, this, slot);
    addAction(action);
    return action;
}

void LaunchForm::layOut(QAction* openAction, QAction* programAction)
{
    m_chooser->setAccessibleName(tr("Job"));
    m_chooser->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_errors->setObjectName("formErrors");
    m_errors->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_errors->hide();
    for (auto* label : {m_summary, m_errors}) {
        label->setFont(scaledFont(0.92));
        label->setWordWrap(true);
        label->setMinimumWidth(1);
    }
    m_runButton->setObjectName("runButton");
    m_runButton->setFont(scaledFont(1, QFont::DemiBold));
    m_runButton->setToolTip(m_run->toolTip());

    auto* title = Label::heading(tr("Jo&b"));
    title->setBuddy(m_chooser);
    auto* header = new QHBoxLayout;
    header->addWidget(title);
    header->addWidget(m_chooser, 1);
    header->addWidget(buttonFor(openAction));
    header->addWidget(m_editButton);

    auto* body = new QWidget;
    auto* fields = new QVBoxLayout(body);
    fields->setContentsMargins(0, 0, 2, 0);
    for (auto* part : QWidgetList{m_summary, m_arguments, m_options})
        fields->addWidget(part);
    fields->addStretch();
    fields->addWidget(m_programButton = buttonFor(programAction), 0, Qt::AlignLeft);
    auto* scroller = new QScrollArea;
    scroller->setWidget(body);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->viewport()->setAutoFillBackground(false);
    body->setAutoFillBackground(false);

    auto* footer = new QHBoxLayout;
    footer->addWidget(m_runButton, 1);
    footer->addWidget(m_copyButton);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 8, 10, 10);
    column->addLayout(header);
    column->addWidget(scroller, 1);
    column->addWidget(m_errors);
    column->addLayout(footer);
}

void LaunchForm::orderTabs()
{
    const auto order = QWidgetList{m_editButton} + m_arguments->tabOrder() + m_options->tabOrder()
        + QWidgetList{m_runButton, m_copyButton, m_programButton};
    for (qsizetype i = 1; i < order.size(); ++i)
        setTabOrder(order[i - 1], order[i]);
}

void LaunchForm::open(const fs::path& path, JobDraft::Edits edits)
{
    m_path = path;
    m_wantsRun = false;
    const auto pathText = qtText(path.string());
    if (m_chooser->findData(pathText, pathRole) < 0) {
        m_chooser->addItem(qtText(path.filename().string()), pathText);
        m_chooser->setItemData(m_chooser->count() - 1, pathText, summaryRole);
    }
    m_chooser->setCurrentIndex(m_chooser->findData(pathText, pathRole));
    m_summary->setText(m_chooser->currentData(summaryRole).toString());
    m_summary->setToolTip(plainToolTip(pathText));
    m_options->withdrawForce();
    m_arguments->setDraft({}, std::move(edits));
    showErrors({});
    read();
}

void LaunchForm::openFirstExample()
{
    if (const auto all = examples(); !all.empty())
        open(all.front().path);
}

void LaunchForm::read()
{
    m_isReading = true;
    const auto work = [path = m_path] { return JobDraft::read(path); };
    runInBackground(this, work, [this, reading = ++m_readings](JobDraft draft) {
        if (reading != m_readings)
            return;
        m_isReading = false;
        if (!m_watcher.files().empty())
            m_watcher.removePaths(m_watcher.files());
        m_watcher.addPath(qtText(m_path.string()));
        if (draft.job)
            m_watcher.addPath(qtText(draft.job->source.string()));
        showErrors(draft.errors);
        m_arguments->setDraft(std::move(draft), m_arguments->edits());
        settle();
    });
    settle();
}

void LaunchForm::run()
{
    m_wantsRun = true;
    settle();
}

void LaunchForm::settle()
{
    // A kernel with errors can still be run: the driver may build what Clang rejects.
    const bool hasJob = m_isReading || m_arguments->draft().job;
    m_run->setEnabled(hasJob && (m_monitor.isSearching() || m_monitor.device()));
    m_runButton->setEnabled(m_run->isEnabled());
    m_copyButton->defaultAction()->setEnabled(m_arguments->draft().job.has_value());
    m_editButton->defaultAction()->setEnabled(!m_path.empty());

    if (m_isReading || m_monitor.isSearching() || !std::exchange(m_wantsRun, false) || !m_run->isEnabled())
        return;
    if (const auto wanted = request())
        emit runRequested(*wanted);
}

void LaunchForm::showErrors(const std::vector<std::string>& errors)
{
    QStringList lines;
    for (std::size_t i = 0; i < std::min(errors.size(), errorsShown); ++i)
        lines.append(qtText(errors[i]).remove(qtText((m_path.parent_path() / "").string())).left(300));
    if (errors.size() > errorsShown)
        lines.append(tr("and %1 more").arg(errors.size() - errorsShown));
    m_errors->setText(lines.join('\n'));
    m_errors->setVisible(!lines.empty());
}

std::optional<JobRequest> LaunchForm::request()
{
    try {
        JobRequest result{.file = m_path, .overrides = m_arguments->draft().overrides(m_arguments->edits())};
        if (const auto* device = m_monitor.device(); device && m_monitor.devices().size() > 1)
            result.device = std::to_string(device->index);
        m_options->applyTo(result);
        // What is wrong with a field should not have to wait for a turn in the queue.
        JobFile::load(result.file, result.overrides);
        showErrors(m_arguments->draft().errors);
        return result;
    } catch (const std::exception& error) {
        showErrors({QString(error.what()).remove(QRegularExpression("^--(set )?")).toStdString()});
        return std::nullopt;
    }
}

void LaunchForm::chooseFile()
{
    const auto path =
        QFileDialog::getOpenFileName(this, tr("Open a job or a kernel"), qtText(m_path.parent_path().string()),
                                     tr("Jobs and kernels (*.toml *.cl);;All files (*)"));
    if (!path.isEmpty())
        open(path.toStdString());
}

void LaunchForm::editSource()
{
    const auto& job = m_arguments->draft().job;
    const auto path = (job ? job->source : m_path).string();
    if (!QDesktopServices::openUrl(QUrl::fromLocalFile(qtText(path))))
        showErrors({path + ": no editor could be started; install xdg-utils, or open it yourself"});
}

void LaunchForm::copyCommand()
{
    if (const auto wanted = request()) {
        QGuiApplication::clipboard()->setText(qtText(wanted->commandLine()));
        QToolTip::showText(m_copyButton->mapToGlobal(m_copyButton->rect().topLeft()), tr("Copied"), m_copyButton, {},
                           1500);
    }
}

void LaunchForm::save(QSettings& settings) const
{
    QVariantMap edits;
    for (const auto& [key, text] : m_arguments->edits())
        edits.insert(qtText(key), qtText(text));
    settings.setValue("job/path", qtText(m_path.string()));
    settings.setValue("job/edits", edits);
    m_options->save(settings);
    m_program->save(settings);
}

void LaunchForm::restore(const QSettings& settings)
{
    m_options->restore(settings);
    m_program->restore(settings);
    const auto path = settings.value("job/path").toString();
    if (!QFileInfo::exists(path)) {
        openFirstExample();
        return;
    }
    JobDraft::Edits edits;
    const auto stored = settings.value("job/edits").toMap();
    for (auto edit = stored.begin(); edit != stored.end(); ++edit)
        edits.emplace(edit.key().toStdString(), edit->toString().toStdString());
    open(path.toStdString(), std::move(edits));
}

} // namespace leash::ui
