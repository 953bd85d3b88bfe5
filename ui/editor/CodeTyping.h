#pragma once

class QsciScintilla;

/// What the editor does for somebody who is typing.
namespace leash::ui::codeTyping {

/// For OpenCL C: indents each line as it is begun, and offers built-in names as they are typed.
void assist(QsciScintilla& view);

/// Offers all that the word before the cursor could become: the file's own words, and in OpenCL C the built-in ones.
void complete(QsciScintilla& view);

/// Turns the selected lines into comments that begin with `mark`, or back if all of them are.
void toggleComments(QsciScintilla& view, const char* mark);

} // namespace leash::ui::codeTyping
