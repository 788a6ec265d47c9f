int check_squares();

int main() { return check_squares(); }
