#pragma once

#include "core/jobs/check/CheckOrder.h"

#include <QObject>

class QProcess;

namespace leash::ui {

/// Asks the checker, as `gpuleash check` does. A new question ends the one before it.
class LiveCheck : public QObject {
    Q_OBJECT

public:
    ~LiveCheck() override;

    void start(const CheckOrder& order);
    void stop();

signals:
    void answered(const leash::CheckResult& result);

private:
    QProcess* m_checker = nullptr;
};

} // namespace leash::ui
