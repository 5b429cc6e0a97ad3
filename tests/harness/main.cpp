#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

int main(int argc, char** argv) {
    // Property tests are seeded, unless the caller asks for other cases.
    setenv("RC_PARAMS", "seed=1", 0);
    return doctest::Context(argc, argv).run();
}
