#!/usr/bin/env bash
# Makes, in the current directory, many objects of a small C++ source, and objects.rsp, which lists them.
# Usage: many-objects.sh LLVM_DIR COUNT
set -euo pipefail
llvm=$1 count=$2

cat >unit.cpp <<'SOURCE'
#include <map>
#include <sstream>
#include <string>
#include <vector>

extern "C" int unit(const std::vector<std::string> &words) {
    std::map<std::string, int> counts;
    for (const std::string &word : words) ++counts[word];
    std::ostringstream report;
    for (const auto &[word, count] : counts) report << word << ' ' << count << '\n';
    return report.str().size();
}
SOURCE
"$llvm/clang++" -std=c++17 -O2 -c unit.cpp
echo 'int main() {}' | "$llvm/clang++" -x c++ -c - -o main.o

echo main.o >objects.rsp
for number in $(seq "$count"); do
    objcopy --redefine-sym "unit=unit_$number" unit.o "unit_$number.o"
    echo "unit_$number.o"
done >>objects.rsp
