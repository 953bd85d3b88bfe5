#include "ui/editor/EditorPage.h"

#include "core/base/Text.h"
#include "ui/editor/FindBar.h"
#include "ui/editor/FindingList.h"
#include "ui/editor/OpenFiles.h"
#include "ui/launch/FieldFault.h"
#include "ui/launch/LaunchForm.h"
#include "ui/launch/OwnKernels.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

constexpr auto typingPause = 350ms;

} // namespace

EditorPage::EditorPage(LaunchForm& form, JobModel& jobs)
    : m_form(form)
    , m_jobs(jobs)
    , m_files(new OpenFiles)
    , m_findBar(new FindBar([this] { return m_files->current() ? &m_files->current()->view() : nullptr; }))
    , m_findings(new FindingList)
    , m_status(new Label({}, Tone::Muted))
    , m_save(makeAction(this, "save", tr("&Save"), {QKeySequence::Save}))
    , m_rerunOnSave(new QAction(tr("Run when saved &elsewhere"), this))
{
    layOut();
    const auto whenDue = [this](QTimer& timer, auto act) {
        timer.setSingleShot(true);
        timer.setInterval(typingPause);
        connect(&timer, &QTimer::timeout, this, act);
    };
    whenDue(m_readDue, [this] { m_form.read(m_files->unsavedSources()); });
    whenDue(m_checkDue, &EditorPage::check);
    whenDue(m_rerunDue, &EditorPage::rerun);

    form.setSaver(std::bind_front(&EditorPage::saveFiles, this));
    connect(&form, &LaunchForm::wasRead, this, &EditorPage::followForm);
    connect(&form, &LaunchForm::renamed, this, [this](const fs::path& from, const fs::path& to) {
        m_files->followRename(from, to);
        m_job = to;
    });
    // At once, so that what is typed next does not go into the kernel before it.
    connect(&form, &LaunchForm::created, this, [this] {
        m_files->closeAllBut({});
        m_files->add({m_form.path()});
    });
    connect(&form, &LaunchForm::edited, &m_checkDue, qOverload<>(&QTimer::start));
    connect(m_save, &QAction::triggered, this, [this] { saveFiles([] {}); });
    connect(m_files, &OpenFiles::edited, this, &EditorPage::noteEdit);
    // Nothing watches a file between the form's first reading and the editor's.
    connect(m_files, &OpenFiles::firstRead, this, [this](fs::file_time_type written) {
        if (m_form.draft().mayPredate(written))
            m_readDue.start();
    });
    connect(m_files, &OpenFiles::savedElsewhere, this, [this] {
        m_readDue.start();
        m_rerunDue.start();
    });
    connect(&m_check, &LiveCheck::answered, this, &EditorPage::showAnswer);
    connect(m_findings, &FindingList::chosen, this, [this](const SourceLine& where) {
        if (auto* file = m_files->find(where.file)) {
            m_files->setCurrentWidget(file);
            file->view().goToLine(where.line);
        }
    });
    connect(&jobs, &JobModel::ended, this, &EditorPage::showFindingsOf);
    connect(&jobs, &JobModel::submitted, this, [this](int row) {
        if (std::exchange(m_awaitsRerun, false))
            m_lastRerun = m_jobs.jobs().at(row).id();
    });
}

