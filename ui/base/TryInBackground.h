#pragma once

#include "ui/base/Background.h"
#include "ui/base/Widgets.h"

namespace leash::ui {

/// As runInBackground, for work that can throw. `failed` then gets the message, and `done` is not called.
template <class Work, class Done, class Failed>
void tryInBackground(QObject* context, Work work, Done done, Failed failed)
{
    struct Outcome {
        std::shared_ptr<decltype(work())> result; // so that a large one is not copied on the window's thread
        QString failure;
    };
    runInBackground(
        context,
        [work = std::move(work)]() -> Outcome {
            try {
                return {std::make_shared<decltype(work())>(work())};
            } catch (const std::exception& error) {
                return {nullptr, qtText(error.what())};
            }
        },
        [done = std::move(done), failed = std::move(failed)](const Outcome& outcome) {
            if (outcome.result)
                done(std::move(*outcome.result));
            else
                failed(outcome.failure);
        });
}

} // namespace leash::ui
