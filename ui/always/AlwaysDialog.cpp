#include "ui/always/AlwaysDialog.h"

#include "core/base/Process.h"
#include "core/base/Text.h"
#include "core/jobs/queue/JobRequest.h"
#include "core/programs/always/Places.h"
#include "ui/base/Background.h"
#include "ui/base/CapField.h"
#include "ui/base/Dialogs.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

/// Returns its warnings.
QStringList runAlwaysCommand(const std::vector<std::string>& arguments)
{
    const auto result = capture({always::gpuleashProgram(), arguments}, "", 1min);
    if (!result.ending || !result.ending->succeeded())
        throw std::runtime_error(
            qtText(trimmed(result.errors)).remove(QRegularExpression("^gpuleash: ")).toStdString());
    const auto added = Json::parse(result.output);
    QStringList warnings;
    for (const auto& warning : added.at("warnings"))
        warnings << qtText(warning.get<std::string>()) + '.';
    return warnings;
}

} // namespace

AlwaysDialog::AlwaysDialog(QWidget* parent, const std::string& program, std::vector<std::string> options)
    : QDialog(parent)
    , m_explanation(new Label)
    , m_program(new QLineEdit(qtText(program)))
    , m_cap(new CapField("always"))
    , m_holdsGraphics(new QCheckBox(tr("Also hold back what it &draws with Vulkan")))
    , m_more(new QLineEdit)
    , m_message(new Label)
    , m_buttons(new QDialogButtonBox(QDialogButtonBox::Cancel))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Always leash a program"));
    setMinimumWidth(fontMetrics().height() * 36);
    m_explanation->setObjectName("alwaysExplanation");
    m_message->setObjectName("alwaysMessage");
    m_message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_program->setObjectName("alwaysProgram");
    m_program->setPlaceholderText(tr("a name, such as blender, or a path"));
    m_more->setObjectName("alwaysOptions");
    m_more->setPlaceholderText(tr("of gpuleash run, such as --quiet"));
    takeOptions(std::move(options));

    auto* browse = m_program->addAction(style()->standardIcon(QStyle::SP_DirIcon), QLineEdit::TrailingPosition);
    connect(browse, &QAction::triggered, this, [this] {
        askWhatToOpen(this, tr("Choose a program"), QDir::homePath().toStdString(), tr("All files (*)"),
                      [this](const fs::path& path) { m_program->setText(qtText(path.string())); });
    });
    m_buttons->addButton(tr("&Always leash it"), QDialogButtonBox::AcceptRole);
    connect(m_buttons, &QDialogButtonBox::accepted, this, &AlwaysDialog::accept);
    connect(m_buttons, &QDialogButtonBox::rejected, this, &AlwaysDialog::reject);

    auto* how = new Label(tr("It will start leashed, by its name in a terminal and from the application menu. None of "
                             "your files is changed, and Remove takes it all back."),
                          Tone::Muted);
    for (auto* label : {m_explanation, how, m_message})
        label->setWordWrap(true);
    auto* form = new QFormLayout(this);
    form->addRow(m_explanation);
    form->addRow(tr("&Program"), m_program);
    form->addRow(tr("Its own &cap"), m_cap);
    form->addRow({}, m_holdsGraphics);
    form->addRow(tr("More &options"), m_more);
    form->addRow(how);
    form->addRow(m_message);
    form->addRow(m_buttons);
    m_explanation->hide();
    m_message->hide();
    if (!program.empty())
        m_cap->setFocus();
}

void AlwaysDialog::explain(const QString& text)
{
    m_explanation->setText(text);
    m_explanation->show();
    resize(width(), heightForWidth(width()));
}

void AlwaysDialog::takeOptions(std::vector<std::string> options)
{
    m_holdsGraphics->setChecked(std::erase(options, "--graphics") > 0);
    // One that the field cannot show stays among the words.
    if (const auto cap = std::ranges::find(options, "--cap"); options.end() - cap >= 2) {
        failureOf([&] { m_cap->setCap(Cap::parse(cap[1])); });
        if (m_cap->cap().word() == cap[1])
            options.erase(cap, cap + 2);
        else
            m_cap->setCap(Cap::off());
    }
    m_more->setText(qtText(shellLineOf(options)));
}

std::vector<std::string> AlwaysDialog::arguments() const
{
    auto words = splitWords(m_more->text().toStdString());
    words.insert(words.begin(), {"always", "--json"});
    if (!m_cap->cap().isOff())
        words.insert(words.end(), {"--cap", m_cap->cap().word()});
    if (m_holdsGraphics->isChecked())
        words.emplace_back("--graphics");
    words.insert(words.end(), {"--", withHomeExpanded(m_program->text().trimmed().toStdString())});
    return words;
}

void AlwaysDialog::accept()
{
    if (m_program->text().trimmed().isEmpty()) {
        say(tr("Type the program's name, or its path."), Tone::Bad);
        return;
    }
    m_buttons->setEnabled(false);
    tryInBackground(this, std::bind_front(runAlwaysCommand, arguments()),
                    std::bind_front(&AlwaysDialog::conclude, this),
                    [this](const QString& message) { say(capitalized(message), Tone::Bad); });
}

void AlwaysDialog::conclude(const QStringList& warnings)
{
    emit added();
    if (warnings.empty()) {
        QDialog::accept();
        return;
    }
    say(tr("It is on the list, but %1").arg(warnings.join(tr("\n\nAlso, "))), Tone::Limit);
    m_buttons->clear();
    m_buttons->addButton(QDialogButtonBox::Close)->setFocus();
    for (auto* field : QWidgetList{m_program, m_cap, m_holdsGraphics, m_more})
        field->setEnabled(false);
}

void AlwaysDialog::say(const QString& text, Tone tone)
{
    m_buttons->setEnabled(true);
    m_message->setText(text);
    m_message->setTone(tone);
    m_message->show();
    resize(width(), heightForWidth(width()));
}

} // namespace leash::ui