void EditorPage::layOut()
{
    const auto add = [this](const char* name, const QString& text, const QKeySequence& keys, auto act) {
        auto* action = makeAction(this, name, text, {keys});
        connect(action, &QAction::triggered, this, act);
        addAction(action);
        return action;
    };
    add("find", tr("&Find and replace"), QKeySequence::Find, [this] {
        emit needsAttention();
        m_findBar->open();
    });
    add("nextFinding", tr("&Next finding"), tr("F8"), [this] {
        emit needsAttention();
        m_findings->chooseNext();
    });
    add("comment", tr("&Comment or uncomment the lines"), tr("Ctrl+/"), [this] {
        if (isVisible() && m_files->current())
            m_files->current()->view().toggleComments();
    });
    const auto zoomBy = [this](int points) { return [this, points] { m_files->setZoom(m_files->zoom() + points); }; };
    add("largerText", tr("&Larger text"), {}, zoomBy(1))->setShortcuts({tr("Ctrl++"), tr("Ctrl+=")});
    add("smallerText", tr("S&maller text"), tr("Ctrl+-"), zoomBy(-1));
    add("usualText", tr("&Usual text size"), tr("Ctrl+0"), [this] { m_files->setZoom(0); });
    add("systemEditor", tr("Open in the s&ystem's editor"), tr("Ctrl+Shift+E"), &EditorPage::openInSystemEditor);
    m_rerunOnSave->setObjectName("rerunOnSave");
    m_rerunOnSave->setCheckable(true);
    addAction(m_rerunOnSave);

    auto* rerunBox = new QCheckBox(m_rerunOnSave->iconText());
    rerunBox->setToolTip(tr("Run the job whenever another editor saves one of its files"));
    connect(rerunBox, &QCheckBox::toggled, m_rerunOnSave, &QAction::setChecked);
    connect(m_rerunOnSave, &QAction::toggled, rerunBox, &QCheckBox::setChecked);
    m_status->setObjectName("checkStatus");
    m_status->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* footer = new QHBoxLayout;
    footer->addWidget(m_status, 1);
    footer->addWidget(rerunBox);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(10, 8, 10, 6);
    column->setSpacing(4);
    column->addWidget(m_files, 1);
    column->addWidget(m_findBar);
    column->addWidget(m_findings);
    column->addLayout(footer);
    setFocusProxy(m_files);
}

void EditorPage::followForm()
{
    const auto& draft = m_form.draft();
    const bool hadFocus = m_files->isAncestorOf(window()->focusWidget());
    // Within one job tabs stay, or one would come and go while its #include is typed.
    if (std::exchange(m_job, m_form.path()) != m_job) {
        m_files->closeAllBut(draft.files);
        m_lastRerun.reset();
    }
    m_files->add(draft.files);
    if (hadFocus && !m_files->isAncestorOf(window()->focusWidget()))
        m_files->setFocus();
    if (draft.unsaved != m_files->unsavedSources())
        m_readDue.start();
    else
        check();
}

void EditorPage::noteEdit()
{
    // An answer about older text would land on the wrong lines.
    if (m_form.draft().unsaved != m_files->unsavedSources()) {
        m_check.stop();
        m_readDue.start();
    }
    showBadge();
}

/// Clang's errors come with the draft at once. Only without any is it worth asking the checker, which loads a driver.
void EditorPage::check()
{
    const auto& draft = m_form.draft();
    m_check.stop();
    if (!draft.errors.empty()) {
        std::vector<Finding> findings;
        for (const auto& error : draft.errors)
            findings.push_back({{}, true, error});
        showFindings(std::move(findings), {});
    } else if (const auto request = m_form.peek()) {
        m_status->setText(tr("Checking…"));
        m_check.start({request->file, request->overrides, request->device, request->outFolder, false, draft.unsaved});
    } else {
        showFindings({}, tr("Not checked"));
    }
}

void EditorPage::showAnswer(const CheckResult& result)
{
    auto findings = result.findings;
    if (result.failure != ExitStatus::Done)
        findings.push_back({{}, true, m_form.draft().locate(result.message)});
    showFindings(std::move(findings),
                 result.notCovered.empty() ? tr("No findings")
                                           : tr("Not checked: %1").arg(qtText(result.notCovered[0])));
}

/// The driver's compiler and the run itself can find what the checks did not. What they found with other values than
/// the form's, as in a sweep, says nothing about the job as it stands.
void EditorPage::showFindingsOf(const JobView& job)
{
    if (job.record.request.file != m_job || m_files->areUnsaved() || !job.record.report)
        return;
    if (const auto standing = m_form.peek(); !standing || standing->overrides != job.record.request.overrides)
        return;
    auto findings = m_findings->findings();
    for (const auto& found : job.record.report->findings) {
        if (std::ranges::none_of(
                findings, [&](const Finding& known) { return known.remark.where.text() == found.remark.where.text(); }))
            findings.push_back(found);
    }
    if (findings.size() > m_findings->findings().size())
        showFindings(std::move(findings), {});
}

