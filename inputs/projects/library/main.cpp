#include <cstdio>

int answer();
extern "C" int plain_c();

int main() { std::printf("answer %d, C %d\n", answer(), plain_c()); }
