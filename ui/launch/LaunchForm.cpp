#include "ui/launch/LaunchForm.h"

#include "core/jobs/file/Examples.h"
#include "ui/base/Dialogs.h"
#include "ui/launch/JobSaving.h"
#include "ui/launch/OwnKernels.h"
#include "ui/launch/Renaming.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

constexpr std::size_t errorsShown = 2;

/// Long enough that a formula is not found wrong halfway through.
constexpr auto reviewDelay = 250ms;

} // namespace

LaunchForm::LaunchForm(const Monitor& monitor)
    : m_monitor(monitor)
    , m_chooser(new JobChooser)
    , m_summary(new Label({}, Tone::Muted))
    , m_errors(new Label({}, Tone::Bad))
    , m_arguments(new ArgumentFields([this] { return folders(); }))
    , m_options(new OptionFields)
    , m_program(new ProgramDialog(this))
    , m_runButton(new AccentButton(tr("&Run")))
{
    addFormAction("new", tr("&New kernel"), {QKeySequence::New}, [this] { create(); });
    auto* openAction = addFormAction("open", tr("&Open…"), {QKeySequence::Open}, [this] { chooseFile(); });
    addAction(m_chooser->recentMenu()->menuAction());
    m_saveJob = addFormAction("saveJob", tr("Save as a &job file…"), {tr("Ctrl+Shift+S")}, [this] { saveJob(); });
    m_rename = addFormAction("rename", tr("Rena&me…"), {tr("F2")},
                             [this] { askForNewName(this, m_path, std::bind_front(&LaunchForm::rename, this)); });
    m_reset = addFormAction("reset", tr("Reset &values"), {}, [this] {
        auto kept = m_arguments->edits();
        std::erase_if(kept, [](const auto& edit) { return edit.first != JobDraft::kernelKey; });
        setEdits(std::move(kept));
    });
    m_reset->setIconText(tr("Reset"));
    m_reset->setToolTip(tr("Forget what has been typed for this kernel"));
    m_run = addFormAction("run", tr("&Run"), {tr("Ctrl+Return"), tr("Ctrl+Enter")}, [this] { run(); });
    m_copyButton =
        buttonFor(addFormAction("copy", tr("&Copy command"), {tr("Ctrl+Shift+C")}, [this] { copyCommand(); }));
    auto* programAction =
        addFormAction("program", tr("Run a &program…"), {tr("Ctrl+Shift+O")}, [this] { m_program->open(); });
    layOut(openAction, programAction);
    settle();

    connect(m_runButton, &QPushButton::clicked, m_run, &QAction::trigger);
    connect(m_program, &ProgramDialog::runRequested, this, &LaunchForm::runRequested);
    connect(m_chooser, &JobChooser::chosen, this, [this](const fs::path& path) {
        if (path != m_path)
            open(path);
    });
    connect(m_arguments, &ArgumentFields::rebuilt, this, &LaunchForm::orderTabs);
    connect(m_arguments, &ArgumentFields::edited, this, &LaunchForm::noteEdit);
    connect(m_arguments, &ArgumentFields::kernelChosen, this, &LaunchForm::chooseKernel);
    connect(&monitor, &Monitor::deviceChanged, this, [this] {
        review();
        settle();
        emit edited();
    });
    m_reviewDue.setSingleShot(true);
    connect(&m_reviewDue, &QTimer::timeout, this, &LaunchForm::review);
}

QAction* LaunchForm::addFormAction(const char* name, const QString& text, const QList<QKeySequence>& keys,
                                   const std::function<void()>& act)
{
    auto* action = makeAction(this, name, text, keys);
    connect(action, &QAction::triggered, this, act);
    addAction(action);
    return action;
}

void LaunchForm::layOut(QAction* openAction, QAction* programAction)
{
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
    header->addWidget(m_openButton = buttonFor(openAction));

    auto* body = new QWidget;
    auto* fields = new QVBoxLayout(body);
    fields->setContentsMargins(0, 0, 2, 0);
    for (auto* part : QWidgetList{m_summary, m_arguments, m_options})
        fields->addWidget(part);
    fields->addStretch();
    auto* extras = new QHBoxLayout;
    for (auto* action : {m_reset, m_rename, programAction})
        extras->addWidget(m_lastInTabOrder.emplace_back(buttonFor(action)));
    extras->insertStretch(2);
    fields->addLayout(extras);
    auto* scroller = new QScrollArea;
    scroller->setWidget(body);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->viewport()->setAutoFillBackground(false);
    body->setAutoFillBackground(false);
    connect(m_arguments, &ArgumentFields::needsRoom, this, [scroller](QWidget* part) {
        // When the layouts have made room for it.
        QTimer::singleShot(50ms, part, [scroller, part] {
            const auto middle = part->mapTo(scroller->widget(), part->rect().center());
            scroller->ensureVisible(middle.x(), middle.y(), 0, part->height() / 2 + 4);
        });
    });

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
    const auto order = QWidgetList{m_openButton} + m_arguments->tabOrder() + m_options->tabOrder()
        + QWidgetList{m_runButton, m_copyButton} + m_lastInTabOrder;
    for (qsizetype i = 1; i < order.size(); ++i)
        setTabOrder(order[i - 1], order[i]);
}

