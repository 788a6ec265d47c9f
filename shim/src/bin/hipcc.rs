fn main() {
    hipshim::hipcc()
}
