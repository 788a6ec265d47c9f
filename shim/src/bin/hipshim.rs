fn main() {
    hipshim::hipshim()
}
