#pragma once

#include <QFutureWatcher>
#include <QThreadPool>
#include <QtConcurrentRun>

#include <functional>
#include <optional>

namespace leash::ui {

/// Runs `work`, which must not throw, on another thread. `done` gets its result on this one, if `context` still exists.
template <class Work, class Done>
void runInBackground(QObject* context, Work work, Done done, QThreadPool& pool = *QThreadPool::globalInstance())
{
    auto* watcher = new QFutureWatcher<decltype(work())>(context);
    QObject::connect(watcher, &QFutureWatcherBase::finished, context, [watcher, done = std::move(done)] {
        watcher->deleteLater();
        done(watcher->future().takeResult());
    });
    watcher->setFuture(QtConcurrent::run(&pool, std::move(work)));
}

/// What `action` throws, as text; or else nothing.
template <class Action>
std::optional<QString> failureOf(const Action& action)
try {
    action();
    return std::nullopt;
} catch (const std::exception& error) {
    return error.what();
}

/// As runInBackground, for work that can throw. `failed` then gets the message, and `done` is not called.
template <class Work, class Done, class Failed>
void tryInBackground(QObject* context, Work work, Done done, Failed failed,
                     QThreadPool& pool = *QThreadPool::globalInstance())
{
    using Result = decltype(work());
    struct Outcome {
        std::optional<std::conditional_t<std::is_void_v<Result>, bool, Result>> result;
        std::optional<QString> failure;
    };
    const auto attempt = [work = std::move(work)] {
        // Shared, so that a large result is never copied.
        auto outcome = std::make_shared<Outcome>();
        outcome->failure = failureOf([&] {
            if constexpr (std::is_void_v<Result>)
                work();
            else
                outcome->result.emplace(work());
        });
        return outcome;
    };
    const auto finish = [done = std::move(done), failed = std::move(failed)](const std::shared_ptr<Outcome>& outcome) {
        if (outcome->failure)
            failed(*outcome->failure);
        else if constexpr (std::is_void_v<Result>)
            done();
        else
            done(std::move(outcome->result).value());
    };
    runInBackground(context, attempt, finish, pool);
}

/// For work that must be done in order. It is all finished before this goes.
class SerialPool : public QThreadPool {
public:
    SerialPool() { setMaxThreadCount(1); }
};

/// Background work of which only the newest is wanted: one piece runs, one waits, and an outdated result is dropped.
class NewestWork : public QObject {
public:
    template <class Work, class Done>
    void run(Work work, Done done)
    {
        m_next = [this, work = std::move(work), done = std::move(done)] {
            runInBackground(this, work, [this, done](auto result) {
                m_isBusy = false;
                if (m_next)
                    startNext();
                else
                    done(std::move(result));
            });
        };
        if (!m_isBusy)
            startNext();
    }

    bool isBusy() const { return m_isBusy; }

private:
    void startNext()
    {
        m_isBusy = true;
        std::exchange(m_next, {})();
    }

    std::function<void()> m_next;
    bool m_isBusy = false;
};

} // namespace leash::ui