void LaunchForm::noteEdit()
{
    showErrors(draft().errors);
    m_reviewDue.start(reviewDelay);
    settle();
    emit edited();
}

void LaunchForm::setEdits(JobDraft::Edits edits)
{
    m_arguments->setDraft(draft(), std::move(edits));
    noteEdit();
    review();
}

/// A kernel that has no values of its own yet starts with those of the one before it.
void LaunchForm::chooseKernel(const std::string& name)
{
    rememberIn(m_remembered);
    auto edits = m_remembered.find(m_path, name).value_or(m_arguments->edits());
    edits[JobDraft::kernelKey] = name;
    setEdits(std::move(edits));
}

void LaunchForm::rememberIn(RememberedValues& values) const
{
    const auto& edits = m_arguments->edits();
    if (!m_path.empty())
        values.keep(m_path, draft().kernels().size() > 1 ? draft().kernel(edits).value_or("") : "", edits);
}

void LaunchForm::review()
{
    m_reviewDue.stop();
    failureOf([&] {
        m_reviewing.run(reviewOf(typedRequest()), [this, path = m_path](Review review) {
            if (path == m_path && !m_reviewDue.isActive())
                m_arguments->display(std::move(review));
        });
    });
}

std::function<Review()> LaunchForm::reviewOf(const JobRequest& request) const
{
    return std::bind_front(&Review::of, draft(), request, device() ? std::optional(*device()) : std::nullopt);
}

void LaunchForm::open(const fs::path& path, const std::optional<JobDraft::Edits>& edits)
{
    rememberIn(m_remembered);
    m_whenRead = {};
    m_options->withdrawForce();
    if (path.lexically_normal() != m_path && !m_path.empty())
        m_options->reset();
    m_arguments->setDraft({}, edits.value_or(m_remembered.find(path.lexically_normal()).value_or(JobDraft::Edits())));
    showErrors({});
    follow(path);
    read();
}

void LaunchForm::open(const JobRequest& request)
{
    JobDraft::Edits edits;
    // If the file cannot be read, opening it will say so.
    failureOf([&] { edits = JobDraft::editsOf(request); });
    open(request.file, edits);
    m_options->takeFrom(request);
}

void LaunchForm::follow(const fs::path& path)
{
    m_path = path.lexically_normal();
    m_chooser->display(m_path);
    m_summary->setText(m_chooser->summary());
    m_summary->setToolTip(plainToolTip(qtText(m_path.string())));
    emit opened();
}

void LaunchForm::openFirstExample()
{
    if (const auto all = examples(); !all.empty())
        open(all.front().path);
}

void LaunchForm::read(UnsavedFiles unsaved)
{
    m_reading.run(std::bind_front(&JobDraft::read, m_path, std::move(unsaved)), [this](JobDraft fresh) {
        showErrors(fresh.errors);
        m_arguments->setDraft(std::move(fresh), m_arguments->edits());
        review();
        emit wasRead();
        settle();
    });
    settle();
}

void LaunchForm::run(const std::function<void()>& justBefore)
{
    whenSavedAndRead([this, justBefore] {
        if (const auto wanted = m_run->isEnabled() ? request() : std::nullopt)
            submitIfSound(*wanted, justBefore);
    });
}

/// It is reviewed anew, since a data file may have come or gone.
void LaunchForm::submitIfSound(const JobRequest& request, const std::function<void()>& justBefore)
{
    const auto submit = [this, request, justBefore](const Review& review) {
        if (request.file == m_path)
            m_arguments->display(review);
        if (!review.faults.empty()) {
            showFailure(qtText(review.faults.front().full()));
            // Not for a save in another editor, nor from under the cursor of our own.
            if (isAncestorOf(QApplication::focusWidget()))
                m_arguments->goTo(review.faults.front());
            return;
        }
        if (justBefore)
            justBefore();
        emit runRequested(request);
    };
    runInBackground(this, reviewOf(request), submit, m_submitting);
}

void LaunchForm::whenSavedAndRead(const std::function<void()>& act)
{
    m_saver([this, act] {
        m_whenRead = act;
        settle();
    });
}

