fn main() {
    hipshim::hipconfig()
}
