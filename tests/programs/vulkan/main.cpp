// gpuleash-vulkan-client SCENARIO [KEY=VALUE]...

extern "C" int runScenario(int count, char** words);

int main(int argc, char** argv)
{
    return argc < 2 ? 2 : runScenario(argc - 1, argv + 1);
}