void LaunchForm::settle()
{
    // What has errors can still be run: unsaved text may mend it, and the driver may build what Clang rejects.
    const auto* device = m_monitor.device();
    m_run->setEnabled(!m_path.empty() && (m_monitor.isSearching() || (device && device->runsJobFiles())));
    m_runButton->setEnabled(m_run->isEnabled());
    for (auto* action : {m_copyButton->defaultAction(), m_saveJob})
        action->setEnabled(draft().job.has_value());
    m_rename->setEnabled(!m_path.empty() && !ownKernels::isExample(m_path));
    m_reset->setEnabled(m_arguments->edits().size() > m_arguments->edits().count(JobDraft::kernelKey));
    if (m_whenRead && !m_reading.isBusy() && !m_monitor.isSearching())
        std::exchange(m_whenRead, {})();
}

void LaunchForm::showErrors(const std::vector<Remark>& errors)
{
    QStringList lines;
    for (std::size_t i = 0; i < std::min(errors.size(), errorsShown); ++i)
        lines.append(qtText(errors[i].full()).remove(qtText((m_path.parent_path() / "").string())).left(300));
    if (errors.size() > errorsShown)
        lines.append(tr("and %1 more").arg(errors.size() - errorsShown));
    m_errors->setText(lines.join('\n'));
    m_errors->setVisible(!lines.empty());
}

BufferForm::Folders LaunchForm::folders() const
{
    BufferForm::Folders found{m_path.parent_path(), m_path.parent_path()};
    failureOf([&] { found.saved = typedRequest().outFolder; });
    return found;
}

JobRequest LaunchForm::typedRequest() const
{
    JobRequest result{.file = m_path, .overrides = draft().overrides(m_arguments->edits()), .keepsResults = true};
    if (const auto* device = m_monitor.device(); device && m_monitor.devices().size() > 1)
        result.device = std::to_string(device->index);
    m_options->applyTo(result);
    return result;
}

JobRequest LaunchForm::checkedRequest() const
{
    auto result = typedRequest();
    // What is wrong with a field should not have to wait for a turn in the queue.
    JobFile::load(result.file, result.overrides);
    return result;
}

std::optional<JobRequest> LaunchForm::peek() const
{
    std::optional<JobRequest> result;
    failureOf([&] { result = checkedRequest(); });
    return result;
}

std::optional<JobRequest> LaunchForm::request()
{
    std::optional<JobRequest> result;
    if (auto failure = failureOf([&] { result = checkedRequest(); }))
        showFailure(qtText(inFormWords(failure->toStdString())));
    else
        showErrors(draft().errors);
    return result;
}

void LaunchForm::create()
{
    const auto show = [this](const fs::path& path) {
        m_remembered.forget(path);
        open(path);
        emit created();
    };
    tryInBackground(this, ownKernels::makeKernel, show, std::bind_front(&LaunchForm::showFailure, this));
}

void LaunchForm::rename(const std::string& name)
{
    whenSavedAndRead([this, name] {
        const auto show = [this, from = m_path](const fs::path& to) {
            m_remembered.rename(from, to);
            if (from != m_path)
                return;
            m_chooser->forget(from);
            emit renamed(from, to);
            follow(to);
            read();
        };
        tryInBackground(this, std::bind_front(renameJob, m_path, name), show,
                        std::bind_front(&LaunchForm::showFailure, this));
    });
}

void LaunchForm::chooseFile()
{
    askWhatToOpen(this, tr("Open a job or a kernel"), ownKernels::usualFolder(m_path),
                  tr("Jobs and kernels (*.toml *.cl);;All files (*)"), [this](const fs::path& path) { open(path); });
}

void LaunchForm::saveJob()
{
    const auto suggestion = ownKernels::usualFolder(m_path) / m_path.filename().replace_extension(".toml");
    askWhereToSave(this, tr("Save as a job file"), suggestion, {tr("Job files (*.toml)")},
                   [this](const fs::path& target) { whenSavedAndRead([this, target] { writeJob(target); }); });
}

void LaunchForm::writeJob(const fs::path& target)
{
    const auto wanted = request();
    if (!wanted)
        return;
    const auto show = [this, target] {
        m_options->forgetDefines();
        rememberIn(m_remembered);
        follow(target);
        open(target, JobDraft::Edits());
    };
    tryInBackground(this, std::bind_front(saveAsJobFile, *wanted, draft().files, target), show,
                    std::bind_front(&LaunchForm::showFailure, this));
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
    auto values = m_remembered;
    rememberIn(values);
    values.save(settings);
    settings.setValue("job/path", qtText(m_path.string()));
    m_chooser->save(settings);
    m_options->save(settings);
    m_program->save(settings);
}

void LaunchForm::restore(const QSettings& settings)
{
    m_remembered.restore(settings);
    m_chooser->restore(settings);
    m_options->restore(settings);
    m_program->restore(settings);
    const auto path = settings.value("job/path").toString();
    if (QFileInfo::exists(path))
        open(path.toStdString());
    else
        openFirstExample();
}

} // namespace leash::ui
