#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace leash {

/// Text that can live in shared memory. What does not fit is cut off between two characters.
template <std::size_t Size>
class FixedText {
public:
    FixedText& operator=(std::string_view text)
    {
        auto length = std::min(text.size(), Size);
        while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80)
            --length;
        m_characters = {};
        text.copy(m_characters.data(), length);
        return *this;
    }

    std::string str() const { return {m_characters.begin(), std::ranges::find(m_characters, '\0')}; }
    bool operator==(const FixedText&) const = default;

private:
    std::array<char, Size> m_characters{};
};

} // namespace leash