void EditorPage::showFindings(std::vector<Finding> findings, const QString& whenNone)
{
    constexpr std::size_t mostShown = 50;
    const auto errors = static_cast<std::size_t>(std::ranges::count(findings, true, &Finding::isError));
    m_status->setText(findings.empty() ? whenNone
                                       : qtText(formatCount(errors, "error", "errors") + ", "
                                                + formatCount(findings.size() - errors, "warning", "warnings")));
    findings.resize(std::min(findings.size(), mostShown));
    for (auto& finding : findings)
        finding.remark.text = inFormWords(finding.remark.text);
    for (auto* file : m_files->files()) {
        std::vector<Finding> own;
        std::ranges::copy_if(findings, std::back_inserter(own), [&](const Finding& finding) {
            return finding.remark.where.line > 0 && m_files->find(finding.remark.where.file) == file;
        });
        file->view().mark(std::move(own));
    }
    m_findings->display(std::move(findings));
    showBadge();
}

void EditorPage::showBadge()
{
    const auto& findings = m_findings->findings();
    const auto errors = std::ranges::count(findings, true, &Finding::isError);
    QStringList parts;
    if (m_files->areUnsaved())
        parts.append("•");
    if (!findings.empty())
        parts.append(errors > 0 ? QString("✕ %1").arg(errors) : QString("⚠ %1").arg(findings.size()));
    emit badgeChanged(parts.join(' '));
}

void EditorPage::saveFiles(const std::function<void()>& then)
{
    if (!m_files->areUnsaved() || m_job != m_form.path()) {
        if (m_readDue.isActive())
            readSaved();
        then();
        return;
    }
    std::optional<fs::path> copy;
    if (ownKernels::isExample(m_job)) {
        const auto failure = failureOf([&] { copy = ownKernels::makeFolder(m_job.stem()) / m_job.filename(); });
        if (!copy) {
            m_files->current()->notice().say(failure.value_or(""), Tone::Bad);
            emit needsAttention();
            return;
        }
        for (auto* file : m_files->files())
            file->moveTo(copy->parent_path() / file->path().filename());
        m_job = *copy;
        m_form.follow(*copy);
    }
    m_files->saveAll([this, then, copy](bool areSaved) {
        if (!areSaved) {
            emit needsAttention();
            return;
        }
        if (copy)
            m_files->current()->notice().say(tr("Examples stay as they are, so this is now your copy, in %1")
                                                 .arg(qtText(copy->parent_path().string())),
                                             Tone::Accent);
        readSaved();
        then();
    });
}

void EditorPage::readSaved()
{
    m_readDue.stop();
    m_form.read();
}

/// The newest save wins: a run of the one before it is of no more interest.
void EditorPage::rerun()
{
    if (!m_rerunOnSave->isChecked() || m_files->areUnsaved())
        return;
    if (const auto last = std::exchange(m_lastRerun, {}); last && m_jobs.rowOf(*last))
        m_jobs.cancel(*last);
    m_form.run([this] { m_awaitsRerun = true; });
}

void EditorPage::openInSystemEditor()
{
    auto* file = m_files->current();
    if (!file || QDesktopServices::openUrl(QUrl::fromLocalFile(qtText(file->path().string()))))
        return;
    file->notice().say(tr("No editor could be started; install xdg-utils, or open the file yourself."), Tone::Bad);
    emit needsAttention();
}

void EditorPage::save(QSettings& settings) const
{
    settings.setValue("editor/rerunOnSave", m_rerunOnSave->isChecked());
    settings.setValue("editor/zoom", m_files->zoom());
}

void EditorPage::restore(const QSettings& settings)
{
    m_rerunOnSave->setChecked(settings.value("editor/rerunOnSave").toBool());
    m_files->setZoom(settings.value("editor/zoom").toInt());
}

} // namespace leash::ui
