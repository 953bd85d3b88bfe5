#include "ui/desktop/CloseHandler.h"

#include "core/base/Folders.h"
#include "core/base/Text.h"
#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

/// Every window writes to it as it opens.
fs::path doorbell()
{
    return folders::runtime() / "window-opened";
}

} // namespace

CloseHandler::CloseHandler(QWidget& window, JobModel& jobs)
    : m_window(window)
    , m_jobs(jobs)
{
    if (QFile file(doorbell()); file.open(QIODevice::WriteOnly))
        file.write("\n");
    connect(&m_otherWindows, &QFileSystemWatcher::fileChanged, this, &CloseHandler::closeNow);
    connect(&jobs, &JobModel::refreshed, this, [this] {
        // The last job's notification needs a moment to leave.
        if (m_isInTray && !m_jobs.hasLiveJobs())
            QTimer::singleShot(1s, this, [this] {
                if (m_isInTray && !m_jobs.hasLiveJobs())
                    closeNow();
            });
    });
}

bool CloseHandler::mayClose()
{
    if (m_isSettled || !m_jobs.hasLiveJobs() || qApp->isSavingSession())
        return true;
    ask();
    return false;
}

void CloseHandler::quit()
{
    m_wantsQuit = true;
    if (m_isInTray)
        closeNow();
    else
        m_window.close();
}

void CloseHandler::comeBack()
{
    if (std::exchange(m_isInTray, false))
        m_otherWindows.removePaths(m_otherWindows.files());
    m_window.setWindowState(m_window.windowState() & ~Qt::WindowMinimized);
    m_window.show();
    m_window.raise();
    m_window.activateWindow();
}

void CloseHandler::ask()
{
    constexpr qsizetype namesShown = 5;
    QStringList names;
    bool hasPrograms = false;
    for (const auto& job : m_jobs.jobs()) {
        if (job.stage != Stage::Ended)
            names.append(qtText(fmt::format("{} ({})", job.record.request.name(), job.state())));
        hasPrograms |= job.stage == Stage::Running && !job.record.request.program.empty();
    }
    auto* box = new QMessageBox(QMessageBox::Question, tr("Close GPU Leash"), {}, QMessageBox::NoButton, &m_window);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::PlainText);
    box->setText(tr("%1 not ended:\n%2%3\n\nJobs can go on under the cap without this window. It finds them again when "
                    "you open it.")
                     .arg(qtText(formatCount(names.size(), "job has", "jobs have")),
                          names.mid(0, namesShown).join(", "), names.size() > namesShown ? ", …" : ""));
    if (hasPrograms)
        box->setText(box->text()
                     + tr(" Cancelling ends the programs among them, which lose what they have not saved."));
    auto* goOn = box->addButton(tr("Let them &go on"), QMessageBox::AcceptRole);
    auto* cancel = box->addButton(tr("&Cancel them"), QMessageBox::DestructiveRole);
    box->setEscapeButton(box->addButton(tr("&Stay"), QMessageBox::RejectRole));
    box->setDefaultButton(goOn);
    goOn->setObjectName("goOn");
    cancel->setObjectName("cancelAll");
    connect(box, &QDialog::finished, this, [this, box, goOn, cancel] {
        if (const auto* answer = box->clickedButton(); answer == goOn || answer == cancel)
            leave(answer == goOn);
        m_wantsQuit = false;
    });
    box->open();
}

void CloseHandler::leave(bool jobsGoOn)
{
    if (!jobsGoOn)
        m_jobs.cancelAll();
    if (!jobsGoOn || m_wantsQuit || !QSystemTrayIcon::isSystemTrayAvailable()) {
        closeNow();
        return;
    }
    m_isInTray = true;
    m_otherWindows.addPath(qtText(doorbell().string()));
    m_window.hide();
}

void CloseHandler::closeNow()
{
    m_isSettled = true;
    m_window.close();
}

} // namespace leash::ui
