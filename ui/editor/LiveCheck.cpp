#include "ui/editor/LiveCheck.h"

#include "core/base/Folders.h"
#include "ui/base/Widgets.h"

#include <QProcess>
#include <QTimer>

namespace leash::ui {
namespace {

constexpr auto checkLimit = 30s;

CheckResult answerOf(QProcess& checker)
{
    const auto json = Json::from_msgpack(checker.readAllStandardOutput().toStdString(), true, false);
    return json.is_discarded() ? CheckResult{.notCovered = {"the kernel's code: the checker did not finish"}}
                               : json.get<CheckResult>();
}

} // namespace

LiveCheck::~LiveCheck()
{
    stop();
    for (auto* checker : findChildren<QProcess*>())
        checker->waitForFinished();
}

void LiveCheck::start(const CheckOrder& order)
{
    stop();
    m_checker = new QProcess(this);
    const auto finish = [this] {
        const auto result = answerOf(*m_checker);
        stop();
        emit answered(result);
    };
    connect(m_checker, &QProcess::finished, this, finish);
    connect(m_checker, &QProcess::errorOccurred, this, finish);
    QTimer::singleShot(checkLimit, m_checker, &QProcess::kill);
    auto* checker = m_checker;
    checker->start(qtText(folders::helper("gpuleash-checker").string()), {});
    checker->write(QByteArray::fromStdString(pack(order)));
    checker->closeWriteChannel();
}

void LiveCheck::stop()
{
    auto* checker = std::exchange(m_checker, nullptr);
    if (!checker)
        return;
    checker->disconnect(this);
    // Deleting one that still runs would wait for it.
    if (checker->state() == QProcess::NotRunning)
        checker->deleteLater();
    connect(checker, &QProcess::finished, checker, &QObject::deleteLater);
    checker->kill();
}

} // namespace leash::ui
