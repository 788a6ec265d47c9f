constexpr float OFFSET = 3;
