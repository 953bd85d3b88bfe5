leash_library(check
    SOURCES Check.cpp Conversation.cpp EarlyFindings.cpp LaunchSize.cpp Silence.cpp
    USES leash_sizing)
