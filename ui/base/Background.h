#pragma once

#include <QFutureWatcher>
#include <QtConcurrentRun>

namespace leash::ui {

/// Runs `work`, which must not throw, on another thread. `done` gets its result on this one, if `context` still exists.
template <class Work, class Done>
void runInBackground(QObject* context, Work work, Done done)
{
    auto* watcher = new QFutureWatcher<decltype(work())>(context);
    QObject::connect(watcher, &QFutureWatcherBase::finished, context, [watcher, done = std::move(done)] {
        watcher->deleteLater();
        done(watcher->result());
    });
    watcher->setFuture(QtConcurrent::run(std::move(work)));
}

} // namespace leash::ui
